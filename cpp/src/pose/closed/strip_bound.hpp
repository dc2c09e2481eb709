// Bounds the gain of all cycles at one angle, for a range of starts, in one pass.
//
// The strip is one period of a against b, extended by that range. A path may start and end anywhere
// in it, and gains potential(start) - potential(end - m) in addition. That term is 0 on a cycle, so
// the bound is valid for any potential.
#pragma once

#include "pose/closed/torus.hpp"
#include "solvers/bound/bound_pass.hpp"

namespace elasticurve::core {

struct Strip {
  double angle;
  int first_start, start_count;  // The edges of b on which a cycle may enter the first row.
  const double* potential;       // Nondecreasing from 0, at the start_count + 1 vertices.
  double min_gain;               // Cycles that gain less may be ignored.

  // Minus the potential at vertex j, plus an offset. It is nonnegative, as cells outside the band
  // are 0.
  EC_DEVICE double get_end_value(int j) const {
    return potential[start_count] - potential[max(j, 0)];
  }
};

// By the Cauchy-Schwarz inequality, a path through the arc lengths sin^2(x) and sin^2(y) from its
// start gains at most cos(x - y). Returns the cells in which that can reach strip.min_gain.
template <class Context>
EC_DEVICE SearchBand make_strip_band(Context& context, const Torus& torus, const Strip& strip) {
  const int n = torus.u.count, last_column = torus.v.count + strip.start_count - 1;
  const double cosine = clamp(strip.min_gain - 1e-9, 0., 1.), sine = std::sqrt(1 - square(cosine));
  const double* lengths = torus.v.arc_lengths + strip.first_start;
  IndexRange* rows = allocate<IndexRange>(context, n);
  context.run_single([&] {
    IndexRange range{0, 0};
    double x = 0, y = 1;
    for (int i = 0; i < n; ++i) {
      const double low = lengths[0] + square(max(x * cosine - y * sine, 0.));
      const double length = min(torus.u.arc_lengths[i + 1], 1.);
      x = std::sqrt(length), y = std::sqrt(1 - length);
      const double high = lengths[strip.start_count] + 1 - square(max(y * cosine - x * sine, 0.));
      while (range.first < range.last && lengths[range.first + 1] < low - 1e-7) ++range.first;
      while (range.last < last_column && lengths[range.last + 1] <= high + 1e-7) ++range.last;
      rows[i] = range;
    }
  });
  return {rows};
}

// It stores one checkpoint antidiagonal per block, and recomputes the parts of a block that are
// read.
class StripBound {
 public:
  // The antidiagonals of one block, for a sweep that reads them in order.
  struct Cache {
    float* rows;
    int block;
  };

  template <class Context>
  EC_NOINLINE StripBound(Context& context, const Torus& torus, const Strip& strip)
      : strip_(strip),
        n_(torus.u.count),
        m_(torus.v.count),
        u_(unroll_srv(context, torus.u, 0, n_, -strip.angle)),
        band_(make_strip_band(context, torus, strip)),
        diagonals_(make_diagonal_ranges(context, band_, n_, m_ + strip.start_count)),
        pass_(context, u_, {torus.v[strip.first_start], m_ + strip.start_count, torus.v.dim},
              diagonals_),
        block_size_(int(0.7 * std::sqrt(double(diagonals_.count))) + 1),
        checkpoints_(
            allocate<float>(context, pass_.get_row_size() * (diagonals_.count / block_size_ + 2))),
        start_bounds_(allocate<double>(context, strip.start_count)) {
    ArenaScope scope(context);
    float* rows = allocate<float>(context, 2 * pass_.get_row_size());
    CellBound<float>* starts = allocate<CellBound<float>>(context, strip.start_count);
    pass_.clear_row(context, get_row_memory(diagonals_.count, rows, 2));
    for (int k = diagonals_.count - 1; k >= 0; --k) {
      const BoundRow row = fill_row(context, k, diagonals_.ranges[k], rows, 2);
      cell_count_ += diagonals_.ranges[k].size();
      if (k < strip.start_count) context.run_single([&] { starts[k] = row.get<float>(0); });
    }
    context.for_each(strip.start_count, [&](int j) {
      const ExitBound<float> edge(starts[j].along_b, starts[j].cap, 0, 0);
      start_bounds_[j] = starts[j].level + strip.potential[j + 1] + get_level_offset() +
                         edge.get_support(float(strip.potential[j + 1] - strip.potential[j]));
    });
  }

