// A candidate pose with its path, and the optimum of each for the other.
#pragma once

#include "base/procrustes.hpp"
#include "solvers/optimal_path.hpp"

namespace elasticurve::core {

// Two curves to align, and the degrees of freedom of their pose.
struct SrvPair {
  SrvView u, v;
  int rotation_dim;  // The leading coordinates that a rotation acts on; 0 for no rotation.
  bool closed;
};

// The vertices of two closed curves at which a path starts.
struct StartVertices {
  int i, j;
};

struct SearchParameters {
  SolverParameters solver;
  int effort;  // Multiplies the widths of the searches whose optimum is not proven.
  double tolerance = kAutoTolerance;  // As in Options. Each search has its own default.
};

inline constexpr double kInfiniteCost = 1e9;
// A distance of 1e-11 between unit-norm SRVs, which is rounding error. Searches stop there.
inline constexpr double kRoundingCost = 1e-22;

struct PoseCandidate {
  StartVertices start;
  double* rotation;
  Path path;  // Relative to `start`.
  double cost;
};

template <class Context>
EC_DEVICE PoseCandidate allocate_candidate(Context& context, int rotation_dim, int capacity) {
  double* rotation = allocate<double>(context, rotation_dim * rotation_dim);
  if (rotation_dim > 0) context.run_single([&] { set_identity(rotation, rotation_dim); });
  return {{0, 0}, rotation, {allocate<Point>(context, capacity), 0}, kInfiniteCost};
}

template <class Context>
EC_DEVICE PoseCandidate allocate_candidate(Context& context, const SrvPair& pair) {
  return allocate_candidate(context, pair.rotation_dim,
                            get_path_capacity(pair.u.count, pair.v.count));
}

// Leaves `to` without a path.
template <class Context>
EC_DEVICE void copy_pose(Context& context, const PoseCandidate& from, int rotation_dim,
                         PoseCandidate& to) {
  context.for_each(rotation_dim * rotation_dim,
                   [&](int entry) { to.rotation[entry] = from.rotation[entry]; });
  to = {from.start, to.rotation, {to.path.points, 0}, kInfiniteCost};
}

template <class Context>
EC_DEVICE void copy_candidate(Context& context, const PoseCandidate& from, int rotation_dim,
                              PoseCandidate& to) {
  copy_pose(context, from, rotation_dim, to);
  context.for_each(from.path.size, [&](int k) { to.path.points[k] = from.path.points[k]; });
  to = {from.start, to.rotation, {to.path.points, from.path.size}, from.cost};
}

// `srv` cyclically shifted to start at edge `first`, with `rotation` applied to its first
// `rotation_dim` coordinates.
template <class Context>
EC_DEVICE SrvView apply_pose(Context& context, SrvView srv, int first,
                             const double* rotation = nullptr, int rotation_dim = 0) {
  if (first == 0 && rotation_dim == 0) return srv;
  double* data = allocate<double>(context, std::size_t(srv.count) * srv.dim);
  context.for_each(srv.count, [&](int edge) {
    const double* from = srv[edge + first - (edge + first < srv.count ? 0 : srv.count)];
    double* to = data + std::size_t(edge) * srv.dim;
    multiply_vector(rotation, from, rotation_dim, to);
    for (int k = rotation_dim; k < srv.dim; ++k) to[k] = from[k];
  });
  context.check_cancellation(std::int64_t(srv.count) * (1 + rotation_dim * rotation_dim / 4));
  return {data, srv.count, srv.dim};
}

template <class Context>
EC_DEVICE SrvView apply_candidate_pose(Context& context, const SrvPair& pair,
                                       const PoseCandidate& candidate) {
  return apply_pose(context, pair.v, candidate.start.j, candidate.rotation, pair.rotation_dim);
}

// Sets the candidate's rotation to the optimum for its path, and updates its cost.
template <class Context>
EC_NOINLINE void fit_rotation(Context& context, const SrvPair& pair, PoseCandidate& candidate) {
  ArenaScope scope(context);
  const SrvView u = apply_pose(context, pair.u, candidate.start.i);
  if (const int dim = pair.rotation_dim) {
    const SrvView v = apply_pose(context, pair.v, candidate.start.j);
    double* covariance = allocate<double>(context, dim * dim);
    context.run_single([&] {
      for (int entry = 0; entry < dim * dim; ++entry) covariance[entry] = 0;
      for (int index = 0; index + 1 < candidate.path.size; ++index) {
        const PathSegment segment = get_segment(candidate.path, index, u, v);
        add_outer_product(std::sqrt(segment.dx * segment.dy), segment.u, segment.v, dim,
                          covariance);
      }
    });
    solve_procrustes(context, covariance, dim, candidate.rotation);
  }
  const SrvView v = apply_candidate_pose(context, pair, candidate);
  candidate.cost = compute_path_cost(context, candidate.path, u, v);
}

// Sets the candidate's path to the optimum for its pose, and updates its cost.
template <class Context>
EC_NOINLINE SolverResult fit_path(Context& context, const SrvPair& pair,
                                  const SolverParameters& solver, SolverHint hint,
                                  PoseCandidate& candidate) {
  ArenaScope scope(context);
  const SrvView u = apply_pose(context, pair.u, candidate.start.i),
                v = apply_candidate_pose(context, pair, candidate);
  const SolverResult result = solve_optimal_path(context, solver, u, v, hint, candidate.path);
  candidate.cost = result.found ? compute_path_cost(context, candidate.path, u, v) : kInfiniteCost;
  return result;
}

}  // namespace elasticurve::core
