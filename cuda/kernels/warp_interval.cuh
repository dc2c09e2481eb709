// The SRV of an open curve, over the interval of its time between two knots of a warp.
#pragma once

#include "geometry/edge_position.hpp"
#include "primitives/warp.cuh"

namespace elasticurve::cuda {

// Uniform times count edges here, which saves a division and a square root for each.
template <class Real>
EC_FORCE_INLINE double get_edge_duration(const core::Polyline<Real>& line, int edge) {
  return line.has_times() ? line.get_duration(edge) : 1;
}

// The SRV on `edge` is its displacement times this.
template <class Real>
EC_FORCE_INLINE double get_edge_srv_scale(const core::Polyline<Real>& line, int edge) {
  const double length = line.get_length(edge);
  return line.has_times() ? core::get_srv_scale(length, line.get_duration(edge))
                          : core::get_srv_scale(length);
}

template <class Real>
class WarpInterval {
 public:
  // `from` and `to` are normalized to [0, 1]. `integrals` holds, for each edge and coordinate, the
  // integral of the SRV up to the edge's end; only a long interval reads it.
  EC_FORCE_INLINE WarpInterval(const core::Polyline<Real>& line, double from, double to,
                               const double* integrals)
      : line_(line), integrals_(integrals) {
    const int edge_count = line.get_edge_count();
    const double origin = line.has_times() ? line.get_time(0) : 0;
    time_span = line.has_times() ? line.get_time(edge_count) - origin : edge_count;
    // Relative to the first time, which may be a timestamp with few digits left for the rest.
    const auto find_position = [&](double time) {
      if (!line.has_times()) return core::find_position_at_time(line, time);
      return core::find_edge_position(time * time_span, edge_count,
                                      [&](int vertex) { return line.get_time(vertex) - origin; });
    };
    const core::EdgePosition begin = find_position(from), end = find_position(to);
    const bool ends_at_vertex = end.fraction == 0 && end.edge > begin.edge;
    first_edge = begin.edge;
    last_edge = core::max(end.edge - ends_at_vertex, first_edge);
    width = (to - from) * time_span;
    first_duration_ = last_edge == first_edge
                          ? width
                          : (1 - begin.fraction) * get_edge_duration(line, first_edge);
    last_duration_ = (ends_at_vertex ? 1 : end.fraction) * get_edge_duration(line, last_edge);
  }

  // One thread would take too long over its edges.
  EC_FORCE_INLINE bool is_long() const { return last_edge - first_edge > kMaxSerialEdgeCount; }

  // The integral of the SRV is the sum of duration * scale * displacement over the calls
  // visit(edge, duration, scale), plus get_skipped_integral.
  template <class Visit>
  EC_FORCE_INLINE void for_each_edge(Visit visit) const {
    const int stride = is_long() ? last_edge - first_edge : 1;
    EC_UNROLL(1)
    for (int edge = first_edge; edge <= last_edge; edge += stride) {
      const double duration = edge == first_edge  ? first_duration_
                              : edge == last_edge ? last_duration_
                                                  : get_edge_duration(line_, edge);
      visit(edge, duration, get_edge_srv_scale(line_, edge));
      if (edge == last_edge) return;
    }
  }

  EC_FORCE_INLINE double get_skipped_integral(int k) const {
    if (!is_long() || !integrals_) return 0;
    const std::size_t dim = line_.get_dim();
    return integrals_[(last_edge - 1) * dim + k] - integrals_[first_edge * dim + k];
  }

  int first_edge, last_edge;
  double time_span, width;  // Of the whole curve and of the interval, as get_edge_duration counts.

 private:
  static constexpr int kMaxSerialEdgeCount = 128;

  const core::Polyline<Real>& line_;
  const double* integrals_;
  double first_duration_, last_duration_;
};

}  // namespace elasticurve::cuda
