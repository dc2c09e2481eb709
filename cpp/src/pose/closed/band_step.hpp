// Replaces a cycle by the greedy path under the bound in a band around it. Rough curves have many
// local optima a few cells apart, which the taut string's flips do not cross.
#pragma once

#include "arithmetic/bound_row.hpp"
#include "arithmetic/greedy_walk.hpp"
#include "pose/closed/cycle.hpp"

namespace elasticurve::core {

// The band has `width` cells on each antidiagonal. It covers more than a period and has free ends,
// so that the new cycle does not depend on the cut.
template <class Context>
EC_NOINLINE void walk_band(Context& context, const Torus& torus, int width, Cycle* cycle) {
  ArenaScope scope(context);
  const int n = torus.u.count, m = torus.v.count, size = n + m;
  const int overlap = clamp(size / 5, 40, 200), count = size + 2 * overlap;
  // Antidiagonal k has the rows from first_rows[k] on; row i is in column k + width - 1 - i.
  int* first_rows = allocate<int>(context, count + 1);
  context.run_single([&] {
    first_rows[0] = 0;
    for (int k = 0, move = wrap_index(-overlap, size); k < count;
         ++k, move = move + 1 < size ? move + 1 : 0)
      first_rows[k + 1] = first_rows[k] + cycle->moves[move];
  });
  const int row_origin = cycle->row - first_rows[overlap] - width / 2,
            column_origin = cycle->column - (overlap - first_rows[overlap]) - (width / 2 - 1);
  const SrvView u = unroll_srv(context, torus.u, row_origin, first_rows[count] + width,
                               -cycle->angle),
                v = unroll_srv(context, torus.v, column_origin, count - first_rows[count] + width);
  const FloatSrvView float_u = convert_to_float(context, u),
                     float_v = convert_to_float(context, v, true);
  // The kernel also writes the cell before the band, and a vector after it.
  const int stride = width + kMaxLanes + 1, row_size = BoundRow::kFieldCount * stride;
  float* table = allocate<float>(context, std::size_t(count + 1) * row_size);
  const auto get_row = [&](int k) {
    return BoundRow{table + std::size_t(k) * row_size + 1 - first_rows[k], stride};
  };
  context.for_each(row_size, [&](int k) { table[std::size_t(count) * row_size + k] = 0; });
  for (int k = count - 1; k >= 0; --k) {
    context.compute_bound_diagonal({float_u, float_v, u.dim, v.count - width - k, first_rows[k],
                                    first_rows[k] + width - 1, get_row(k + 1), get_row(k)});
  }
  context.check_cancellation(std::int64_t(count) * width);

  int* columns = allocate<int>(context, max(u.count, n) + 1);
  std::uint8_t* buffer = allocate<std::uint8_t>(context, size);
  context.run_single([&] {
    const auto get_start_bound = [&](int i) {
      const CellBound<float> cell = get_row(0).template get<float>(i);
      return cell.level + cell.cap;
    };
    int first_row = width / 2;
    for (int i = 0; i < width; ++i)
      first_row = get_start_bound(i) > get_start_bound(first_row) ? i : first_row;
    GreedyWalk walk;
    int i = first_row;
    columns[0] = column_origin + width - 1 - i;
    for (int k = 0; k + 1 < count; ++k) {
      const int j = k + width - 1 - i, offset = i - first_rows[k + 1];
      const BoundRow next = get_row(k + 1);
      columns[i + 1 - first_row] = column_origin + j;
      i += walk.advance(float(dot(u[i], v[j], u.dim)), next.get<float>(i + 1), offset + 1 < width,
                        next.get<float>(i), offset >= 0);
    }
    int line_count = i + 1 - first_row;
    for (; line_count <= n; ++line_count)
      columns[line_count] = max(columns[line_count - 1], columns[0] + m);
    close_cycle(torus, columns, line_count, row_origin + first_row, buffer, *cycle);
  });
}

}  // namespace elasticurve::core
