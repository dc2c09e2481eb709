// The solver uses the refined bound only for long smooth pairs. These checks force it on any pair.
#pragma once

#include <span>

#include "batch/prepared_collection.hpp"
#include "solvers/optimal_path.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

// Samples each window, and compares it with the merged window that contains the same position.
inline void check_window_merging(WindowList exact, ErrorBound max_error) {
  std::vector<Window> merged(exact.items, exact.items + exact.count);
  merged.resize(merge_windows(merged.data(), exact.count, max_error));
  auto container = merged.begin();
  for (const Window& window : std::span(exact.items, exact.count)) {
    if (window.hi - window.lo < 1e-9) continue;
    for (double fraction = 0.05; fraction < 1; fraction += 0.1) {
      const double x = window.lo + fraction * (window.hi - window.lo);
      while (container != merged.end() && container->hi < x) ++container;
      REQUIRE((container != merged.end() && container->lo <= x));
      const double difference = container->get_gain(x) - window.get_gain(x);
      REQUIRE_GE(difference, -max_error.below - 1e-13);
      REQUIRE_LE(difference, max_error.above + 1e-13);
    }
  }
}

inline void check_refined_bound(Curve a, Curve b, const Options& options, Generator& random) {
  const Curve curves[] = {a, b};
  cpu::PreparedCollection collection(curves, "curves");
  collection.prepare(options, 1, {});
  const SrvView u = collection[0].srv, v = collection[1].srv;
  if (u.count == 0 || v.count == 0) return;
  CpuContext context({});
  Path path = allocate_path(context, u, v);
  solve_exact(context, u, v, {}, false, path);
  const double optimum = compute_gain(context, path, u, v);
  const SearchBand band =
      random.draw_one_in(4)
          ? make_band_around_path(context, path, u.count, v.count, 1 + random.draw_integer(4))
          : SearchBand{};
  const DiagonalRanges diagonals = make_diagonal_ranges(context, band, u.count, v.count);

  Wavefront wavefront(context, u, v, diagonals);
  while (wavefront.get_progress() < 0.5) wavefront.advance({}, 0);
  const IndexRange cells = diagonals.ranges[wavefront.get_diagonal_index() - 1];
  for (int i = cells.first; i <= cells.last; ++i) {
    const double above = std::pow(10., -1 - 7 * random.draw_uniform());
    check_window_merging(wavefront.get_exit_along_a(i).windows,
                         {above * random.draw_uniform(), above});
  }

  // A lower threshold allows a larger merge error.
  const double threshold =
      optimum - std::pow(10., -6 * random.draw_uniform()) * !random.draw_one_in(4);
  BoundTable coarse(context, u, v, diagonals);
  REQUIRE(propagate_two_passes(context, u, v, diagonals, coarse, threshold, path).status ==
          PropagationResult::kFound);
  CHECK_GE(compute_gain(context, path, u, v), optimum - 1e-12);
  const RefinedBound refined(context, u, v, diagonals, coarse, threshold);
  REQUIRE_GE(refined.get_upper_bound(), optimum);
  // With the optimum as the threshold, any invalid bound along the optimal path prunes it.
  const PropagationResult backward =
      propagate_single_pass(context, reverse_edge_order(context, u), reverse_edge_order(context, v),
                            refined.get_diagonals(), &refined, optimum, kNoWindowLimit, path);
  CHECK(backward.status == PropagationResult::kFound);
  CHECK_GE(backward.gain, optimum - 1e-12);
}

}  // namespace elasticurve::tests
