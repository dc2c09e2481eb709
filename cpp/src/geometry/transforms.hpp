// Operations on one curve. Each writes row-major points or transforms to `out`.
#pragma once

#include "geometry/edge_position.hpp"

namespace elasticurve::core {

// c' / sqrt|c'| on one edge.
template <class Real>
EC_FORCE_INLINE void write_edge_srvt(const Polyline<Real>& line, int edge, Real* out) {
  const double scale = get_srv_scale(line.get_length(edge), line.get_duration(edge));
  for (int k = 0; k < line.get_dim(); ++k) out[k] = Real(line.get_displacement(edge, k) * scale);
}

// An edge is its row of `srv` times this. srv.times has one time per point.
template <class Real>
EC_FORCE_INLINE double get_inverse_srvt_scale(BasicCurve<Real> srv, int edge) {
  const double duration = srv.times ? srv.times[edge + 1] - srv.times[edge] : 1. / srv.count;
  const Real* row = srv.points + std::size_t(edge) * srv.dim;
  return duration * compute_safe_norm(srv.dim, [&](int k) { return row[k]; });
}

void write_srvt(const Polyline<double>& line, double* out);

// The srv.count + 1 points, from `start` on, whose SRV is `srv`.
void write_inverse_srvt(Curve srv, const double* start, double* out);

// `count` points equally spaced by arc length, from the first point on.
void write_resampled(const Polyline<double>& line, int count, double* out);

}  // namespace elasticurve::core
