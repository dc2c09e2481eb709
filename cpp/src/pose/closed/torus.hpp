// The grid of two closed curves, which is periodic in both directions.
#pragma once

#include "geometry/srv.hpp"

namespace elasticurve::core {

EC_DEVICE int wrap_index(int index, int count) { return (index % count + count) % count; }

// `count` edges from edge `first` on, with the first two coordinates rotated by `angle`.
template <class Context>
EC_NOINLINE SrvView unroll_srv(Context& context, SrvView srv, int first, int count,
                               double angle = 0) {
  const int dim = srv.dim, start = wrap_index(first, srv.count);
  double* data = allocate<double>(context, std::size_t(count) * dim);
  const double cosine = std::cos(angle), sine = std::sin(angle);
  context.for_each(count, [&](int edge) {
    const double* from = srv[(start + edge) % srv.count];
    double* to = data + std::size_t(edge) * dim;
    if (angle != 0)
      to[0] = cosine * from[0] - sine * from[1], to[1] = sine * from[0] + cosine * from[1];
    for (int k = angle != 0 ? 2 : 0; k < dim; ++k) to[k] = from[k];
  });
  return {data, count, dim};
}

// The weight of a cell is along * cos(angle) + across * sin(angle) + fixed, where b is rotated.
struct WeightTerms {
  double along, across, fixed;
};

// One closed curve. Both arrays extend over three periods, so that inner loops need no modulo.
struct PeriodicSrv : SrvView {
  const double* arc_lengths;  // Of each vertex: the sum of the earlier edges' squared norms.
};

template <class Context>
EC_NOINLINE PeriodicSrv make_periodic_srv(Context& context, SrvView srv) {
  const SrvView unrolled = unroll_srv(context, srv, 0, 3 * srv.count);
  double* arc_lengths = allocate<double>(context, unrolled.count + 1);
  context.inclusive_scan(
      unrolled.count + 1,
      [&](int k) { return k > 0 ? dot(unrolled[k - 1], unrolled[k - 1], srv.dim) : 0; },
      [&](int k, double sum) { arc_lengths[k] = sum; });
  return {{unrolled.data, srv.count, srv.dim}, arc_lengths};
}

struct Torus {
  PeriodicSrv u, v;  // Rows and columns.
  // Whether the first two coordinates rotate. A third is then the penalty's. Otherwise angles are
  // 0.
  bool rotates;

  EC_DEVICE int get_cycle_size() const { return u.count + v.count; }

  EC_FORCE_INLINE WeightTerms get_weight_terms(int row, int column) const {
    const double *p = u[row], *q = v[column];
    if (!rotates) return {0, 0, dot(p, q, u.dim)};
    return {p[0] * q[0] + p[1] * q[1], p[1] * q[0] - p[0] * q[1], u.dim > 2 ? p[2] * q[2] : 0};
  }
};

}  // namespace elasticurve::core
