// Improves a candidate in linear time per pass, without a solver: by the optimal path within its
// staircase of cells, and the optimal rotation for that path.
#pragma once

#include "arithmetic/taut_string.hpp"
#include "pose/pose_candidate.hpp"

namespace elasticurve::core {

// The fraction of a period to the next start. By the golden ratio, starts never repeat.
inline constexpr double kStartAdvance = 0.382;

// Writes the moves of the staircase along `path`, whose segments may cross several cells.
EC_DEVICE void write_staircase_moves(Path path, int n, int m, std::uint8_t* moves) {
  for (int k = 0; k < n + m - 2; ++k) moves[k] = 0;
  for (int i = 1, k = 1, column = 0; i < n; ++i) {
    while (path.points[k].x < i) ++k;
    const Point from = path.points[k - 1], to = path.points[k];
    const double y = to.x == i ? to.y : from.y + (i - from.x) * (to.y - from.y) / (to.x - from.x);
    column = clamp(int(y), column, m - 1);
    moves[i - 1 + column] = 1;
  }
}

// Starts the closed staircase at another vertex that the path in `cells` touches, if there is one,
// so that the next pass can move the path away from the previous start.
EC_DEVICE StartVertices move_staircase_start(const TautCell* cells, int n, int m,
                                             std::uint8_t* moves, std::uint8_t* workspace) {
  const int period = n + m;
  int first = 0;
  for (int k = 2; k < period - 1; ++k) {
    const bool is_nearer =
        std::fabs(k - kStartAdvance * period) < std::fabs(first - kStartAdvance * period);
    if (cells[k - 2].ends_segment && (first == 0 || is_nearer)) first = k;
  }
  moves[period - 2] = 1, moves[period - 1] = 0;
  for (int k = 0; k < period; ++k)
    workspace[k] = moves[k + first - (k + first < period ? 0 : period)];
  for (int k = 0; k < period; ++k) moves[k] = workspace[k];
  return {cells[first].row % n, cells[first].column % m};
}

struct RefinementLimits {
  int max_pass_count;
  double tolerance;  // Stops after a pass with a smaller relative decrease in cost.
};

// Replaces the candidate by the local optimum from `moves`, which has capacity for n + m entries.
template <class Context>
EC_NOINLINE void optimize_from_staircase(Context& context, const SrvPair& pair, std::uint8_t* moves,
                                         RefinementLimits limits, PoseCandidate& candidate) {
  const int n = pair.u.count, m = pair.v.count, dim = pair.rotation_dim, cell_count = n + m - 1;
  ArenaScope scope(context);
  TautCell* cells = allocate<TautCell>(context, cell_count);
  double* covariance = allocate<double>(context, dim * dim);
  std::uint8_t* workspace = allocate<std::uint8_t>(context, n + m);
  const auto get_edge = [](SrvView srv, int edge) {
    return srv[edge - (edge < srv.count ? 0 : srv.count)];
  };
  double previous_gain = -1;
  for (int pass = 1;; ++pass) {
    ArenaScope pass_scope(context);
    const SrvView v = apply_pose(context, pair.v, 0, candidate.rotation, dim);
    const double gain = context.run_single([&] {
      const auto get_weight = [&](int i, int j) {
        return dot(get_edge(pair.u, i), get_edge(v, j), v.dim);
      };
      return solve_taut_string({candidate.start.i, candidate.start.j, moves, cell_count},
                               get_weight, cells)
          .gain;
    });
    context.check_cancellation(8 * cell_count);
    if (pass >= limits.max_pass_count ||
        gain - previous_gain <= max(limits.tolerance * (1 - gain), 1e-15))
      break;
    previous_gain = gain;
    if (pair.closed) {
      candidate.start =
          context.run_single([&] { return move_staircase_start(cells, n, m, moves, workspace); });
    }
    if (dim == 0) continue;
    context.run_single([&] {
      for (int entry = 0; entry < dim * dim; ++entry) covariance[entry] = 0;
      for (int k = 0; k < cell_count; ++k) {
        add_outer_product(cells[k].share, get_edge(pair.u, cells[k].row),
                          get_edge(pair.v, cells[k].column), dim, covariance);
      }
    });
    solve_procrustes(context, covariance, dim, candidate.rotation);
  }
  candidate.path.size =
      context.run_single([&] { return write_taut_path(cells, cell_count, candidate.path.points); });
  fit_rotation(context, pair, candidate);
}

// The cost never increases. A candidate with kInfiniteCost may have an approximate path.
template <class Context>
EC_NOINLINE void refine_in_staircase(Context& context, const SrvPair& pair, RefinementLimits limits,
                                     PoseCandidate& candidate) {
  const int n = pair.u.count, m = pair.v.count;
  ArenaScope scope(context);
  std::uint8_t* moves = allocate<std::uint8_t>(context, n + m);
  context.run_single([&] { write_staircase_moves(candidate.path, n, m, moves); });
  PoseCandidate next = allocate_candidate(context, pair);
  copy_pose(context, candidate, pair.rotation_dim, next);
  optimize_from_staircase(context, pair, moves, limits, next);
  if (next.cost < candidate.cost) copy_candidate(context, next, pair.rotation_dim, candidate);
}

// Replaces the candidate by the local optimum from the greedy path for its pose, at a fraction of
// the exact solver's cost. Returns an upper bound on the gain of that pose within `band`.
template <class Context>
EC_NOINLINE double fit_greedy_path(Context& context, const SrvPair& pair, SearchBand band,
                                   RefinementLimits limits, PoseCandidate& candidate) {
  ArenaScope scope(context);
  const SrvView u = apply_pose(context, pair.u, candidate.start.i),
                v = apply_candidate_pose(context, pair, candidate);
  std::uint8_t* moves = allocate<std::uint8_t>(context, u.count + v.count);
  const DiagonalRanges diagonals = make_diagonal_ranges(context, band, u.count, v.count);
  BoundTable bounds(context, u, v, diagonals);
  const TautCell* cells = find_greedy_path(context, u, v, diagonals, bounds).cells;
  context.for_each(diagonals.count, [&](int k) { moves[k] = cells[k].enters_next_row; });
  optimize_from_staircase(context, pair, moves, limits, candidate);
  return bounds.get_upper_bound();
}

}  // namespace elasticurve::core
