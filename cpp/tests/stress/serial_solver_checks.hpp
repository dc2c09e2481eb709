// The row sweep and the pruned run solver are selected only for some sizes, and the DP subdivides
// only some pairs. These checks force them on any pair.
#pragma once

#include "solvers/exact/vertex_bound.hpp"
#include "solvers/optimal_path.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

// Also checks that the path runs from corner to corner, with one cell for each segment.
inline double compute_checked_gain(CpuContext& context, Path path, SrvView u, SrvView v) {
  bool is_valid = path.points[0].x == 0 && path.points[0].y == 0 &&
                  path.points[path.size - 1].x == u.count &&
                  path.points[path.size - 1].y == v.count;
  for (int k = 1; k < path.size; ++k) {
    const Point from = path.points[k - 1], to = path.points[k];
    is_valid &=
        from.x <= to.x && to.x <= int(from.x) + 1 && from.y <= to.y && to.y <= int(from.y) + 1;
  }
  REQUIRE(is_valid);
  return compute_gain(context, path, u, v);
}

inline void check_serial_solvers(SrvView u, SrvView v, Generator& random) {
  if (u.count == 0 || v.count == 0) return;
  CpuContext context({});
  Path path = allocate_path(context, u, v);
  solve_exact(context, u, v, {}, false, path);
  const double optimum = compute_gain(context, path, u, v);
  const SearchBand band =
      random.draw_one_in(3)
          ? make_band_around_path(context, path, u.count, v.count, 1 + random.draw_integer(4))
          : SearchBand{};

  const VertexBound bound(context, u, v, band);
  CHECK_GE(bound.get_upper_bound(), optimum);
  CHECK_LE(bound.get_lower_bound(), optimum + 1e-7);
  // With the optimum as the threshold, any invalid bound along the optimal path prunes it.
  const double threshold = random.draw_one_in(2) ? optimum : 0;
  REQUIRE_GE(solve_by_rows(context, u, v, band, threshold, path), threshold);
  CHECK_GE(compute_checked_gain(context, path, u, v), optimum - 1e-11);

  if (are_monotone_runs(u, v) && try_solve_pruned_runs(context, u, v, path))
    CHECK_GE(compute_checked_gain(context, path, u, v), optimum - 1e-11);
  if (try_solve_subdivided_dp(context, u, v, band, 7, path))
    CHECK_LE(compute_checked_gain(context, path, u, v), optimum + 1e-11);
}

}  // namespace elasticurve::tests
