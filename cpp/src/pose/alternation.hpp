// The local optimization of a candidate, by its path and its rotation in turn.
#pragma once

#include "pose/staircase_refinement.hpp"

namespace elasticurve::core {

// The largest unpenalized offset of x / n + y / m from its target.
inline constexpr double kMaxStartOffset = 0.6;

// Selects new start vertices close to the candidate's path and far from its ends, and writes the
// path relative to them to `guide`. The guide is approximate, since the path may miss the vertex.
EC_DEVICE StartVertices select_next_start(const PoseCandidate& candidate, int n, int m,
                                          Point* guide) {
  const Path path = candidate.path;
  int best = 0;
  double min_score = kInfiniteCost;
  for (int k = 0; k < path.size; ++k) {
    const Point point = path.points[k];
    const double target_offset = std::fabs(point.x / n + point.y / m - 2 * kStartAdvance);
    const double vertex_distance =
        std::fabs(point.x - round_to_int(point.x)) + std::fabs(point.y - round_to_int(point.y));
    // A vertex on the path is preferred to a near miss; among those, the nearest to the target.
    const double score =
        vertex_distance + (target_offset > kMaxStartOffset ? target_offset : 1e-6 * target_offset);
    if (score < min_score) min_score = score, best = k;
  }
  const Point middle = path.points[best];
  const int i = round_to_int(middle.x), j = round_to_int(middle.y);
  for (int k = 1; k + 1 < path.size; ++k) {
    const bool wraps = best + k >= path.size;
    const Point point = path.points[best + k - (wraps ? path.size - 1 : 0)];
    guide[k] = {clamp(point.x - i + wraps * n, 0., double(n)),
                clamp(point.y - j + wraps * m, 0., double(m))};
  }
  guide[0] = {0, 0};
  guide[path.size - 1] = {double(n), double(m)};
  return {(candidate.start.i + i) % n, (candidate.start.j + j) % m};
}

// Whether a Procrustes fit, which is cubic in the dimension, costs less than a path.
EC_DEVICE bool has_cheap_rotation_fit(const SrvPair& pair) { return pair.rotation_dim <= 12; }

inline constexpr int kFullGrid = -1;

// The typical distance from an approximate path to the optimum: an edge, or two with a free start.
EC_DEVICE int get_refinement_radius(const SrvPair& pair) { return 1 + pair.closed; }

struct AlternationParameters {
  SolverParameters solver;
  int max_rounds;
  int band_radius;         // Of the search band around the previous path, or kFullGrid.
  double tolerance = 0;    // Stops after a round with a smaller relative decrease in cost.
  bool is_greedy = false;  // Whether the greedy path replaces the exact solver's.
};

// Alternates between the optimal path and the optimal rotation, with new start vertices for closed
// curves in each round. The cost never increases. A candidate with kInfiniteCost may have an
// approximate path, or none.
template <class Context>
EC_NOINLINE void alternate_path_and_rotation(Context& context, const SrvPair& pair,
                                             const AlternationParameters& parameters,
                                             PoseCandidate& candidate) {
  const int n = pair.u.count, m = pair.v.count, dim = pair.rotation_dim;
  const bool is_exact = parameters.solver.method == Method::exact;
  const RefinementLimits limits{.max_pass_count = has_cheap_rotation_fit(pair) ? 12 : 2,
                                .tolerance = parameters.tolerance};
  ArenaScope scope(context);
  PoseCandidate next =
      allocate_candidate(context, dim, max(get_path_capacity(n, m), candidate.path.size));
  for (int round = 0; round < parameters.max_rounds && candidate.cost > kRoundingCost; ++round) {
    ArenaScope round_scope(context);
    copy_candidate(context, candidate, dim, next);
    const bool has_cost = candidate.cost < kInfiniteCost;
    SolverHint hint{.threshold = has_cost ? convert_cost_to_gain(candidate.cost) : 0,
                    .is_tight = has_cost};
    if (candidate.path.size > 0) {
      if (pair.closed)
        next.start = context.run_single(
            [&] { return select_next_start(candidate, n, m, next.path.points); });
      if (parameters.band_radius != kFullGrid)
        hint.band = make_band_around_path(context, next.path, n, m, parameters.band_radius);
    }
    if (is_exact && parameters.is_greedy) {
      fit_greedy_path(context, pair, hint.band, limits, next);
    } else {
      if (!fit_path(context, pair, parameters.solver, hint, next).found) return;
      if (dim > 0) fit_rotation(context, pair, next);
      if (is_exact) refine_in_staircase(context, pair, limits, next);
    }
    const bool has_converged = next.cost >= candidate.cost * (1 - parameters.tolerance);
    if (next.cost < candidate.cost) copy_candidate(context, next, dim, candidate);
    if (has_converged) return;
  }
}

// Alternates near the candidate's path until the cost stops decreasing.
template <class Context>
EC_DEVICE void converge_locally(Context& context, const SrvPair& pair,
                                const SolverParameters& solver, PoseCandidate& candidate) {
  constexpr int kMaxRoundCount = 50;
  constexpr double kTolerance = 1e-8;
  if (solver.method == Method::exact)
    return refine_in_staircase(context, pair, {kMaxRoundCount, kTolerance}, candidate);
  alternate_path_and_rotation(
      context, pair,
      {.solver = solver, .max_rounds = kMaxRoundCount, .band_radius = 1, .tolerance = kTolerance},
      candidate);
}

// Solves on the full grid, since a better path for the same pose may lie outside every band.
template <class Context>
EC_DEVICE void finish_candidate(Context& context, const SrvPair& pair,
                                const SolverParameters& solver, PoseCandidate& candidate) {
  alternate_path_and_rotation(
      context, pair,
      {.solver = solver, .max_rounds = 4, .band_radius = kFullGrid, .tolerance = 1e-4}, candidate);
  converge_locally(context, pair, solver, candidate);
}

}  // namespace elasticurve::core
