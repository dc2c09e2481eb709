// Selects the pruning thresholds of the exact solver's passes, and the bound that they use.
#pragma once

#include "solvers/exact/greedy_gain.hpp"
#include "solvers/exact/refined_bound.hpp"

namespace elasticurve::core {

// The result of one pass at one threshold.
struct PropagationResult {
  enum Status { kFound, kBelowThreshold, kWindowLimitExceeded } status;
  double progress = 1;  // The fraction of the antidiagonals that it crossed.
  // Of the path found. It may be a rounding error below the threshold, and is then not optimal.
  double gain = 0;
};

// Above this many windows per cell, times the fraction of the grid that remains, two passes are
// faster than one.
inline constexpr double kSinglePassWindowLimit = 45, kNoWindowLimit = HUGE_VAL;

// Writes the optimal path, unless none reaches `threshold`. If `bounds` is null, nothing is pruned.
// The threshold rises wherever the best path to a vertex of `greedy` improves that path.
template <class Context, class Bounds>
EC_NOINLINE PropagationResult propagate_single_pass(Context& context, SrvView u, SrvView v,
                                                    DiagonalRanges diagonals, Bounds* bounds,
                                                    double threshold, double window_limit,
                                                    Path& path, GreedyPath greedy = {}) {
  ArenaScope scope(context);
  Wavefront wavefront(context, u, v, diagonals);
  if (bounds) threshold -= bounds->get_rounding_margin();
  while (wavefront.can_advance()) {
    const IndexRange cells = wavefront.get_next_cells();
    if (wavefront.get_window_count() * (1 - wavefront.get_progress()) > window_limit * cells.size())
      return {PropagationResult::kWindowLimitExceeded};
    wavefront.advance(bounds
                          ? bounds->get_exit_bounds(context, wavefront.get_diagonal_index(), cells)
                          : BoundRow{},
                      threshold);
    if (!greedy.cells) continue;
    const TautCell& cell = greedy.cells[wavefront.get_diagonal_index() - 1];
    greedy.gain -= cell.weight * cell.share;
    if (cell.ends_segment) {
      threshold = max(threshold, wavefront.get_exit_along_a(cell.row).last + greedy.gain -
                                     2 * bounds->get_rounding_margin());
    }
  }
  if (!wavefront.has_reached_end() || wavefront.get_gain() < threshold)
    return {PropagationResult::kBelowThreshold, wavefront.get_progress()};
  wavefront.write_path(path);
  return {PropagationResult::kFound, 1, wavefront.get_gain()};
}

// Tries decreasing thresholds, from upper_bound - slack down to min_threshold. A pass whose
// threshold is too high ends early, and its progress estimates the required slack.
struct ThresholdSearch {
  double upper_bound, slack, min_threshold;

  template <class Propagate>
  EC_DEVICE PropagationResult run(Propagate propagate) {
    for (;;) {
      const double threshold = max(upper_bound - slack, min_threshold);
      const PropagationResult result = propagate(threshold);
      const bool is_optimal =
          result.status == PropagationResult::kFound && result.gain >= threshold;
      if (is_optimal || threshold <= min_threshold ||
          result.status == PropagationResult::kWindowLimitExceeded)
        return result;
      slack = increase_slack(slack, result.progress);
    }
  }
};

// Equivalent to propagate_single_pass: a merging forward pass, then an exact backward pass.
template <class Context>
EC_NOINLINE PropagationResult propagate_two_passes(Context& context, SrvView u, SrvView v,
                                                   DiagonalRanges diagonals, BoundTable& coarse,
                                                   double threshold, Path& path) {
  ArenaScope scope(context);
  const RefinedBound refined(context, u, v, diagonals, coarse, threshold);
  if (refined.get_upper_bound() < threshold)
    return {PropagationResult::kBelowThreshold, refined.get_progress()};
  const SrvView u_reversed = reverse_edge_order(context, u),
                v_reversed = reverse_edge_order(context, v);
  const PropagationResult result =
      ThresholdSearch{refined.get_upper_bound(), refined.estimate_slack(), threshold}.run(
          [&](double pass_threshold) {
            return propagate_single_pass(context, u_reversed, v_reversed, refined.get_diagonals(),
                                         &refined, pass_threshold, kNoWindowLimit, path);
          });
  if (result.status != PropagationResult::kFound) return {PropagationResult::kBelowThreshold};
  path.size = context.run_single([&] { return reverse_path(path, u.count, v.count); });
  return result;
}

template <class Context>
EC_NOINLINE GreedyPath find_greedy_path(Context& context, SrvView u, SrvView v,
                                        DiagonalRanges diagonals, BoundTable& bounds) {
  return find_greedy_path(context, u, v, [&](int i, int j) {
    const BoundRow next = bounds.get_exit_bounds(context, i + j, {i, i});
    const IndexRange allowed = diagonals.ranges[i + j + 1];
    return NextCellBounds{next.get<float>(i + 1), next.get<float>(i), i < allowed.last,
                          i >= allowed.first};
  });
}

// Writes the optimal path if it gains at least `min_threshold`; otherwise a worse one, or none. If
// `is_tight`, no higher threshold is tried first.
template <class Context>
EC_DEVICE bool propagate_with_pruning(Context& context, SrvView u, SrvView v,
                                      DiagonalRanges diagonals, BoundTable& bounds,
                                      double min_threshold, bool is_tight, Path& path) {
  ArenaScope scope(context);
  // A path attains the first threshold, so one pass finds the optimum.
  const double upper_bound = bounds.get_upper_bound();
  GreedyPath greedy = is_tight ? GreedyPath{} : find_greedy_path(context, u, v, diagonals, bounds);
  ThresholdSearch search{upper_bound, is_tight ? HUGE_VAL : get_slack(upper_bound, greedy.gain),
                         min_threshold};
  PropagationResult result = search.run([&](double threshold) {
    const PropagationResult attempt = propagate_single_pass(
        context, u, v, diagonals, &bounds, threshold, kSinglePassWindowLimit, path, greedy);
    // A pass can miss that path's axis-parallel moves on the border of a band.
    greedy = {};
    return attempt;
  });
  if (result.status == PropagationResult::kWindowLimitExceeded) {
    result = search.run([&](double threshold) {
      return propagate_two_passes(context, u, v, diagonals, bounds, threshold, path);
    });
  }
  return result.status == PropagationResult::kFound;
}

}  // namespace elasticurve::core
