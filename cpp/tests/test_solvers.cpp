#include "arithmetic/taut_string.hpp"
#include "solvers/optimal_path.hpp"
#include "solvers/sampled/slopes.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("solvers");

TEST_CASE("the exact gain of a segment and a corner has a closed form") {
  CpuContext context({});
  const SrvView u = prepare_srv(context, {{0, 0, 1, 0}, {}, 2, 2}),
                v = prepare_srv(context, {{0, 0, 3, 4, 7, 1}, {}, 3, 2});
  Path path = allocate_path(context, u, v);
  REQUIRE(solve_exact(context, u, v, {}, false, path).found);
  CHECK(compute_gain(context, path, u, v) == approximate(std::sqrt((0.36 + 0.64) / 2)));
}

TEST_CASE("the DP and the bound bracket the exact gain, which pruning preserves") {
  CpuContext context({});
  Generator random(3);
  const SrvView u = prepare_srv(context, random.make_curve(60, 2, kSmooth)),
                v = prepare_srv(context, random.make_curve(70, 2, kSmooth));
  Path path = allocate_path(context, u, v);
  solve_exact(context, u, v, {}, false, path);
  const double optimum = compute_gain(context, path, u, v);

  REQUIRE(solve_exact(context, u, v, {}, true, path).found);
  CHECK(compute_gain(context, path, u, v) == approximate(optimum));
  CHECK_FALSE(solve_exact(context, u, v, {.threshold = optimum + 1e-4}, true, path).found);

  solve_dp(context, u, v, {}, 7, path);
  CHECK(compute_gain(context, path, u, v) <= optimum);
  CHECK(compute_gain(context, path, u, v) > 0.98 * optimum);

  const BoundTable bounds(context, u, v, make_diagonal_ranges(context, {}, u.count, v.count));
  CHECK(bounds.get_upper_bound() >= optimum);
  CHECK(bounds.get_upper_bound() < 1.03 * optimum);
}

TEST_CASE("the monotone-run solver equals window propagation") {
  CpuContext context({});
  Generator random(4);
  const SrvView u = prepare_srv(context, random.make_curve(30, 1, kRandomWalk)),
                v = prepare_srv(context, random.make_curve(40, 1, kRandomWalk));
  REQUIRE(are_monotone_runs(u, v));
  Path path = allocate_path(context, u, v);
  solve_exact(context, u, v, {}, false, path);
  const double expected = compute_gain(context, path, u, v);
  solve_monotone_runs(context, u, v, path);
  CHECK(compute_gain(context, path, u, v) == approximate(expected));
}

TEST_CASE("enforce_limits bounds every slope") {
  const double grid[] = {0, 0.25, 0.5, 0.75, 1};
  sampled::Values limited{0, 0, 0.9, 0.8, 1};
  sampled::enforce_limits(limited, grid, {0.5});
  for (int k = 0; k < 4; ++k) {
    const double slope = (limited[k + 1] - limited[k]) / 0.25;
    CHECK(slope >= 0.5 - 1e-12);
    CHECK(slope <= 2 + 1e-12);
  }
}

TEST_CASE("the taut string in the optimal path's staircase is that path") {
  CpuContext context({});
  Generator random(7);
  for (int trial = 0; trial < 200; ++trial) {
    ArenaScope scope(context);
    const int dim = 1 + trial % 3;
    const SrvView u = prepare_srv(context,
                                  random.make_curve(2 + trial % 31, dim, trial % kKindCount)),
                  v = prepare_srv(context,
                                  random.make_curve(2 + trial % 23, dim, trial % kKindCount));
    if (u.count == 0 || v.count == 0) continue;
    Path path = allocate_path(context, u, v);
    solve_optimal_path(context, {Method::exact}, u, v, {}, path);
    const double expected = compute_gain(context, path, u, v);
    const int cell_count = u.count + v.count - 1;
    std::vector<std::uint8_t> moves(cell_count);
    for (int k = 1, row = 1; row < u.count; ++k) {
      if (path.points[k].x >= row)
        moves[row - 1 + std::min(int(path.points[k].y), v.count - 1)] = 1, ++row;
    }
    std::vector<TautCell> cells(cell_count);
    const TautResult result = solve_taut_string(
        {0, 0, moves.data(), cell_count}, [&](int i, int j) { return dot(u[i], v[j], dim); },
        cells.data());
    path.size = write_taut_path(cells.data(), cell_count, path.points);
    CHECK(result.gain == approximate(expected));
    CHECK(compute_gain(context, path, u, v) == approximate(expected));
  }
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
