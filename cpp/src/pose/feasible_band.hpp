// The cells that a path can cross if it reaches a given gain: those where the upper bounds on the
// gain so far and on the remaining gain add up to it.
#pragma once

#include "solvers/bound/bound_table.hpp"

namespace elasticurve::core {

// The smallest band that contains the given cells of each antidiagonal and their neighbours.
EC_DEVICE void write_band_rows(const IndexRange* cells, int n, int m, IndexRange* rows) {
  for (int i = 0; i < n; ++i) rows[i] = {m - 1, 0};
  for (int k = 0; k < n + m - 1; ++k) {
    const auto [first, last] = cells[k];
    rows[first].last = max(rows[first].last, min(k - first + 1, m - 1));
    rows[last].first = min(rows[last].first, max(k - last - 1, 0));
  }
  for (int i = 1; i < n; ++i) {
    rows[i].last = max(rows[i].last, rows[i - 1].last);
    rows[n - 1 - i].first = min(rows[n - 1 - i].first, rows[n - i].first);
  }
}

// Writes the band to `rows`, one per edge of u. Returns the full grid if no path reaches the gain.
template <class Context>
EC_NOINLINE SearchBand find_feasible_band(Context& context, SrvView u, SrvView v, double min_gain,
                                          IndexRange* rows) {
  const int n = u.count, m = v.count;
  ArenaScope scope(context);
  const DiagonalRanges diagonals = make_diagonal_ranges(context, {}, n, m);
  BoundTable remaining(context, u, v, diagonals);
  // The gain so far is the remaining gain of the reversed curves.
  const BoundPass pass(context, reverse_edge_order(context, u), reverse_edge_order(context, v),
                       diagonals);
  float* memory = allocate<float>(context, 2 * pass.get_row_size());
  const auto get_row = [&](int k) {
    return pass.get_row(memory + (k & 1) * pass.get_row_size(), diagonals.count - 1 - k);
  };
  pass.clear_row(context, memory);
  pass.clear_row(context, memory + pass.get_row_size());
  IndexRange* feasible_cells = allocate<IndexRange>(context, diagonals.count);
  min_gain -= remaining.get_rounding_margin() + pass.get_rounding_margin();
  const auto get_max_gain = [](BoundRow row, int i) {
    const CellBound<float> cell = row.get<float>(i);
    return double(cell.level) + cell.cap;
  };
  IndexRange cells{0, 0};
  for (int k = 0; k < diagonals.count; ++k, ++cells.last) {
    cells = cells.intersect(diagonals.ranges[k]);
    if (cells.size() <= 0) return {};
    const BoundRow so_far = get_row(k), next = remaining.get_exit_bounds(context, k, cells);
    pass.fill_row(context, diagonals.count - 1 - k, {n - 1 - cells.last, n - 1 - cells.first},
                  get_row(k - 1), so_far);
    const auto is_feasible = [&](int i) {
      return get_max_gain(so_far, n - 1 - i) +
                 max(get_max_gain(next, i), get_max_gain(next, i + 1)) >=
             min_gain;
    };
    while (cells.size() > 0 && !is_feasible(cells.first)) ++cells.first;
    if (cells.size() == 0) return {};
    while (!is_feasible(cells.last)) --cells.last;
    context.run_single([&] { feasible_cells[k] = cells; });
  }
  context.run_single([&] { write_band_rows(feasible_cells, n, m, rows); });
  return {rows};
}

}  // namespace elasticurve::core
