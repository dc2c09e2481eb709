// The DP's beam search over rotations and start vertices: many poses are evaluated on coarse copies
// of the curves, and each later stage refines fewer of them on a finer grid.
#pragma once

#include "pose/rotation_refinement.hpp"
#include "pose/seed_beam.hpp"

namespace elasticurve::core {

inline constexpr int kMaxDpIntermediateEdgeCount = 256;
inline constexpr int kFineNeighbourhood = 7;

// The finalists, with approximate paths, from the DP on copies with uniform edge lengths. The DP's
// own error exceeds the difference between nearly equal maxima, so the beam is narrow.
template <class Context>
EC_NOINLINE Beam<Context> select_candidates(Context& context, const SrvPair& pair, int effort) {
  const IntermediateCurves curves =
      make_intermediate_curves(context, pair, kMaxDpIntermediateEdgeCount);
  SeedCounts counts{.scan_count = 16};
  if (pair.rotation_dim > 0 && measure_fine_detail(context, pair) > kMaxSmoothDetail) {
    counts.rigid_count = pair.rotation_dim > 2 ? 6 : 1;
    counts.window_count = pair.rotation_dim > 2 ? 4 : 0;
  }
  Beam beam = make_seed_beam(context, pair, curves, counts, effort);
  const AlternationParameters fine_stage{
      .solver = {.method = Method::dp, .neighbourhood = kFineNeighbourhood},
      .max_rounds = 2,
      .band_radius = 6 + max(curves.u.srv.count, curves.v.srv.count) / 32,
      .tolerance = 1e-3};
  beam.advance(curves.pair, get_seed_ranking_parameters(),
               {.max_count = 10 * effort, .cost_margin = 0.08 * effort});
  beam.advance(curves.pair, get_seed_ranking_parameters(),
               {.max_count = 6 * effort, .cost_margin = 0.04 * effort});
  beam.advance(curves.pair, fine_stage, {.max_count = 3 * effort, .cost_margin = 0.03 * effort});
  map_beam_to_source(context, pair, curves, beam);
  return beam;
}

// Refines paths from the intermediate copies of long curves to full resolution.
template <class Context>
EC_DEVICE void refine_to_full_resolution(Beam<Context>& beam, const SrvPair& pair, int effort) {
  const int ratio = 1 + (max(pair.u.count, pair.v.count) - 1) / kMaxDpIntermediateEdgeCount;
  if (ratio == 1) return;
  beam.advance(pair,
               {.solver = {.method = Method::dp, .neighbourhood = kFineNeighbourhood},
                .max_rounds = 3,
                .band_radius = 4 * ratio,
                .tolerance = 1e-4},
               {.max_count = beam.count, .cost_margin = 0.015 * effort});
}

// `search` has Method::dp.
template <class Context>
EC_NOINLINE void search_poses(Context& context, const SrvPair& pair, const SearchParameters& search,
                              PoseCandidate& best) {
  const SolverParameters& solver = search.solver;
  const int effort = search.effort, radius = get_refinement_radius(pair);
  ArenaScope scope(context);
  Beam beam = select_candidates(context, pair, effort);
  refine_to_full_resolution(beam, pair, effort);
  if (pair.rotation_dim > 2) add_best_rigid_fit(context, pair, effort, beam);
  // The solver must not start from a cost that none of its own paths attains.
  beam.update_candidates([](PoseCandidate& candidate) { candidate.cost = kInfiniteCost; });
  const bool has_start_and_rotation = pair.closed && pair.rotation_dim > 0;
  // With both a free start and a free rotation, two finalists often share one basin.
  beam.advance(pair, {.solver = solver, .max_rounds = 2, .band_radius = radius, .tolerance = 1e-4},
               {.max_count = (2 + has_start_and_rotation) * effort, .cost_margin = 0.002 * effort});
  refine_closed_finalists(context, pair, search, beam);
  beam.advance(pair, {.solver = solver, .max_rounds = 3, .band_radius = radius, .tolerance = 1e-5},
               {.max_count = 1});
  copy_candidate(context, beam.candidates[0], pair.rotation_dim, best);
  finish_candidate(context, pair, solver, best);
}

}  // namespace elasticurve::core
