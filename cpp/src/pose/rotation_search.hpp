// The exact method's beam search over rotations, and over the start vertices of closed curves in
// space. The DP ranks the seeds, greedy paths refine the best, and the exact solver runs last.
#pragma once

#include "pose/rotation_refinement.hpp"
#include "pose/seed_beam.hpp"

namespace elasticurve::core {

// At effort 1, which multiplies the counts and the margins.
struct RotationSearchWidths {
  SeedCounts seeds;
  int max_edge_count;  // Of the intermediate curves.
  BeamLimits after_dp, after_staircase, after_greedy_path;
};

template <class Context>
EC_DEVICE RotationSearchWidths select_search_widths(Context& context, const SrvPair& pair) {
  // A ring turns into itself, so that even small detail determines its start.
  constexpr double kMaxNegligibleClosedDetail = 0.01;
  const double detail = measure_fine_detail(context, pair);
  const bool is_rough = detail > kMaxSmoothDetail;
  const bool needs_detail = is_rough || (pair.closed && detail > kMaxNegligibleClosedDetail);
  const int max_rough_edge_count = pair.closed ? 1024 : 512;
  if (is_rough && pair.rotation_dim > 2 && has_cheap_rotation_fit(pair)) {
    return {.seeds = {.scan_count = 80, .rigid_count = 8, .window_count = 4},
            .max_edge_count = max_rough_edge_count,
            .after_dp = {32, 0.12},
            .after_staircase = {16, 0.06},
            .after_greedy_path = {6, 0.02}};
  }
  // Fine detail and further degrees of freedom add local minima.
  const int scale = is_rough || pair.closed || pair.rotation_dim > 3 ? 2 : 1;
  return {.seeds = {.scan_count = 16 * scale,
                    .scan_margin = 0.12 * scale,
                    .rigid_count = needs_detail && pair.closed ? 8 : scale,
                    .window_count = needs_detail ? 2 : 0},
          .max_edge_count = needs_detail ? max_rough_edge_count
                                         : clamp(max(pair.u.count, pair.v.count) / 4, 64, 256),
          .after_dp = {8 * scale, 0.05},
          .after_staircase = {4 * scale, 0.02},
          .after_greedy_path = {3 * scale, 0.01}};
}

// Initializes the planar proof, which finds any optimum that this misses.
constexpr RotationSearchWidths get_estimate_widths() {
  return {.seeds = {.scan_count = 3, .scan_margin = 0.04},
          .max_edge_count = 256,
          .after_dp = {2, 0.02},
          .after_staircase = {2, 0.01},
          .after_greedy_path = {1, 0}};
}

// Finds a near-optimal candidate, without the exact solver unless the grid is small.
template <class Context>
EC_NOINLINE void search_rotations(Context& context, const SrvPair& pair,
                                  const SearchParameters& search, RotationSearchWidths widths,
                                  PoseCandidate& best) {
  const int effort = search.effort;
  const auto scale_limits = [&](BeamLimits limits) {
    return BeamLimits{limits.max_count * effort, limits.cost_margin * effort};
  };
  ArenaScope scope(context);
  const IntermediateCurves curves = make_intermediate_curves(context, pair, widths.max_edge_count);
  Beam beam = make_seed_beam(context, pair, curves, widths.seeds, effort);
  beam.advance(curves.pair, get_seed_ranking_parameters(), scale_limits(widths.after_dp));
  map_beam_to_source(context, pair, curves, beam);
  beam.update_candidates([&](PoseCandidate& candidate) {
    refine_in_staircase(context, pair, {.max_pass_count = 3, .tolerance = 1e-3}, candidate);
  });
  if (pair.closed || widths.seeds.window_count > 0) add_best_rigid_fit(context, pair, effort, beam);
  beam.keep_best(pair, scale_limits(widths.after_staircase));
  // The DP's path is a few edges of the intermediate curves from the optimum.
  const int radius =
      3 * max(round_to_int(double(max(pair.u.count, pair.v.count)) / widths.max_edge_count), 1);
  AlternationParameters greedy{.solver = {.method = Method::exact},
                               .max_rounds = 1,
                               .band_radius = radius,
                               .tolerance = 1e-3,
                               .is_greedy = true};
  beam.advance(pair, greedy, scale_limits(widths.after_greedy_path));
  greedy.max_rounds = 2, greedy.tolerance = 1e-4;
  beam.advance(pair, greedy, scale_limits({3, 0.002}));
  refine_closed_finalists(context, pair, search, beam);
  beam.keep_best(pair, {.max_count = 1});
  copy_candidate(context, beam.candidates[0], pair.rotation_dim, best);
}

}  // namespace elasticurve::core
