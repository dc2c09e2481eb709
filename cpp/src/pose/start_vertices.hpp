// The exhaustive search over the start vertices of small closed curves.
#pragma once

#include "pose/pose_candidate.hpp"

namespace elasticurve::core {

// Solves from every pair of start vertices, with the rotation of `best`. An optimal closed path
// always passes through a grid vertex.
template <class Context>
EC_DEVICE void try_all_start_vertices(Context& context, const SrvPair& pair,
                                      const SolverParameters& solver, PoseCandidate& best) {
  ArenaScope scope(context);
  PoseCandidate candidate = allocate_candidate(context, pair);
  copy_candidate(context, best, pair.rotation_dim, candidate);
  for (candidate.start.i = 0; candidate.start.i < pair.u.count; ++candidate.start.i) {
    for (candidate.start.j = 0; candidate.start.j < pair.v.count; ++candidate.start.j) {
      const bool has_cost = best.cost < kInfiniteCost;
      fit_path(context, pair, solver,
               {.threshold = has_cost ? convert_cost_to_gain(best.cost) : 0, .is_tight = has_cost},
               candidate);
      if (candidate.cost < best.cost) copy_candidate(context, candidate, pair.rotation_dim, best);
    }
  }
}

// Whether trying all start vertices costs at most a few searches. Functions solve much faster.
EC_DEVICE bool has_few_start_vertices(const SrvPair& pair, int effort) {
  constexpr double kMaxFunctionCellCount = 1024, kMaxCurveCellCount = 256;
  return pair.closed && double(pair.u.count) * pair.v.count <=
                            (pair.u.dim == 1 ? kMaxFunctionCellCount : kMaxCurveCellCount) * effort;
}

}  // namespace elasticurve::core
