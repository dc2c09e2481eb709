// A lower bound on the optimal gain: a greedy path under the upper bound, optimized within its
// staircase.
#pragma once

#include "arithmetic/greedy_walk.hpp"
#include "solvers/staircase.hpp"

namespace elasticurve::core {

// The arguments of GreedyWalk::advance for the two cells after one.
struct NextCellBounds {
  CellBound<float> next_a, next_b;
  bool allows_a, allows_b;
};

// The cells of a path, one for each antidiagonal.
struct GreedyPath {
  const TautCell* cells;
  double gain;
};

// Calls get_next_bounds(i, j) for one cell of each antidiagonal but the last, in order. The result
// is allocated from `context`.
template <class Context, class GetNextBounds>
EC_FORCE_INLINE GreedyPath find_greedy_path(Context& context, SrvView u, SrvView v,
                                            GetNextBounds get_next_bounds) {
  const int cell_count = u.count + v.count - 1;
  const Staircase staircase{0, 0, allocate<std::uint8_t>(context, cell_count), cell_count};
  GreedyWalk walk;
  for (int k = 0, i = 0; k + 1 < cell_count; ++k) {
    const NextCellBounds bounds = get_next_bounds(i, k - i);
    const bool enters_next_row = walk.advance(float(dot(u[i], v[k - i], u.dim)), bounds.next_a,
                                              bounds.allows_a, bounds.next_b, bounds.allows_b);
    context.run_single([&] { staircase.moves[k] = enters_next_row; });
    i += enters_next_row;
  }
  TautCell* cells = allocate<TautCell>(context, cell_count);
  return {cells, context.run_single([&] { return optimize_staircase(staircase, u, v, cells); })};
}

}  // namespace elasticurve::core
