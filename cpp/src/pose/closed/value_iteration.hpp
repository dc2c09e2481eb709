// Bounds the gain of a strip's cycles exactly, by propagating windows from its potential through
// period after period. A cycle gains at most the increase over one period at any of its points, so
// the maximum increase along an antidiagonal is a bound. docs/algorithms/closed.md has the proof.
#pragma once

#include "pose/closed/edge_comparison.hpp"
#include "pose/closed/path_conversion.hpp"
#include "pose/closed/strip_bound.hpp"

namespace elasticurve::core {

// The grid is the strip, repeated, after one extra row and column. The weights of that row, in an
// extra coordinate, make the gain above it the potential plus kInitialGain.
template <class Context>
class ValueIteration {
 public:
  // Only cycles that gain more than `threshold` are bounded. Some start's bound must exceed it.
  EC_NOINLINE ValueIteration(Context& context, const Torus& torus, const StripBound& bound,
                             double threshold)
      : context_(context),
        torus_(torus),
        bound_(bound),
        threshold_(threshold),
        n_(torus.u.count),
        m_(torus.v.count),
        snapshot_count_(clamp((n_ + m_) / kSnapshotInterval, 1, kMaxSnapshotCount)),
        row_stride_(2 * n_ + 3),
        exit_bounds_(allocate<float>(context, BoundRow::kFieldCount * row_stride_)),
        caches_{bound.allocate_cache(context), bound.allocate_cache(context)},
        wavefront_(make_wavefront()) {}

  EC_DEVICE double get_upper_bound() const { return upper_bound_; }
  // In cells of the bound.
  EC_DEVICE std::int64_t get_work() const { return work_; }

  // Advances to the next comparison of two periods. Returns false if there is none, because no
  // cycle exceeds the threshold or a limit is reached.
  EC_NOINLINE bool compare_next_period(std::int64_t max_work) {
    for (;;) {
      const int k = wavefront_.get_diagonal_index();
      if (k >= kPeriodCount * (n_ + m_) || work_ > max_work ||
          wavefront_.get_window_count() > kMaxWindowCount)
        return false;
      if (!wavefront_.can_advance()) return upper_bound_ = threshold_, false;
      const IndexRange cells = wavefront_.get_next_cells();
      const int period = get_period(cells.first);
      const double threshold = (period + 1) * threshold_ + kInitialGain - bound_.get_level_offset();
      const BoundRow bounds = assemble_bounds(k + 1, {cells.first, cells.last + 1}, period);
      wavefront_.advance(bounds, threshold);
      work_ += kWorkPerWindow * (wavefront_.get_window_count() + cells.size());
      const int slot = snapshot_index_ % snapshot_count_;
      // By the first snapshot, every cycle has left the extra row.
      if (k != last_start_ + 1 + snapshot_index_ / snapshot_count_ * (n_ + m_) +
                   slot * (n_ + m_) / snapshot_count_)
        continue;
      const bool has_previous = snapshot_index_++ >= snapshot_count_;
      if (has_previous) compare_snapshot(snapshots_[slot], cells);
      snapshots_[slot] = take_snapshot(cells, bounds, threshold);
      if (has_previous) return upper_bound_ > threshold_;
    }
  }

  // Sets `cycle` to the last period of the path with the largest increase. False if it is too
  // short.
  EC_NOINLINE bool trace_cycle(Cycle* cycle) {
    if (best_.row - 1 < n_) return false;
    ArenaScope scope(context_);
    Path path{allocate<Point>(context_, get_path_capacity(kPeriodCount * n_ + 1, column_count_)),
              0};
    wavefront_.write_path_to_node(best_.node, path);
    const Strip& strip = bound_.get_strip();
    convert_path_to_cycle(context_, torus_, path, {-1, strip.first_start - 1.}, best_.row - 1,
                          strip.angle, cycle);
    return true;
  }

 private:
  static constexpr int kPeriodCount = 8, kSnapshotInterval = 48, kMaxSnapshotCount = 8;
  static constexpr int kMaxWindowCount = 1 << 18, kWorkPerWindow = 8;
  // An antidiagonal crosses at most this many periods of the strip.
  static constexpr int kCacheCount = 2;
  // It makes the initial gain, the root of a linear function, nearly linear on each edge.
  static constexpr double kInitialGain = 0.25;
  static constexpr double kUnlimitedLevel = 1e3;

  // The viable windows on the exit edges of `cells`. Edge 2 k is along a, and 2 k + 1 along b.
  struct Snapshot {
    IndexRange cells;
    const Window* windows;
    const int* offsets;
  };
  struct Increase {
    double gain;
    int row, node;
  };

  EC_DEVICE int get_period(int row) const { return max(row - 1, 0) / n_; }

