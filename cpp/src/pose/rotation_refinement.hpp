// Rotation updates that alternation does not find by itself. They act in the plane of the first two
// axes, which in a's canonical pose approximates the plane of a closed curve.
#pragma once

#include "pose/beam.hpp"
#include "pose/start_vertices.hpp"

namespace elasticurve::core {

// Alternates from the candidate's path, with `rotation` rotated by `angle`.
template <class Context>
EC_DEVICE void alternate_from_angle(Context& context, const SrvPair& pair,
                                    const AlternationParameters& parameters, const double* rotation,
                                    double angle, PoseCandidate& candidate) {
  const int dim = pair.rotation_dim;
  context.run_single([&] {
    for (int entry = 0; entry < dim * dim; ++entry) candidate.rotation[entry] = rotation[entry];
    rotate_rows(candidate.rotation, candidate.rotation + dim, dim, std::cos(angle),
                -std::sin(angle));
  });
  candidate.cost = kInfiniteCost;
  alternate_path_and_rotation(context, pair, parameters, candidate);
}

// Alternates from `origin` rotated by `angle`, updates `best`, and returns the resulting cost.
template <class Context>
EC_NOINLINE double try_angle(Context& context, const SrvPair& pair,
                             const AlternationParameters& parameters, const PoseCandidate& origin,
                             double angle, PoseCandidate& best) {
  ArenaScope scope(context);
  PoseCandidate candidate = allocate_candidate(context, pair);
  copy_candidate(context, origin, pair.rotation_dim, candidate);
  alternate_from_angle(context, pair, parameters, origin.rotation, angle, candidate);
  if (candidate.cost < best.cost) copy_candidate(context, candidate, pair.rotation_dim, best);
  return candidate.cost;
}

// Alternation stalls slightly above the minimum, which matters only if the cost is small.
EC_DEVICE bool is_near_match(const PoseCandidate& candidate) {
  constexpr double kMaxCost = 0.05;
  return candidate.cost <= kMaxCost && candidate.cost > kRoundingCost;
}

// In radians. The initial step covers the angle at which alternation stalls.
inline constexpr double kInitialAngleStep = 0.16, kMinAngleStep = 0.015;
// Rotating by x with a fixed path costs about x^2. Above this fraction of that curvature,
// alternation converges quickly by itself.
inline constexpr double kMaxRelativeCurvature = 0.25;
// Sufficient to halve the step to its minimum, and also to move by more than a radian.
inline constexpr int kMaxLineSearchIterations = 12;

// On near-circular curves, a shift of the start compensates for most of a rotation. The cost is
// then ill-conditioned and alternation converges slowly, so this runs a parabolic line search in
// the angle.
template <class Context>
EC_NOINLINE void line_search_rotation(Context& context, const SrvPair& pair,
                                      const SolverParameters& solver, PoseCandidate& best) {
  if (!is_near_match(best)) return;
  ArenaScope scope(context);
  PoseCandidate centre = allocate_candidate(context, pair);
  const auto evaluate_angle = [&](double angle) {
    // The band covers the shift of a circle's start, and the second round frees the start.
    const int radius = 2 + int(std::fabs(angle) / (2 * kPi) * max(pair.u.count, pair.v.count));
    return try_angle(context, pair,
                     {.solver = solver,
                      .max_rounds = 2,
                      .band_radius = radius,
                      .tolerance = 1e-4,
                      .is_greedy = true},
                     centre, angle, best);
  };
  // Polygons have local minima a few degrees apart, unless both have many edges.
  const int step_divisor = min(pair.u.count, pair.v.count) <= 512 ? 2 : 4;
  double step = kInitialAngleStep;
  for (int iteration = 0; iteration < kMaxLineSearchIterations && step >= kMinAngleStep;
       ++iteration) {
    copy_candidate(context, best, pair.rotation_dim, centre);
    const double left_cost = evaluate_angle(-step), right_cost = evaluate_angle(step);
    const double curvature = (left_cost + right_cost) / 2 - centre.cost;
    if (iteration == 0 && curvature > kMaxRelativeCurvature * square(step)) return;
    const double relative_offset =
        clamp((left_cost - right_cost) / max(4 * curvature, kRoundingCost), -2., 2.);
    if (std::fabs(relative_offset) * step > kMinAngleStep / 4)
      evaluate_angle(relative_offset * step);
    if (std::fabs(relative_offset) < 1) step /= step_divisor;
  }
}

// For near-circular polygons, cost has a local minimum in the rotation angle every 2 pi /
// edge_count. Scans all of them if edge_count <= kMaxFullScanEdgeCount * effort, since they then
// hide the overall slope; otherwise two on each side.
template <class Context>
EC_NOINLINE void scan_vertex_aligned_angles(Context& context, const SrvPair& pair,
                                            const SearchParameters& search, PoseCandidate& best) {
  constexpr int kMaxEdgeCount = 128, kMaxFullScanEdgeCount = 32, kLocalStepCount = 4;
  const int edge_count = max(pair.u.count, pair.v.count), dim = pair.rotation_dim;
  if (edge_count > kMaxEdgeCount || !is_near_match(best)) return;
  // The minima are unevenly spaced, so a step is half their mean spacing.
  const int step_count =
      edge_count <= kMaxFullScanEdgeCount * search.effort ? edge_count : kLocalStepCount;
  ArenaScope scope(context);
  PoseCandidate centre = allocate_candidate(context, pair),
                current = allocate_candidate(context, pair);
  copy_candidate(context, best, dim, centre);
  for (int sign = -1; sign <= 1; sign += 2) {
    copy_candidate(context, centre, dim, current);
    for (int step = 1; step <= step_count; ++step) {
      const double angle = sign * step * kPi / edge_count;
      alternate_from_angle(context, pair,
                           {.solver = search.solver,
                            .max_rounds = 2,
                            .band_radius = 3,
                            .tolerance = 1e-4,
                            .is_greedy = true},
                           centre.rotation, angle, current);
      if (current.cost < best.cost) copy_candidate(context, current, dim, best);
    }
  }
}

// Runs the searches that only closed curves need, on a sorted beam.
template <class Context>
EC_NOINLINE void refine_closed_finalists(Context& context, const SrvPair& pair,
                                         const SearchParameters& search, Beam<Context>& beam) {
  constexpr double kMaxCostRatio = 1.3;
  if (has_few_start_vertices(pair, search.effort)) {
    beam.update_candidates([&](PoseCandidate& candidate) {
      try_all_start_vertices(context, pair, search.solver, candidate);
    });
  }
  if (!pair.closed || pair.rotation_dim == 0) return;
  const double max_cost = kMaxCostRatio * beam.candidates[0].cost;
  beam.update_candidates([&](PoseCandidate& candidate) {
    if (candidate.cost <= max_cost) line_search_rotation(context, pair, search.solver, candidate);
  });
  beam.keep_best(pair, {.max_count = 1});
  beam.update_candidates([&](PoseCandidate& candidate) {
    scan_vertex_aligned_angles(context, pair, search, candidate);
  });
}

}  // namespace elasticurve::core
