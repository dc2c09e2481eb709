// A bound that ignores the order of the edges, and is tight for convex curves.
//
// If row_dual[i] * column_dual[j] is at least the squared weight of every cell, then by the
// Cauchy-Schwarz inequality no cycle gains more than sqrt(sum of row duals * sum of column duals).
#pragma once

#include "pose/closed/cycle.hpp"

namespace elasticurve::core {

// `cells` is the result of solve_cycle at `angle`, and provides the row duals. Any others would be
// valid too.
template <class Context>
EC_NOINLINE double compute_separable_bound(Context& context, const Torus& torus,
                                           const TautCell* cells, double angle) {
  ArenaScope scope(context);
  const int n = torus.u.count, dim = torus.u.dim, cell_count = torus.get_cycle_size() - 1;
  // A column's least dual is the squared support function of the points u / sqrt(row dual).
  const SrvView rotated = unroll_srv(context, torus.u, cells[0].row, n, -angle);
  double* points = allocate<double>(context, std::size_t(n) * dim);
  const double row_sum = context.reduce_sum(cell_count, [&](int k) {
    if (!is_first_in_row(cells, k)) return 0.;
    const int row = cells[k].row - cells[0].row;
    // The lower limit keeps an unmatched row from making the bound useless.
    const double dual =
        max(cells[k].get_row_dual(), 0.1 * dot(rotated[row], rotated[row], dim)) + 1e-100;
    for (int axis = 0; axis < dim; ++axis)
      points[row * dim + axis] = rotated[row][axis] / std::sqrt(dual);
    return dual;
  });
  // The bounding ball of consecutive points, around the middle one, excludes most of them at once.
  const int block_size = int(std::sqrt(n / 4.)) | 1,
            block_count = (n + block_size - 1) / block_size;
  const auto get_centre = [&](int block) {
    return points + min(block * block_size + block_size / 2, n - 1) * dim;
  };
  double* radii = allocate<double>(context, block_count);
  context.for_each(block_count, [&](int block) {
    double max_square = 0;
    for (int row = block * block_size; row < min((block + 1) * block_size, n); ++row) {
      double sum = 0;
      for (int axis = 0; axis < dim; ++axis)
        sum += square(points[row * dim + axis] - get_centre(block)[axis]);
      max_square = max(max_square, sum);
    }
    radii[block] = std::sqrt(max_square) * (1 + 1e-12);
  });
  const double column_sum = context.reduce_sum(cell_count, [&](int k) {
    if (!is_first_in_column(cells, k)) return 0.;
    const double* v = torus.v[cells[k].column];
    const double norm = std::sqrt(dot(v, v, dim));
    double support = max(dot(points + (cells[k].row - cells[0].row) * dim, v, dim), 0.);
    for (int block = 0; block < block_count; ++block) {
      if (dot(get_centre(block), v, dim) + radii[block] * norm <= support) continue;
      for (int row = block * block_size; row < min((block + 1) * block_size, n); ++row)
        support = max(support, dot(points + row * dim, v, dim));
    }
    return square(support);
  });
  context.check_cancellation(std::int64_t(torus.v.count) * block_count);
  // The margin is for rounding in the sums.
  return std::sqrt(row_sum * column_sum) + 1e-15 * std::sqrt(double(cell_count));
}

}  // namespace elasticurve::core