  EC_DEVICE Wavefront<Context> make_wavefront() {
    const Strip& strip = bound_.get_strip();
    for (int j = 0; j < strip.start_count; ++j) {
      if (bound_.get_start_bound(j) > threshold_) last_start_ = j + 1;
    }
    const int dim = torus_.u.dim, row_count = kPeriodCount * n_ + 1;
    column_count_ = kPeriodCount * m_ + strip.start_count + 1;
    double *u = allocate<double>(context_, std::size_t(row_count) * (dim + 1)),
           *v = allocate<double>(context_, std::size_t(column_count_) * (dim + 1));
    IndexRange* band = allocate<IndexRange>(context_, row_count);
    context_.for_each(row_count, [&](int row) {
      const int period = get_period(row), i = max(row - 1, 0) - period * n_;
      double* vector = u + std::size_t(row) * (dim + 1);
      for (int k = 0; k < dim; ++k) vector[k] = row > 0 ? bound_.get_rotated_rows()[i][k] : 0;
      vector[dim] = row == 0;
      const IndexRange range = bound_.get_band().rows[i];
      band[row] = row > 0 ? IndexRange{range.first + period * m_ + 1, range.last + period * m_ + 1}
                          : IndexRange{0, strip.start_count};
    });
    context_.for_each(column_count_, [&](int column) {
      const auto get_square = [&](int vertex) {
        return vertex < 0 ? 0 : square(kInitialGain + strip.potential[vertex]);
      };
      const double* source = torus_.v[(strip.first_start + column + m_ - 1) % m_];
      double* vector = v + std::size_t(column) * (dim + 1);
      for (int k = 0; k < dim; ++k) vector[k] = source[k];
      vector[dim] =
          column <= strip.start_count ? std::sqrt(get_square(column) - get_square(column - 1)) : 0;
    });
    return {context_,
            {u, row_count, dim + 1},
            {v, column_count_, dim + 1},
            make_diagonal_ranges(context_, {band}, row_count, column_count_)};
  }

  // The bounds of `rows` on antidiagonal k. Later periods than `first_period` have a higher
  // threshold, which lowers their level instead. Cells outside the band exclude every path.
  EC_DEVICE BoundRow assemble_bounds(int k, IndexRange rows, int first_period) {
    const BoundRow out{exit_bounds_ - rows.first, row_stride_};
    context_.for_each(rows.size(), [&](int offset) {
      const bool is_start = rows.first + offset == 0 && k <= last_start_;
      const double level = is_start ? kUnlimitedLevel : -kUnlimitedLevel;
      out.set(rows.first + offset, make_linear_bound(level, level), true);
    });
    for (int period = first_period; period <= min(get_period(rows.last), kPeriodCount - 1);
         ++period) {
      const int origin = period * n_ + 1, diagonal = k - 2 - period * (n_ + m_);
      const IndexRange range =
          bound_.get_rows(diagonal).intersect({rows.first - origin, rows.last - origin});
      if (range.size() <= 0) continue;
      const BoundRow source =
          bound_.get_row(context_, diagonal, range, caches_[period % kCacheCount]);
      const float shift = float((period - first_period) * threshold_);
      context_.for_each(range.size(), [&](int offset) {
        CellBound<float> cell = source.get<float>(range.first + offset);
        cell.level -= shift;
        out.set(origin + range.first + offset, cell, true);
      });
    }
    return out;
  }

  EC_DEVICE EdgeGain get_exit(int row, bool along_b) const {
    return along_b ? wavefront_.get_exit_along_b(row) : wavefront_.get_exit_along_a(row);
  }

  EC_DEVICE Snapshot take_snapshot(IndexRange cells, BoundRow bounds, double threshold) {
    Window* windows = allocate<Window>(context_, wavefront_.get_window_count() + 4 * cells.size());
    int* offsets = allocate<int>(context_, 2 * cells.size() + 1);
    context_.run_single([&] {
      offsets[0] = 0;
      for (int edge = 0; edge < 2 * cells.size(); ++edge) {
        const int row = cells.first + edge / 2, along_b = edge % 2;
        const CellBound<float> next = bounds.get<float>(row + along_b);
        offsets[edge + 1] =
            offsets[edge] + write_viable_windows(get_exit(row, along_b), next,
                                                 along_b ? next.along_b : next.along_a, threshold,
                                                 windows + offsets[edge]);
      }
    });
    return {cells, windows, offsets};
  }

  EC_DEVICE void compare_snapshot(const Snapshot& previous, IndexRange cells) {
    const Increase maximum = context_.run_single([&] {
      Increase best{threshold_, 0, kStartNode};
      for (int edge = 0; edge < 2 * previous.cells.size(); ++edge) {
        const int row = previous.cells.first + edge / 2 + n_, first = previous.offsets[edge];
        if (row < cells.first || row > cells.last) continue;
        const double gain =
            find_max_increase(get_exit(row, edge % 2),
                              {previous.windows + first, previous.offsets[edge + 1] - first});
        if (gain > best.gain) best = {gain, row, get_exit(row, edge % 2).node};
      }
      return best;
    });
    upper_bound_ = min(upper_bound_, maximum.gain);
    best_ = maximum;
  }

  Context& context_;
  const Torus& torus_;
  const StripBound& bound_;
  double threshold_, upper_bound_ = HUGE_VAL;
  int n_, m_, snapshot_count_, row_stride_;
  int column_count_ = 0, last_start_ = 0, snapshot_index_ = 0;
  Increase best_{};
  std::int64_t work_ = 0;
  float* exit_bounds_;
  StripBound::Cache caches_[kCacheCount];
  Snapshot snapshots_[kMaxSnapshotCount];
  Wavefront<Context> wavefront_;
};

}  // namespace elasticurve::core
