// The knots of a piecewise-linear warp, and its conversion to a path.
#pragma once

#include "geometry/path.hpp"

namespace elasticurve::core {

// The positions on a at which the warp may change slope. The interval from knot k to knot k + 1
// lies inside one edge.
struct Knots {
  int interval_count;
  const double* positions;     // As fractional vertex indices.
  const double* initial_warp;  // The network's input: b's time at each knot, from 0 to 1.
  const double* times_b;       // Of b's vertices, from 0 to 1.
};

// Splits each edge of a evenly, so that no interval is longer than 1 / density. The initial warp is
// the identity.
template <class Context>
EC_DEVICE Knots make_uniform_knots(Context& context, const double* times_a, const double* times_b,
                                   int edge_count, int density) {
  double* positions = allocate<double>(context, edge_count + density + 2);
  double* knot_times = allocate<double>(context, edge_count + density + 2);
  const int interval_count = context.run_single([&] {
    int count = 0;
    for (int edge = 0; edge < edge_count; ++edge) {
      const double duration = times_a[edge + 1] - times_a[edge];
      const int part_count = 1 + int(max(duration * density - 1e-6, 0.));
      for (int part = 0; part < part_count; ++part) {
        positions[count] = edge + double(part) / part_count;
        knot_times[count++] = times_a[edge] + duration * part / part_count;
      }
    }
    positions[count] = edge_count;
    knot_times[count] = 1;
    return count;
  });
  return {interval_count, positions, knot_times, times_b};
}

// Moves `warp` as little as two passes can, so that it runs from 0 to 1 and rises by at least
// `min_slope` times each interval's fraction of a's edge count.
EC_DEVICE void enforce_min_slope(const double* positions, int interval_count, double min_slope,
                                 double* warp) {
  constexpr double kMinIncrement = 1e-15;  // Above the rounding error of a time.
  const double slope = min_slope / positions[interval_count];
  const auto get_min_increment = [&](int k) {
    return max(slope * (positions[k + 1] - positions[k]), kMinIncrement);
  };
  warp[0] = 0;
  for (int k = 0; k < interval_count; ++k)
    warp[k + 1] = max(warp[k + 1], warp[k] + get_min_increment(k));
  warp[interval_count] = 1;
  for (int k = interval_count - 1; k > 0; --k)
    warp[k] = min(warp[k], warp[k + 1] - get_min_increment(k));
}

// Makes `warp` strictly increasing despite rounding, writes its path, and returns the path's size.
EC_DEVICE int write_warp_path(Knots knots, int edge_count_b, double* warp, Point* points) {
  constexpr double kMinSlope = 1e-7;
  enforce_min_slope(knots.positions, knots.interval_count, kMinSlope, warp);
  int size = 1;
  points[0] = {0, 0};
  // A knot can all but coincide with a vertex of b. The two then merge, and stay on grid lines.
  const auto add_point = [&](Point next) {
    Point& last = points[size - 1];
    const double dx = next.x - last.x, dy = next.y - last.y;
    const bool is_degenerate = dx <= 2e-15 * next.x || dy <= 2e-15 * next.y;
    if (is_degenerate && max(dx, dy) < 1e-3) {
      if (last.x != std::floor(last.x)) last.x = max(last.x, next.x);
      if (last.y != std::floor(last.y)) last.y = max(last.y, next.y);
    } else {
      points[size++] = {max(last.x, next.x), max(last.y, next.y)};
    }
  };
  const double* times = knots.times_b;
  for (int k = 0, j = 0; k < knots.interval_count; ++k) {
    const double from = warp[k], to = warp[k + 1], x = knots.positions[k],
                 next_x = knots.positions[k + 1];
    for (; j < edge_count_b && times[j + 1] <= to; ++j) {
      const double fraction = (times[j + 1] - from) / (to - from);
      add_point({fraction < 1 ? min(x + fraction * (next_x - x), next_x) : next_x, j + 1.});
    }
    if (j < edge_count_b) add_point({next_x, j + (to - times[j]) / (times[j + 1] - times[j])});
  }
  return size;
}

}  // namespace elasticurve::core
