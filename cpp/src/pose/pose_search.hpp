// Optimizes a free rotation, except for the exact method on closed planar curves: a beam search,
// the comparison with the input's own rotation, and the proofs for open curves.
#pragma once

#include "pose/beam_search.hpp"
#include "pose/closed/closed_alignment.hpp"
#include "pose/planar_rotation_proof.hpp"
#include "pose/rotation_search.hpp"
#include "pose/spatial_rotation_proof.hpp"

namespace elasticurve::core {

// The default of the planar proof, and the precision of the comparison with the input's rotation.
inline constexpr double kTightGap = 1e-6;

// The relative gap to prove over rotations, or kNoProof.
EC_DEVICE double get_rotation_gap(const SrvPair& pair, const SearchParameters& search) {
  if (pair.closed || pair.rotation_dim > 3) return kNoProof;
  if (search.tolerance != kAutoTolerance) return search.tolerance;
  return pair.rotation_dim == 2 ? kTightGap / search.effort / search.effort / search.effort
                                : kNoProof;
}

// Optimizes the start and the path of closed curves at the candidate's rotation. The exact method
// proves that none costs less than both the result and `incumbent_cost`.
template <class Context>
EC_NOINLINE void search_starts(Context& context, const SrvPair& pair,
                               const SearchParameters& search, double incumbent_cost,
                               PoseCandidate& candidate) {
  ArenaScope scope(context);
  const SrvPair fixed_pair{
      pair.u, apply_pose(context, pair.v, 0, candidate.rotation, pair.rotation_dim), 0, true};
  if (has_few_start_vertices(pair, search.effort)) {
    try_all_start_vertices(context, fixed_pair, search.solver, candidate);
  } else if (search.solver.method == Method::dp) {
    search_poses(context, fixed_pair, search, candidate);
  } else {
    align_closed_curves(context, fixed_pair, search.solver,
                        {.gap = kTightGap,
                         .cost_offset = 0,
                         .incumbent_cost = incumbent_cost,
                         .max_rotated_gain = 1,
                         .effort = search.effort},
                        candidate);
  }
}

// Ensures that `best` costs at most the optimum at `rotation`, and searches from there too.
template <class Context>
EC_NOINLINE void try_input_rotation(Context& context, const SrvPair& pair,
                                    const SearchParameters& search, double* rotation,
                                    PoseCandidate& best) {
  // A smaller improvement is discarded, so that the result seldom depends on the input's pose.
  constexpr double kMinRelativeImprovement = 0.02;
  const int dim = pair.rotation_dim;
  const bool is_exact = search.solver.method == Method::exact;
  const PoseCandidate input_pose{{0, 0}, rotation, {}, kInfiniteCost};
  ArenaScope scope(context);
  PoseCandidate candidate = allocate_candidate(context, pair);
  copy_pose(context, input_pose, dim, candidate);
  const auto accept_candidate = [&] {
    finish_candidate(context, pair, search.solver, candidate);
    copy_candidate(context, candidate, dim, best);
  };
  if (pair.closed) {
    search_starts(context, pair, search, best.cost, candidate);
  } else {
    if (is_exact) {
      const double upper_bound = fit_greedy_path(
          context, pair, {},
          {.max_pass_count = has_cheap_rotation_fit(pair) ? 6 : 2, .tolerance = 1e-3}, candidate);
      if (candidate.cost < best.cost * (1 - kMinRelativeImprovement)) accept_candidate();
      if (upper_bound < convert_cost_to_gain(best.cost)) return;
      copy_pose(context, input_pose, dim, candidate);
    }
    const SolverHint hint{.threshold = convert_cost_to_gain(best.cost), .is_tight = true};
    if (!fit_path(context, pair, search.solver, hint, candidate).found) return;
  }
  const double max_cost =
      candidate.cost < best.cost ? best.cost : best.cost * (1 - kMinRelativeImprovement);
  alternate_path_and_rotation(context, pair,
                              {.solver = search.solver,
                               .max_rounds = 3,
                               .band_radius = get_refinement_radius(pair),
                               .tolerance = 1e-4,
                               .is_greedy = true},
                              candidate);
  if (candidate.cost < max_cost) accept_candidate();
}

// Optimizes the pose of a pair with a free rotation. At `input_rotation`, v has the orientation
// relative to u that the input curves have. Returns a bound: no pose costs less than all of it,
// `best` and `incumbent_cost`.
template <class Context>
EC_NOINLINE double optimize_rotation(Context& context, const SrvPair& pair,
                                     const SearchParameters& search, double* input_rotation,
                                     double incumbent_cost, PoseCandidate& best) {
  const double max_gap = get_rotation_gap(pair, search);
  const bool is_planar = pair.rotation_dim == 2;
  if (is_planar && max_gap <= kTightGap) {
    search_rotations(context, pair, {search.solver, 1}, get_estimate_widths(), best);
    // The DP must not start from a cost that none of its own paths attains.
    if (search.solver.method == Method::dp) fit_path(context, pair, search.solver, {}, best);
  } else {
    if (search.solver.method == Method::dp) {
      search_poses(context, pair, search, best);
    } else {
      search_rotations(context, pair, search, select_search_widths(context, pair), best);
      finish_candidate(context, pair, search.solver, best);
    }
    // For the DP on outlines, this would double the time, and the scan of the angles is dense.
    if (!(pair.closed && is_planar))
      try_input_rotation(context, pair, search, input_rotation, best);
  }
  if (max_gap == kNoProof) return 0;
  ArenaScope scope(context);
  RotationProber prober(context, pair, search.solver, incumbent_cost, best);
  return is_planar ? PlanarRotationProof(context, prober, search.effort).run(max_gap)
                   : prove_spatial_rotation(context, prober, max_gap,
                                            get_max_spatial_probe_count(pair, search.effort));
}

}  // namespace elasticurve::core