  EC_DEVICE const Strip& get_strip() const { return strip_; }
  EC_DEVICE SrvView get_rotated_rows() const { return u_; }
  EC_DEVICE SearchBand get_band() const { return band_; }
  EC_DEVICE std::int64_t get_cell_count() const { return cell_count_; }

  // For the cycles that start on edge j of the range, and gain at least the strip's min_gain.
  EC_DEVICE double get_start_bound(int j) const { return start_bounds_[j]; }

  // Adding this to a cell's level gives a bound on the remaining gain minus the end's potential. It
  // includes the rounding of the weights, and of the potential and the level to single precision.
  EC_DEVICE double get_level_offset() const {
    return pass_.get_rounding_margin() + 1e-6 - strip_.get_end_value(0);
  }

  template <class Context>
  EC_DEVICE Cache allocate_cache(Context& context) const {
    return {allocate<float>(context, pass_.get_row_size() * block_size_), -1};
  }

  // The rows of antidiagonal k that are in the band, or none.
  EC_DEVICE IndexRange get_rows(int k) const {
    return k >= 0 && k < diagonals_.count ? diagonals_.ranges[k] : IndexRange{0, -1};
  }

  // Antidiagonal k, which is valid in `rows`. Between calls with one cache, k must increase by 1,
  // rows.first must not decrease, and rows.last must increase by at most 1.
  template <class Context>
  EC_DEVICE BoundRow get_row(Context& context, int k, IndexRange rows, Cache& cache) const {
    if (k % block_size_ != 0 && cache.block != k / block_size_) {
      cache.block = k / block_size_;
      for (int later = min((cache.block + 1) * block_size_, diagonals_.count) - 1; later >= k;
           --later) {
        fill_row(context, later,
                 diagonals_.ranges[later].intersect({rows.first, rows.last + later - k}),
                 cache.rows, block_size_);
      }
    }
    return pass_.get_row(get_row_memory(k, cache.rows, block_size_), k);
  }

 private:
  EC_DEVICE float* get_row_memory(int k, float* rows, int row_count) const {
    if (k == diagonals_.count) return checkpoints_ + pass_.get_row_size() * (k / block_size_ + 1);
    return k % block_size_ == 0 ? checkpoints_ + pass_.get_row_size() * (k / block_size_)
                                : rows + pass_.get_row_size() * (k % row_count);
  }

  template <class Context>
  EC_DEVICE BoundRow fill_row(Context& context, int k, IndexRange range, float* rows,
                              int row_count) const {
    const BoundRow next = pass_.get_row(get_row_memory(k + 1, rows, row_count), k + 1),
                   row = pass_.get_row(get_row_memory(k, rows, row_count), k);
    if (range.last == n_ - 1) {
      const int j = k + 1 - n_ - m_;
      context.run_single([&] {
        next.set(n_, make_linear_bound(strip_.get_end_value(j), strip_.get_end_value(j + 1)), true);
      });
    }
    pass_.fill_row(context, k, range, next, row);
    return row;
  }

  Strip strip_;
  int n_, m_;
  SrvView u_;
  SearchBand band_;
  DiagonalRanges diagonals_;
  BoundPass pass_;
  int block_size_;
  float* checkpoints_;
  double* start_bounds_;
  std::int64_t cell_count_ = 0;
};

}  // namespace elasticurve::core
