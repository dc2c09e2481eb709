// Solves a pair of functions by the DP over monotone runs, with the SIMD kernel.
#pragma once

#include "solvers/exact/run_traceback.hpp"

namespace elasticurve::core {

// The work grows as (n m)^2, and equals that of the pruned search at about this cell count.
inline constexpr double kMaxRunCellCount = 40 * 40;
// Very unequal pairs would need tables far larger than their grid.
inline constexpr int kMaxRunCount = 512;

EC_DEVICE bool has_alternating_signs(SrvView srv) {
  for (int edge = 1; edge < srv.count; ++edge) {
    if (!changes_sign(srv, edge)) return false;
  }
  return true;
}

EC_DEVICE bool are_monotone_runs(SrvView u, SrvView v) {
  return u.dim == 1 && has_alternating_signs(u) && has_alternating_signs(v);
}

// Whether u and v have so few runs that evaluating every block is fastest.
EC_DEVICE bool prefers_all_blocks(SrvView u, SrvView v) {
  return double(u.count) * v.count <= kMaxRunCellCount && max(u.count, v.count) <= kMaxRunCount;
}

// The square roots of the total heights of all ranges of runs, as [first * stride + last];
// -infinity if first > last.
struct RunTable : Runs {
  int stride;
  double* root_heights;

  template <class Context>
  EC_DEVICE RunTable(Context& context, SrvView srv, int first_edge)
      : Runs(srv, first_edge),
        stride(get_run_stride(count)),
        root_heights(allocate<double>(context, count * stride)) {
    context.for_each(count * stride, [&](int index) { root_heights[index] = -HUGE_VAL; });
    context.for_each(count, [&](int first) {
      double* row = root_heights + first * stride;
      accumulate_heights(first, [&](int last, double root_height) { row[last] = root_height; });
    });
  }
};

template <class Context>
EC_DEVICE void solve_monotone_runs(Context& context, SrvView u, SrvView v, Path& path) {
  ArenaScope scope(context);
  const RunTable tables_a[] = {{context, u, 0}, {context, u, 1}},
                 tables_b[] = {{context, v, 0}, {context, v, 1}};
  const int stride = tables_b[0].stride + 1;  // The kernel stores whole vectors, from index 0 or 1.
  const RunGrid grid(u, v, allocate<double>(context, (u.count + 1) * stride), stride);
  context.for_each(stride, [&](int run) { grid.get_entries(0)[run] = 0; });
  for (int i = 0; i < u.count; ++i) {
    const RunTable &a = tables_a[i % 2], &b = tables_b[grid.get_parity(i)];
    grid.get_entries(i + 1)[0] = 0;
    context.compute_run_row({grid.get_entries(i % 2), 2 * stride, a.root_heights + i / 2, a.stride,
                             i / 2 + 1, b.root_heights, b.stride, b.count, grid.get_exits(i)});
  }
  context.check_cancellation(u.count * v.count);
  path.size = write_run_path(grid, u, v, allocate<RunBlock>(context, u.count), path.points);
}

}  // namespace elasticurve::core
