// The knots and the initial warp of a warm start, from a DP whose time is linear in the edge count.
#pragma once

#include "geometry/coarse_curve.hpp"
#include "geometry/edge_position.hpp"
#include "solvers/dp/dp_solver.hpp"
#include "solvers/resnet/knots.hpp"

namespace elasticurve::core {

inline constexpr int kWarmStartNeighbourhood = 7;
// Limits the quadratic cost of the first DP. Each later one has at most kWarmStartLevelRatio times
// the edges, and searches this many cells around the previous path.
inline constexpr int kMaxFullGridEdgeCount = 768, kWarmStartLevelRatio = 4, kWarmStartRadius = 16;

// The target edge count of the finest copies, given the longer curve's.
constexpr int get_warm_start_edge_count(int edge_count) {
  constexpr int kOversampling = 2, kMinEdgeCount = 256;
  return std::max(kOversampling * edge_count, int{kMinEdgeCount});
}

// A path has about one knot for each edge of the two copies, and one more for each jump.
constexpr int get_warm_start_knot_capacity(int n, int m) {
  return n + 3 * get_warm_start_edge_count(std::max(n, m));
}

// Writes the DP's path near `guide`, which it overwrites. The DP's table is as wide as the band's
// widest row, so it runs on one piece of the guide at a time, which keeps its size bounded.
template <class Context>
EC_DEVICE void refine_path(Context& context, SrvView u, SrvView v, Path guide, Path& path) {
  constexpr int kPieceSize = 2048;
  Point from{0, 0};
  path.size = 0;
  for (int first = 0; first + 1 < guide.size; first += kPieceSize) {
    const Path piece{guide.points + first, min(kPieceSize + 1, guide.size - first)};
    const Point end = piece.points[piece.size - 1];
    const int n = round_to_int(end.x - from.x), m = round_to_int(end.y - from.y);
    context.for_each(piece.size, [&](int k) {
      const auto shift_coordinate = [&](double position, double origin, double count) {
        return k == 0 ? 0 : k + 1 == piece.size ? count : clamp(position - origin, 0., count);
      };
      Point& point = piece.points[k];
      point = {shift_coordinate(point.x, from.x, n), shift_coordinate(point.y, from.y, m)};
    });
    Path refined{path.points + max(path.size - 1, 0), 2};
    if (n > 0 && m > 0) {
      ArenaScope scope(context);
      solve_dp(context, {u[int(from.x)], n, u.dim}, {v[int(from.y)], m, v.dim},
               make_band_around_path(context, piece, n, m, kWarmStartRadius),
               kWarmStartNeighbourhood, refined);
    } else {
      context.for_each(2, [&](int k) { refined.points[k] = {double(k * n), double(k * m)}; });
    }
    context.for_each(refined.size, [&](int k) {
      refined.points[k] = {from.x + refined.points[k].x, from.y + refined.points[k].y};
    });
    path.size = int(refined.points - path.points) + refined.size;
    from = {from.x + n, from.y + m};
  }
}

// The DP's path on copies with edges of equal length, in the vertex indices of u and v. Unlike a
// solver's path, its segments may cross cells.
template <class Context>
EC_DEVICE Path find_warm_start_path(Context& context, SrvView u, SrvView v) {
  const int final_count = get_warm_start_edge_count(max(u.count, v.count)),
            capacity = get_max_coarse_edge_count(final_count);
  Path path{allocate<Point>(context, get_path_capacity(capacity, capacity)), 0};
  for (int count = min(final_count, int{kMaxFullGridEdgeCount});;
       count = min(final_count, kWarmStartLevelRatio * count)) {
    ArenaScope scope(context);
    const CoarseCurve a = coarsen_curve(context, u, count), b = coarsen_curve(context, v, count);
    if (path.size == 0) {
      solve_dp(context, a.srv, b.srv, {}, kWarmStartNeighbourhood, path);
    } else {
      const auto map_from_source = [](const CoarseCurve& curve, double position) {
        const EdgePosition found = find_edge_position(
            position, curve.srv.count, [&](int vertex) { return curve.positions[vertex]; });
        return found.edge + found.fraction;
      };
      const Path guide{allocate<Point>(context, path.size), path.size};
      context.for_each(path.size, [&](int k) {
        const Point point = path.points[k];
        guide.points[k] = {map_from_source(a, point.x), map_from_source(b, point.y)};
      });
      refine_path(context, a.srv, b.srv, guide, path);
    }
    context.for_each(path.size, [&](int k) {
      Point& point = path.points[k];
      point = {a.map_to_source(point.x), b.map_to_source(point.y)};
    });
    if (count == final_count) return path;
  }
}

// Writes a knot at each point of `path` and each vertex of a, and two at each jump. `warp` receives
// b's fractional vertex index at each. Returns the interval count.
EC_DEVICE int write_path_knots(Path path, int n, int m, double* positions, double* warp) {
  // Knots lie on this many positions per edge: about 4,096 per edge of the DP's copy.
  const double resolution = 4096. * (1 + get_warm_start_edge_count(max(n, m)) / n);
  const int capacity = get_warm_start_knot_capacity(n, m);
  int count = 0;
  double x = 0, first_y = 0, last_y = 0;  // The points that round to one position.
  const auto emit_knots = [&] {
    // Reserves two knots for each remaining vertex of a.
    if (x != std::floor(x) && count + 2 * (n - int(x) + 1) > capacity) return;
    const bool is_jump = last_y - first_y > 1e-9;
    // Narrow, but with a distinct position for each of b's vertices that it passes.
    const double jump_width =
        clamp(1e-14 * n * (last_y - first_y), 1 / (64 * resolution), 1 / (4 * resolution));
    positions[count] = is_jump && x == n ? x - jump_width : x;
    warp[count++] = first_y;
    if (!is_jump) return;
    positions[count] = min(x + jump_width, double(n));
    warp[count++] = last_y;
  };
  const auto add_point = [&](double next_x, double y) {
    if (next_x > x) emit_knots(), x = next_x, first_y = y;
    last_y = y;
  };
  for (int k = 1; k < path.size; ++k) {
    const Point from = path.points[k - 1], to = path.points[k];
    const double rounded_x = std::floor(to.x * resolution + 0.5) / resolution;
    for (int vertex = int(x) + 1; vertex < rounded_x; ++vertex)
      add_point(vertex, from.y + (to.y - from.y) * (vertex - from.x) / (to.x - from.x));
    add_point(rounded_x, to.y);
  }
  emit_knots();
  return count - 1;
}

// The optimum does not depend on the curves' times, so these knots give b's vertices uniform times.
template <class Context>
EC_DEVICE Knots make_warm_start_knots(Context& context, SrvView u, SrvView v) {
  // Layers can shrink a constant interval of the path, so it starts well above the final minimum.
  constexpr double kMinInitialSlope = 1e-6;
  const int n = u.count, m = v.count, capacity = get_warm_start_knot_capacity(n, m);
  double *positions = allocate<double>(context, capacity),
         *warp = allocate<double>(context, capacity), *times_b = allocate<double>(context, m + 1);
  ArenaScope scope(context);
  const Path path = find_warm_start_path(context, u, v);
  const int interval_count =
      context.run_single([&] { return write_path_knots(path, n, m, positions, warp); });
  context.for_each(m + 1, [&](int vertex) { times_b[vertex] = double(vertex) / m; });
  context.for_each(interval_count + 1, [&](int k) { warp[k] /= m; });
  context.run_single([&] { enforce_min_slope(positions, interval_count, kMinInitialSlope, warp); });
  return {interval_count, positions, warp, times_b};
}

}  // namespace elasticurve::core
