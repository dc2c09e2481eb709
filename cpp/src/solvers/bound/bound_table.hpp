// The bound on the remaining gain, for the full grid. It is computed from the end and read from the
// start, so a large grid stores one checkpoint antidiagonal per strip and recomputes the rest.
#pragma once

#include "solvers/bound/bound_pass.hpp"

namespace elasticurve::core {

class BoundTable {
 public:
  template <class Context>
  EC_DEVICE BoundTable(Context& context, SrvView u, SrvView v, DiagonalRanges diagonals)
      : pass_(context, u, v, diagonals), diagonals_(diagonals) {
    const int count = diagonals.count;
    const bool stores_all_rows = count * pass_.get_row_size() * sizeof(float) <= kMaxFullTableBytes;
    strip_size_ = stores_all_rows ? count : int(std::sqrt(double(count))) + 1;
    strip_rows_ = allocate<float>(context, pass_.get_row_size() * strip_size_);
    checkpoint_rows_ = allocate<float>(context, pass_.get_row_size() * (count / strip_size_ + 2));
    pass_.clear_row(context, get_row_memory(count));
    // Strips are recomputed before they are read, so this pass alternates between two cached rows.
    active_row_count_ = stores_all_rows ? count : 2;
    for (int k = count - 1; k >= 0; --k) fill_row(context, k, diagonals.ranges[k]);
    active_row_count_ = strip_size_;
    upper_bound_ = pass_.get_upper_bound(get_row(0));
  }

  EC_DEVICE double get_rounding_margin() const { return pass_.get_rounding_margin(); }

  // A bound on the gain of every path.
  EC_DEVICE double get_upper_bound() const { return upper_bound_; }

  // The bounds on the exit edges of `cells` in antidiagonal k. Call with k = 0, 1, 2...
  template <class Context>
  EC_DEVICE BoundRow get_exit_bounds(Context& context, int k, IndexRange cells) {
    if (k % strip_size_ == 0 && strip_size_ < diagonals_.count) {
      for (int diagonal = min(k + strip_size_, diagonals_.count) - 1; diagonal > k; --diagonal) {
        fill_row(context, diagonal,
                 diagonals_.ranges[diagonal].intersect({cells.first, cells.last + diagonal - k}));
      }
    }
    return get_row(k + 1);
  }

 private:
  // Fits pairs of 170 points. Larger tables leave the cache, and recomputing is then no slower.
  static constexpr std::size_t kMaxFullTableBytes = 4 << 20;

  EC_DEVICE float* get_row_memory(int k) const {
    if (k == diagonals_.count)
      return checkpoint_rows_ + pass_.get_row_size() * (k / strip_size_ + 1);
    return k % strip_size_ == 0 ? checkpoint_rows_ + pass_.get_row_size() * (k / strip_size_)
                                : strip_rows_ + pass_.get_row_size() * (k % active_row_count_);
  }

  EC_DEVICE BoundRow get_row(int k) const { return pass_.get_row(get_row_memory(k), k); }

  template <class Context>
  EC_DEVICE void fill_row(Context& context, int k, IndexRange range) {
    pass_.fill_row(context, k, range, get_row(k + 1), get_row(k));
  }

  BoundPass pass_;
  DiagonalRanges diagonals_;
  int strip_size_, active_row_count_;
  float *strip_rows_, *checkpoint_rows_;
  double upper_bound_;
};

}  // namespace elasticurve::core
