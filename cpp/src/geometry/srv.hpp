// The SRV vector of an edge e is e / sqrt|e|. Solvers see a curve only as these vectors, scaled so
// that their squared norms sum to 1: every gain is then at most 1, and every tolerance is relative.
#pragma once

#include "base/arena_scope.hpp"
#include "base/math.hpp"

namespace elasticurve::core {

struct SrvView {
  const double* data;
  int count;
  int dim;

  EC_DEVICE const double* operator[](int edge) const { return data + std::size_t(edge) * dim; }
};

// A copy of `srv` with its edges in reverse order. The signs do not change.
template <class Context>
EC_DEVICE SrvView reverse_edge_order(Context& context, SrvView srv) {
  double* data = allocate<double>(context, std::size_t(srv.count) * srv.dim);
  context.for_each(srv.count, [&](int edge) {
    const double* source = srv[srv.count - 1 - edge];
    for (int k = 0; k < srv.dim; ++k) data[std::size_t(edge) * srv.dim + k] = source[k];
  });
  return {data, srv.count, srv.dim};
}

// Flushes tiny values to 0: their products would be subnormal, which is slow, and add no gain.
EC_FORCE_INLINE float narrow_to_float(double value) {
  return std::fabs(value) < 1e-12 ? 0.f : float(value);
}

// SRV vectors in single precision, with one zero-padded row for each coordinate.
struct FloatSrvView {
  const float* data;
  int stride;

  EC_FORCE_INLINE const float* get_coordinate_row(int k) const {
    return data + std::size_t(k) * stride;
  }
};

constexpr int get_float_stride(int edge_count) {
  return round_up_to_lanes(edge_count) + 3 * kMaxLanes;
}

template <class Context>
EC_DEVICE FloatSrvView convert_to_float(Context& context, SrvView srv, bool reversed = false) {
  const int stride = get_float_stride(srv.count);
  float* data = allocate<float>(context, std::size_t(stride) * srv.dim);
  context.for_each(stride, [&](int slot) {
    const int edge = slot - kMaxLanes;
    const bool is_inside = edge >= 0 && edge < srv.count;
    for (int k = 0; k < srv.dim; ++k) {
      data[std::size_t(k) * stride + slot] =
          is_inside ? narrow_to_float(srv[reversed ? srv.count - 1 - edge : edge][k]) : 0;
    }
  });
  return {data + kMaxLanes, stride};
}

}  // namespace elasticurve::core
