// Edges with few distinct directions and lengths make windows tie, and rounding then leaves
// degenerate windows between them. Right angles round to weights that are tiny but positive.
#pragma once

#include "stress/serial_solver_checks.hpp"

namespace elasticurve::tests {

// A planar unit-norm SRV that changes its value at one edge in `change_interval`, on average.
inline std::vector<double> make_tied_srv(Generator& random, int change_interval) {
  std::vector<double> srv;
  double angle = 0, norm = 1, total = 0;
  for (int remaining = 8 + random.draw_integer(40); remaining > 0; --remaining) {
    if (random.draw_one_in(change_interval)) {
      angle = random.draw_integer(5) * kPi / 4;
      norm = 1 + random.draw_integer(2);
    }
    srv.insert(srv.end(), {norm * std::cos(angle), norm * std::sin(angle)});
    total += norm * norm;
  }
  for (double& coordinate : srv) coordinate /= std::sqrt(total);
  return srv;
}

inline void check_tangent_windows(Generator& random) {
  // The window from a vertex is tangent to the flatter window that passes through that vertex.
  const double q = random.draw_uniform() + 0.1, x = random.draw_uniform() / 2 + 0.1;
  const Window flat{0, q * (1 + x) / x, 1, 0, 1, kStartNode, kEmptyExitBits};
  const Window from_vertex{
      flat.get_gain(x) - std::sqrt(q * x), q, 0, 0, 1, kStartNode, kEmptyExitBits};
  CHECK_LT(find_crossover(from_vertex, flat, x, 1), x + 1e-5);

  const Window nearly_constant{0.5 - 1e-14, 4e-28, 0, 0, 1, kStartNode, kEmptyExitBits};
  const WindowEnd steep({0.5 - std::sqrt(q), q, 1, 0, 1, kStartNode, kEmptyExitBits}, 0);
  Window fitted;
  if (fit_window(steep, {nearly_constant, 1}, fitted))
    CHECK_LE(WindowEnd(fitted, 0).run, steep.run * (1 + 1e-9));
}

// The passes round differently, so a path that one of them loses is found by another.
inline void check_ties(Generator& random) {
  const int change_interval = random.draw_one_in(4) ? 1000 : 1 + random.draw_integer(4);
  const std::vector<double> a = make_tied_srv(random, change_interval),
                            b = make_tied_srv(random, change_interval);
  const SrvView u{a.data(), int(a.size() / 2), 2}, v{b.data(), int(b.size() / 2), 2};
  CpuContext context({});
  Path path = allocate_path(context, u, v);
  solve_exact(context, u, v, {}, false, path);
  const double optimum = compute_gain(context, path, u, v),
               threshold = optimum - std::pow(10., -2 - 6 * random.draw_uniform());
  const auto check_optimal = [&](const PropagationResult& result) {
    REQUIRE(result.status == PropagationResult::kFound);
    CHECK_LT(std::fabs(compute_gain(context, path, u, v) - optimum), 1e-11);
  };
  const DiagonalRanges diagonals = make_diagonal_ranges(context, {}, u.count, v.count);
  BoundTable bounds(context, u, v, diagonals);
  check_optimal(
      propagate_single_pass(context, u, v, diagonals, &bounds, threshold, kNoWindowLimit, path));
  check_optimal(propagate_two_passes(context, u, v, diagonals, bounds, threshold, path));
  check_tangent_windows(random);
  REQUIRE(solve_exact(context, u, v, {}, true, path).found);
  CHECK_LT(std::fabs(compute_gain(context, path, u, v) - optimum), 1e-11);
  check_serial_solvers(u, v, random);
}

}  // namespace elasticurve::tests
