// Positions on a curve, and the points at them. The CPU's transforms and the GPU's share these.
#pragma once

#include "geometry/polyline.hpp"

namespace elasticurve::core {

// A position on a curve: an edge, and a fraction of it in [0, 1].
struct EdgePosition {
  int edge;
  double fraction;
};

// The position at which the nondecreasing `get_value(vertex)` reaches `value`, clamped to the
// curve's ends.
template <class GetValue>
EC_DEVICE EdgePosition find_edge_position(double value, int edge_count, GetValue get_value) {
  int low = 0, high = edge_count;
  while (high - low > 1) {
    const int middle = low + (high - low) / 2;
    (get_value(middle) <= value ? low : high) = middle;
  }
  const double increment = get_value(low + 1) - get_value(low);
  return {low, increment > 0 ? clamp((value - get_value(low)) / increment, 0., 1.) : 1};
}

template <class Real>
EC_DEVICE EdgePosition find_position_at_time(const Polyline<Real>& line, double time) {
  const int edge_count = line.get_edge_count();
  if (line.is_closed()) {
    const double period = line.get_time(edge_count) - line.get_time(0);
    time -= period * std::floor((time - line.get_time(0)) / period);
  }
  if (line.has_times())
    return find_edge_position(time, edge_count, [&](int vertex) { return line.get_time(vertex); });
  const double index = clamp(time, 0., 1.) * edge_count;
  const int edge = min(int(index), edge_count - 1);
  return {edge, index - edge};
}

template <class Real>
EC_DEVICE void write_point(const Polyline<Real>& line, EdgePosition position, Real* out) {
  for (int k = 0; k < line.get_dim(); ++k) {
    const double interpolated = line.get_coordinate(position.edge, k) +
                                position.fraction * line.get_displacement(position.edge, k);
    out[k] = Real(position.fraction < 1 ? interpolated : line.get_coordinate(position.edge + 1, k));
  }
}

// The position of one of `sample_count` samples that are equally spaced by arc length, from the
// first point on. `arc_lengths` has the length up to the end of each edge.
template <class Real>
EC_DEVICE EdgePosition find_sample_position(const Polyline<Real>& line, const double* arc_lengths,
                                            int sample, int sample_count) {
  const int edge_count = line.get_edge_count();
  const double fraction = double(sample) / (sample_count - !line.is_closed());
  return find_edge_position(arc_lengths[edge_count - 1] * fraction, edge_count,
                            [&](int vertex) { return vertex > 0 ? arc_lengths[vertex - 1] : 0; });
}

}  // namespace elasticurve::core
