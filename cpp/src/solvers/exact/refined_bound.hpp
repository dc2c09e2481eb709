// A much tighter bound, for pairs with many windows per edge. A forward pass that periodically
// merges its windows bounds the gain so far, which is the remaining gain of a backward pass.
#pragma once

#include "arithmetic/window_merging.hpp"
#include "solvers/exact/wavefront.hpp"

namespace elasticurve::core {

// Its results are indexed on the grid of both curves reversed.
class RefinedBound {
 public:
  // The bound is valid along every path that gains at least `threshold`.
  template <class Context>
  EC_DEVICE RefinedBound(Context& context, SrvView u, SrvView v, DiagonalRanges diagonals,
                         BoundTable& coarse, double threshold)
      : diagonal_count_(diagonals.count),
        last_edge_(u.count - 1),
        ranges_(allocate<IndexRange>(context, diagonal_count_)),
        rows_(allocate<BoundRow>(context, diagonal_count_ + 1)) {
    const double max_above =
        kMergeErrorScale * (coarse.get_upper_bound() - threshold) / square<double>(diagonal_count_);
    max_error_ = {kDownwardErrorRatio * max_above, max_above};
    context.for_each(diagonal_count_ + 1, [&](int k) { rows_[k] = {}; });
    // Lower `threshold` by the total merge error, so that merging neither restores a pruned window
    // nor prunes a feasible path.
    threshold -= coarse.get_rounding_margin() +
                 diagonal_count_ / kMergeInterval * (max_error_.below + max_error_.above);
    Wavefront wavefront(context, u, v, diagonals);
    for (int last_stored = 0; wavefront.can_advance();) {
      const IndexRange cells = wavefront.get_next_cells();
      wavefront.advance(coarse.get_exit_bounds(context, wavefront.get_diagonal_index(), cells),
                        threshold);
      const int k = wavefront.get_diagonal_index();
      context.run_single([&] {
        ranges_[diagonal_count_ - k] = {last_edge_ - cells.last, last_edge_ - cells.first};
      });
      max_width_ = max(max_width_, cells.size());
      if (k % kMergeInterval != 0) continue;
      merge_exit_windows(context, wavefront, cells);
      if (cells.size() > kMaxStoredCellsPerDiagonal * (k - last_stored)) continue;
      store_row(context, wavefront, cells);
      last_stored = k;
    }
    progress_ = wavefront.get_progress();
    upper_bound_ = wavefront.has_reached_end()
                       ? wavefront.get_gain() + total_downward_error_ + get_rounding_margin()
                       : -HUGE_VAL;
  }

  // Each antidiagonal rounds a value of up to kMaxSquareRoot a few times.
  EC_DEVICE double get_rounding_margin() const { return 1e-14 * diagonal_count_; }

  // A bound on the gain of every path that reaches the threshold.
  EC_DEVICE double get_upper_bound() const { return upper_bound_; }

  // An estimate of the upper bound minus the optimum.
  EC_DEVICE double estimate_slack() const {
    return total_downward_error_ +
           kExpectedErrorFraction * (diagonal_count_ / kMergeInterval) * max_error_.above +
           2 * get_rounding_margin();
  }

  // The fraction of the antidiagonals that the forward pass crossed.
  EC_DEVICE double get_progress() const { return progress_; }

  // The live cells of the forward pass. This and get_exit_bounds require get_progress() == 1.
  EC_DEVICE DiagonalRanges get_diagonals() const { return {ranges_, diagonal_count_, max_width_}; }

  // As in BoundTable, but most antidiagonals have no row.
  template <class Context>
  EC_DEVICE BoundRow get_exit_bounds(Context&, int k, IndexRange) const {
    return rows_[k + 1];
  }

 private:
  // In antidiagonals. Each merge costs a pass over the windows, whose count grows between merges.
  static constexpr int kMergeInterval = 4;
  // Scales the merge error so that the forward and backward passes take about the same time.
  static constexpr double kMergeErrorScale = 256;
  // Downward error is added back to the bound in full, so its limit is this fraction of the upward.
  static constexpr double kDownwardErrorRatio = 0.15;
  // Along the optimal path, the upward error seldom reaches this fraction of its limit.
  static constexpr double kExpectedErrorFraction = 0.1;
  // Wide rows are stored less often, which keeps memory linear: 1.5 kB per antidiagonal.
  static constexpr int kMaxStoredCellsPerDiagonal = 32;

  template <class Context>
  EC_DEVICE void merge_exit_windows(Context& context, Wavefront<Context>& wavefront,
                                    IndexRange cells) {
    context.for_each(cells.size(), [&](int offset) {
      wavefront.rewrite_exits(cells.first + offset, [&](Window* windows, int count) {
        return merge_windows(windows, count, max_error_);
      });
    });
    total_downward_error_ += max_error_.below;
  }

  // Like the kernel's rows, the stored row has a zeroed cell on each side.
  template <class Context>
  EC_DEVICE void store_row(Context& context, const Wavefront<Context>& wavefront,
                           IndexRange cells) {
    const int stride = cells.size() + 2, first_index = last_edge_ - cells.last - 1;
    const BoundRow row{allocate<float>(context, BoundRow::kFieldCount * stride) - first_index,
                       stride};
    context.run_single([&] { rows_[diagonal_count_ - wavefront.get_diagonal_index()] = row; });
    context.for_each(stride, [&](int offset) {
      const int i = cells.last + 1 - offset;
      const bool is_inside = i >= cells.first && i <= cells.last;
      row.set(first_index + offset,
              is_inside
                  ? make_cell_bound(wavefront.get_exit_along_b(i), wavefront.get_exit_along_a(i))
                  : CellBound<float>{},
              is_inside);
    });
  }

  // The minimum base of a line with this slope above the edge's gain, excluding its last vertex.
  EC_FORCE_INLINE static double get_support(EdgeGain edge, double slope) {
    double base = edge.first;
    for (int k = 0; k < edge.windows.count; ++k) {
      const Window& window = edge.windows.items[k];
      const double x = clamp(window.q / square(2 * slope) - window.e, window.lo, window.hi);
      base = max(base, window.get_gain(x) - slope * x);
    }
    return base;
  }

  // Sets the fields that PruningFilter reads: the gain at each vertex, and the chord's line.
  EC_FORCE_INLINE CellBound<float> make_cell_bound(EdgeGain along_b, EdgeGain along_a) const {
    const double cap =
        max(max(along_b.last, get_support(along_b, 0)), max(along_a.last, get_support(along_a, 0)));
    const float level = float(cap + total_downward_error_);
    const auto subtract_level = [&](double gain) {
      const double difference = gain + total_downward_error_ - level;
      return float(difference + kCellRounding * std::fabs(difference));
    };
    const auto make_edge_bound = [&](EdgeGain edge) {
      const float chord = max(float(edge.last - edge.first), kMinSlope);
      const double base = max(get_support(edge, chord), edge.last - chord);
      return EdgeBound<float>{{subtract_level(edge.first), subtract_level(base)}, chord, 0};
    };
    return {make_edge_bound(along_b), make_edge_bound(along_a), subtract_level(cap), level};
  }

  int diagonal_count_, last_edge_, max_width_ = 1;
  IndexRange* ranges_;
  BoundRow* rows_;
  ErrorBound max_error_;
  double total_downward_error_ = 0, upper_bound_, progress_;
};

}  // namespace elasticurve::core
