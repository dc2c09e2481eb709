// The bound on the remaining score of a grid with free ends. It stores one checkpoint antidiagonal
// per block, and recomputes the parts of a block that a sweep reads.
#pragma once

#include "runtime/cpu_context.hpp"
#include "solvers/bound/bound_pass.hpp"
#include "solvers/partial/free_end_grid.hpp"

namespace elasticurve::core {

class FreeEndBound {
 public:
  // It allocates from `context`.
  FreeEndBound(cpu::CpuContext& context, const FreeEndGrid& grid)
      : context_(context),
        grid_(grid),
        diagonals_(make_diagonal_ranges(context, {}, grid.u.count, grid.v.count)),
        pass_(context, grid.u, grid.v, diagonals_),
        block_size_(int(std::sqrt(double(diagonals_.count))) + 1),
        block_rows_(allocate<float>(context, pass_.get_row_size() * block_size_)),
        checkpoints_(
            allocate<float>(context, pass_.get_row_size() * (diagonals_.count / block_size_ + 2))),
        start_bounds_(allocate<double>(context, grid.get_start_edge_count())) {
    pass_.clear_row(context, get_row_memory(diagonals_.count, 2));
    for (int k = diagonals_.count - 1; k >= 0; --k) {
      const BoundRow row = fill_row(k, diagonals_.ranges[k], 2);
      if (k >= grid.get_start_edge_count()) continue;
      const CellBound<float> cell = row.get<float>(0);
      const double slope = grid.get_start_slope(k);
      start_bounds_[k] = cell.level + get_level_offset() + grid.potential[k] + slope +
                         ExitBound<float>(cell.along_b, cell.cap, 0, 0).get_support(float(slope));
      upper_bound_ = max(upper_bound_, start_bounds_[k]);
    }
  }

  // On the score of every path, and of those that start on edge j.
  double get_upper_bound() const { return upper_bound_; }
  double get_start_bound(int j) const { return start_bounds_[j]; }

  // Adding this to a cell's level gives a bound on the remaining gain minus the end's potential. It
  // includes the rounding of the weights, for a v of squared norm up to 2, and of the potential.
  double get_level_offset() const {
    return 2 * pass_.get_rounding_margin() - (1 - 4e-7) * grid_.potential[grid_.v.count];
  }

  // The bound on edge j of the last grid line. It is not negative, as cells outside the grid are 0.
  CellBound<float> get_end_bound(int j) const {
    const double offset = grid_.potential[grid_.v.count];
    return make_linear_bound(offset - grid_.get_end_potential(j),
                             offset - grid_.get_end_potential(j + 1));
  }

  int get_diagonal_count() const { return diagonals_.count; }
  IndexRange get_rows(int k) const { return diagonals_.ranges[k]; }

  // Call it before each sweep, with the sweep's threshold on the score.
  void reset_cache(double threshold) { cached_block_ = -1, threshold_ = threshold; }

  // Antidiagonal k, which is valid in `rows`. Between calls, k must increase, and `rows` must be
  // reachable from the previous ones or from a start whose bound reaches the threshold.
  BoundRow get_row(int k, IndexRange rows) {
    if (k % block_size_ != 0 && cached_block_ != k / block_size_) {
      cached_block_ = k / block_size_;
      const int end = min((cached_block_ + 1) * block_size_, diagonals_.count);
      for (int j = k; j < min(end, grid_.get_start_edge_count()); ++j) {
        if (start_bounds_[j] >= threshold_) rows.first = 0;
      }
      for (int later = end - 1; later >= k; --later) {
        fill_row(later, diagonals_.ranges[later].intersect({rows.first, rows.last + later - k}),
                 block_size_);
      }
    }
    return pass_.get_row(get_row_memory(k, block_size_), k);
  }

 private:
  float* get_row_memory(int k, int row_count) const {
    if (k == diagonals_.count) return checkpoints_ + pass_.get_row_size() * (k / block_size_ + 1);
    return k % block_size_ == 0 ? checkpoints_ + pass_.get_row_size() * (k / block_size_)
                                : block_rows_ + pass_.get_row_size() * (k % row_count);
  }

  BoundRow fill_row(int k, IndexRange range, int row_count) {
    const BoundRow next = pass_.get_row(get_row_memory(k + 1, row_count), k + 1),
                   row = pass_.get_row(get_row_memory(k, row_count), k);
    const int n = grid_.u.count;
    if (range.last == n - 1) next.set(n, get_end_bound(k + 1 - n), true);
    pass_.fill_row(context_, k, range, next, row);
    return row;
  }

  cpu::CpuContext& context_;
  FreeEndGrid grid_;
  DiagonalRanges diagonals_;
  BoundPass pass_;
  int block_size_, cached_block_ = -1;
  float *block_rows_, *checkpoints_;
  double* start_bounds_;
  double upper_bound_ = -HUGE_VAL, threshold_ = 0;
};

}  // namespace elasticurve::core
