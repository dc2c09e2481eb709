// Method::resnet with any pose, in time linear in the point count: the pose comes from copies of
// bounded size, and the network trains on the full curves.
#pragma once

#include "pose/beam_search.hpp"
#include "pose/unwarped_pose.hpp"
#include "solvers/resnet/training.hpp"

namespace elasticurve::core {

// Limits the quadratic cost of trying every unwarped start of closed curves.
inline constexpr double kMaxUnwarpedEdgeCount = 4096;

constexpr int get_resnet_path_capacity(int n, int m, const Training& training) {
  return get_path_capacity(n, m) + get_knot_capacity(std::min(n, m), std::max(n, m), training);
}

// The times of one period from vertex `first`.
template <class Context>
EC_DEVICE const double* make_shifted_times(Context& context, VertexTimes vertex_times, int first) {
  double* times = allocate<double>(context, vertex_times.edge_count + 1);
  context.for_each(vertex_times.edge_count + 1, [&](int k) {
    times[k] = k < vertex_times.edge_count
                   ? min(vertex_times.get_time(first + k) - vertex_times.get_time(first), 1.)
                   : 1;
  });
  return times;
}

// Sets the candidate's path to the network's for its pose, then fits the rotation to that path.
template <class Context>
EC_NOINLINE void fit_network(Context& context, const SrvPair& pair, VertexTimes a, VertexTimes b,
                             const Training& training, PoseCandidate& candidate,
                             CostHistory& history) {
  ArenaScope scope(context);
  const SrvView u = apply_pose(context, pair.u, candidate.start.i),
                v = apply_candidate_pose(context, pair, candidate);
  const double *times_a = make_shifted_times(context, a, candidate.start.i),
               *times_b = make_shifted_times(context, b, candidate.start.j);
  const Knots knots = make_knots(context, u, v, times_a, times_b, training);
  double* warp = allocate<double>(context, knots.interval_count + 1);
  dispatch_network<double>(training, [&]<class Network>(Network*) {
    train_network<Network>(context, knots, u, v, training, warp, history);
  });
  candidate.path.size = context.run_single(
      [&] { return write_warp_path(knots, v.count, warp, candidate.path.points); });
  fit_rotation(context, pair, candidate);
}

// The cost is at most that of the identity warp. `history` is that of the best network trained.
template <class Context>
EC_NOINLINE void align_by_network(Context& context, const SrvPair& pair, VertexTimes a,
                                  VertexTimes b, const Training& training, int effort,
                                  PoseCandidate& best, CostHistory& history) {
  const int n = pair.u.count, m = pair.v.count, dim = pair.rotation_dim;
  align_unwarped(context, {pair.u, pair.v, dim, pair.closed && n + m <= kMaxUnwarpedEdgeCount}, a,
                 b, best);
  ArenaScope scope(context);
  PoseCandidate candidate =
      allocate_candidate(context, dim, get_resnet_path_capacity(n, m, training));
  CostHistory latest{allocate<double>(context, training.steps + 1), 0, false};
  double min_cost = kInfiniteCost;
  const auto try_pose = [&](const PoseCandidate& pose) {
    copy_candidate(context, {pose.start, pose.rotation, {}, kInfiniteCost}, dim, candidate);
    fit_network(context, pair, a, b, training, candidate, latest);
    if (candidate.cost < best.cost) copy_candidate(context, candidate, dim, best);
    if (candidate.cost < min_cost) copy_history(context, latest, history);
    min_cost = min(min_cost, candidate.cost);
  };
  if (!pair.closed && dim == 0) return try_pose(best);
  const Beam beam = select_candidates(context, pair, effort);
  for (int k = 0; k < min(beam.count, effort); ++k) try_pose(beam.candidates[k]);
}

}  // namespace elasticurve::core
