// The optimal path between two SRVs at a fixed pose, by the exact solver or the DP.
#pragma once

#include "solvers/dp/subdivision.hpp"
#include "solvers/exact/monotone_runs.hpp"
#include "solvers/exact/pruned_runs.hpp"
#include "solvers/exact/row_sweep.hpp"
#include "solvers/exact/threshold_search.hpp"

namespace elasticurve::core {

struct SolverParameters {
  Method method;
  int neighbourhood = 0;
  double band = 1;
  bool prune = true;
  bool subdivide = false;  // Whether the DP corrects for uneven sampling.
};

// What the caller knows before a solve.
struct SolverHint {
  SearchBand band = {};   // The cells to search. Axis-parallel moves on its border may be missed.
  double threshold = 0;   // The minimum gain of a useful path.
  bool is_tight = false;  // `threshold` is near or above the optimum, so no higher one is tried.
};

struct SolverResult {
  bool found;  // If false, the path is unspecified.
  // The optimal gain is at most this, or else it is the found path's. If not found, it is at most
  // the threshold.
  double upper_bound;
};

// On smaller grids, the bound's fixed cost per antidiagonal exceeds what pruning saves.
inline constexpr int kMinCellCountToPrune = 64;

template <class Context>
EC_NOINLINE SolverResult solve_exact(Context& context, SrvView u, SrvView v, SolverHint hint,
                                     bool prune, Path& path) {
  ArenaScope scope(context);
  const DiagonalRanges diagonals = make_diagonal_ranges(context, hint.band, u.count, v.count);
  if (!prune || double(u.count) * v.count < kMinCellCountToPrune) {
    const PropagationResult result = propagate_single_pass<Context, BoundTable>(
        context, u, v, diagonals, nullptr, 0, kNoWindowLimit, path);
    return {result.status == PropagationResult::kFound, 0};
  }
  BoundTable bounds(context, u, v, diagonals);
  if (bounds.get_upper_bound() < hint.threshold) return {false, bounds.get_upper_bound()};
  return {
      propagate_with_pruning(context, u, v, diagonals, bounds, hint.threshold, hint.is_tight, path),
      hint.threshold};
}

#if !defined(__CUDACC__)
// Instantiated once, in optimal_path.cpp, to shorten the build.
extern template SolverResult solve_exact(cpu::CpuContext&, SrvView, SrvView, SolverHint, bool,
                                         Path&);
#endif

// Finds the optimum if it reaches hint.threshold; otherwise a worse path, or none. The DP always
// finds a path.
template <class Context>
EC_DEVICE SolverResult solve_optimal_path(Context& context, const SolverParameters& solver,
                                          SrvView u, SrvView v, SolverHint hint, Path& path) {
  ArenaScope scope(context);
  if (solver.method == Method::dp) {
    if (solver.band < 1) hint.band = make_diagonal_band(context, u.count, v.count, solver.band);
    if (!solver.subdivide) {
      solve_dp(context, u, v, hint.band, solver.neighbourhood, path);
      return {true, 0};
    }
    if (try_solve_subdivided_dp(context, u, v, hint.band, solver.neighbourhood, path))
      return {true, 0};
    // The exact solver is faster than the DP on that grid.
    hint = {.band = hint.band};
  }
  // The other solvers are serial, so a warp propagates windows for every pair.
  if constexpr (std::is_same_v<Context, cpu::CpuContext>) {
    // The run solvers search the full grid.
    if (solver.prune && solver.band == 1 && are_monotone_runs(u, v)) {
      if (prefers_all_blocks(u, v)) {
        solve_monotone_runs(context, u, v, path);
        return {true, 0};
      }
      if (try_solve_pruned_runs(context, u, v, path)) return {true, 0};
    }
    if (solver.prune && prefers_row_sweep(u, v, hint.band)) {
      const double upper_bound = solve_by_rows(context, u, v, hint.band, hint.threshold, path);
      return {upper_bound >= hint.threshold, upper_bound};
    }
  }
  return solve_exact(context, u, v, hint, solver.prune, path);
}

}  // namespace elasticurve::core
