// A matching is a monotone path across the grid of a's edges (x) against b's edges (y).
#pragma once

#include "geometry/srv.hpp"

namespace elasticurve::core {

struct Point {
  double x, y;
};

// Each segment, from one point to the next, lies inside one cell.
struct Path {
  Point* points;
  int size;
};

// One point on each grid line, and one more in each cell that the path bypasses.
constexpr int get_path_capacity(int n, int m) { return 2 * (n + m) + 16; }

// Crossings closer than this, in edges, are merged. Rounding would otherwise create tiny segments,
// whose square roots lose half the significant digits of a distance near zero.
inline constexpr double kPositionTolerance = 1e-12;

// Rounds at 0.5007: symmetric shapes give exact halves, where rounding errors would decide.
EC_DEVICE int round_to_int(double value) { return int(value + 0.4993); }

class PathWriter {
 public:
  EC_DEVICE PathWriter(Point* points, Point start) : points_(points) { points_[0] = start; }

  EC_DEVICE Point get_last_point() const { return points_[size_ - 1]; }
  EC_DEVICE int size() const { return size_; }

  // `to` must lie in the same cell as the last point.
  EC_DEVICE void add_point(Point to) {
    const Point from = get_last_point();
    if (to.x > from.x || to.y > from.y) {
      points_[size_++] = {max(from.x, to.x), max(from.y, to.y)};
    }
  }

  // Adds a straight line across any number of cells. In cells where `should_bypass(i, j)` is true,
  // it adds two axis-parallel moves instead.
  template <class Predicate>
  EC_DEVICE void add_line(Point to, Predicate should_bypass) {
    const Point from = get_last_point();
    const double dx = to.x - from.x, dy = to.y - from.y;
    for (Point current = from; current.x < to.x || current.y < to.y; current = get_last_point()) {
      const int i = int(current.x), j = int(current.y);
      Point next{min(i + 1., to.x), min(j + 1., to.y)};
      if (current.x < to.x && current.y < to.y) {
        const double cross_product = (next.x - from.x) * dy - (next.y - from.y) * dx;
        if (cross_product > 0) next.x = max(current.x, next.x - cross_product / dy);
        if (cross_product < 0) next.y = max(current.y, next.y + cross_product / dx);
        if (should_bypass(i, j)) add_point({next.x, current.y});
      }
      add_point(next);
    }
  }

  EC_DEVICE void add_line(Point to) {
    add_line(to, [](int, int) { return false; });
  }

  // Moves along a, then along b. Such moves have zero gain for any weights.
  EC_DEVICE void add_axis_moves(Point to) {
    while (get_last_point().x < to.x)
      add_point({min(int(get_last_point().x) + 1., to.x), get_last_point().y});
    while (get_last_point().y < to.y)
      add_point({get_last_point().x, min(int(get_last_point().y) + 1., to.y)});
  }

 private:
  Point* points_;
  int size_ = 1;
};

// Converts a path between two reversed curves into one between the original curves, and returns its
// size. Points that round to the same position are merged.
EC_DEVICE int reverse_path(Path path, int n, int m) {
  for (int k = 0; 2 * k < path.size; ++k) {
    const Point front = path.points[k], back = path.points[path.size - 1 - k];
    path.points[k] = {n - back.x, m - back.y};
    path.points[path.size - 1 - k] = {n - front.x, m - front.y};
  }
  PathWriter writer(path.points, {0, 0});
  for (int k = 1; k < path.size; ++k) writer.add_point(path.points[k]);
  return writer.size();
}

// The two SRV vectors that a path segment matches, and the fraction of each edge that it covers.
struct PathSegment {
  const double *u, *v;
  double dx, dy;
};

EC_FORCE_INLINE PathSegment get_segment(Path path, int index, SrvView u, SrvView v) {
  const Point from = path.points[index], to = path.points[index + 1];
  return {u[min(int(from.x), u.count - 1)], v[min(int(from.y), v.count - 1)], to.x - from.x,
          to.y - from.y};
}

// The sum of squared residuals along `path`, in the first `dim` coordinates of the scaled SRVs.
template <class Context>
EC_FORCE_INLINE double sum_squared_residuals(Context& context, Path path, SrvView u, SrvView v,
                                             int dim, double scale_u, double scale_v) {
  return context.reduce_sum(path.size - 1, [&](int index) {
    const PathSegment segment = get_segment(path, index, u, v);
    const double x = scale_u * std::sqrt(segment.dx), y = scale_v * std::sqrt(segment.dy);
    double sum = 0;
    for (int k = 0; k < dim; ++k) sum += square(segment.u[k] * x - segment.v[k] * y);
    return sum;
  });
}

// The squared distance along `path`. It equals 2 - 2 gain, but does not cancel near 0.
template <class Context>
EC_DEVICE double compute_path_cost(Context& context, Path path, SrvView u, SrvView v) {
  return sum_squared_residuals(context, path, u, v, u.dim, 1, 1);
}

constexpr double convert_cost_to_gain(double cost) { return 1 - cost / 2; }

}  // namespace elasticurve::core
