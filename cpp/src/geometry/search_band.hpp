// The cells of the grid that a solver may use.
#pragma once

#include "geometry/path.hpp"

namespace elasticurve::core {

// The closed interval [first, last].
struct IndexRange {
  int first, last;

  EC_DEVICE int size() const { return last - first + 1; }
  EC_DEVICE IndexRange intersect(IndexRange other) const {
    return {max(first, other.first), min(last, other.last)};
  }
};

// For each edge of a, a range of b's edges. Both ends are nondecreasing, and consecutive ranges
// overlap.
struct SearchBand {
  const IndexRange* rows = nullptr;  // Null means the full grid.

  EC_DEVICE IndexRange get_row(int i, int m) const { return rows ? rows[i] : IndexRange{0, m - 1}; }
};

// The cells within `fraction` of each curve's edge count from the diagonal.
template <class Context>
EC_DEVICE SearchBand make_diagonal_band(Context& context, int n, int m, double fraction) {
  if (fraction >= 1) return {};
  IndexRange* rows = allocate<IndexRange>(context, n);
  context.for_each(n, [&](int i) {
    const IndexRange range{int((double(i) / n - fraction) * m), int(((i + 1.) / n + fraction) * m)};
    rows[i] = range.intersect({0, m - 1});
  });
  return {rows};
}

// The cells within `radius` cells of a path that runs from corner to corner.
template <class Context>
EC_DEVICE SearchBand make_band_around_path(Context& context, Path path, int n, int m, int radius) {
  IndexRange* rows = allocate<IndexRange>(context, n);
  ArenaScope scope(context);
  IndexRange* crossings =
      // Where the path enters and leaves each grid line.
      allocate<IndexRange>(context, n + 1);
  context.run_single([&] {
    int k = 0;
    for (int i = 0; i <= n; ++i) {
      while (k + 1 < path.size && path.points[k + 1].x < i) ++k;
      const int first = int(path.points[k].y);
      int exit_index = k;
      while (exit_index + 1 < path.size && path.points[exit_index].x <= i) ++exit_index;
      crossings[i] = {first, int(path.points[exit_index].y)};
    }
  });
  context.for_each(n, [&](int i) {
    const IndexRange range{crossings[max(i - radius, 0)].first - radius,
                           crossings[min(i + 1 + radius, n)].last + radius};
    rows[i] = range.intersect({0, m - 1});
  });
  return {rows};
}

// For each antidiagonal i + j, the range of i that lies in the search band.
struct DiagonalRanges {
  const IndexRange* ranges;
  int count;
  int max_width;
};

template <class Context>
EC_DEVICE DiagonalRanges make_diagonal_ranges(Context& context, SearchBand band, int n, int m) {
  const int count = n + m - 1;
  IndexRange* ranges = allocate<IndexRange>(context, count);
  const int max_width = context.run_single([&] {
    IndexRange range{0, 0};
    int width = 1;
    for (int k = 0; k < count; ++k) {
      if (range.first + band.get_row(range.first, m).last < k) ++range.first;
      if (range.last + 1 < n && range.last + 1 + band.get_row(range.last + 1, m).first <= k) {
        ++range.last;
      }
      ranges[k] = range;
      width = max(width, range.size());
    }
    return width;
  });
  return {ranges, count, max_width};
}

}  // namespace elasticurve::core
