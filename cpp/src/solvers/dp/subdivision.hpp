// The DP for unevenly sampled pairs. Its slopes are limited in edges, not in length, so it runs on
// copies whose long edges are subdivided. The taut string then optimizes that path on the original
// grid, which also recovers the gain of clusters of short edges.
#pragma once

#include "solvers/dp/dp_solver.hpp"
#include "solvers/staircase.hpp"

namespace elasticurve::core {

// The exact solver takes about as long for one cell as the DP for this many.
inline constexpr double kMaxSubdividedCellRatio = 4;
// Each pass of the taut string moves the path by at most one cell.
inline constexpr int kMaxRefinementPassCount = 8;
// Above this gain, the offset between two even samplings of a curve is a large part of the cost.
inline constexpr double kMinGainToRefine = 0.975;

// Whether `edge` is long, or starts a cluster of short edges, compared with the mean edge of a
// curve of `target_count` edges.
EC_FORCE_INLINE bool is_uneven_edge(SrvView srv, int edge, int target_count) {
  // Slightly above integers, to avoid the exact ties of regular polygons.
  constexpr double kMaxEdgeLength = 2.0007, kMinClusterLength = 1.0007;
  constexpr int kClusterSize = 4;
  double length = dot(srv[edge], srv[edge], srv.dim) * target_count;
  if (length > kMaxEdgeLength) return true;
  if (edge + kClusterSize > srv.count) return false;
  for (int next = edge + 1; next < edge + kClusterSize && length < kMinClusterLength; ++next)
    length += dot(srv[next], srv[next], srv.dim) * target_count;
  return length < kMinClusterLength;
}

// `index` counts the edges of u, and then those of v.
EC_FORCE_INLINE bool is_uneven_edge(SrvView u, SrvView v, int index) {
  return is_uneven_edge(index < u.count ? u : v, index < u.count ? index : index - u.count,
                        max(u.count, v.count));
}

template <class Context>
EC_DEVICE bool is_unevenly_sampled(Context& context, SrvView u, SrvView v) {
  return context.reduce_sum(u.count + v.count,
                            [&](int index) { return is_uneven_edge(u, v, index); }) > 0;
}

// Divides each edge into equal parts, of about 1 / target_count of the curve's length.
struct Subdivision {
  SrvView source;
  int* first_parts;  // For each source edge, followed by the part count.

  template <class Context>
  EC_DEVICE Subdivision(Context& context, SrvView srv, int target_count)
      : source(srv), first_parts(allocate<int>(context, srv.count + 1)) {
    context.run_single([&] { first_parts[0] = 0; });
    context.inclusive_scan(
        srv.count,
        [&](int edge) {
          return max(round_to_int(dot(srv[edge], srv[edge], srv.dim) * target_count), 1);
        },
        [&](int edge, double sum) { first_parts[edge + 1] = int(sum); });
  }

  EC_DEVICE int get_part_count() const { return first_parts[source.count]; }

  template <class Context>
  EC_DEVICE SrvView make_srv(Context& context) const {
    double* data = allocate<double>(context, std::size_t(get_part_count()) * source.dim);
    context.for_each(source.count, [&](int edge) {
      const double scale = 1 / std::sqrt(double(first_parts[edge + 1] - first_parts[edge]));
      for (int part = first_parts[edge]; part < first_parts[edge + 1]; ++part) {
        for (int k = 0; k < source.dim; ++k)
          data[std::size_t(part) * source.dim + k] = scale * source[edge][k];
      }
    });
    return {data, get_part_count(), source.dim};
  }
};

template <class Context>
EC_DEVICE SearchBand subdivide_band(Context& context, SearchBand band, const Subdivision& a,
                                    const Subdivision& b) {
  if (!band.rows) return {};
  IndexRange* rows = allocate<IndexRange>(context, a.get_part_count());
  context.for_each(a.source.count, [&](int i) {
    for (int part = a.first_parts[i]; part < a.first_parts[i + 1]; ++part)
      rows[part] = {b.first_parts[band.rows[i].first], b.first_parts[band.rows[i].last + 1] - 1};
  });
  return {rows};
}

// Writes the taut string near `guide` to `path`, which may be `guide` itself. Edge i of u starts at
// x = get_x(i) on the grid of `guide`, and edge j of v at y = get_y(j).
template <class Context, class GetX, class GetY>
EC_NOINLINE void refine_dp_path(Context& context, SrvView u, SrvView v, SearchBand band, Path guide,
                                GetX get_x, GetY get_y, Path& path) {
  ArenaScope scope(context);
  const int cell_count = u.count + v.count - 1;
  const Staircase staircase{0, 0, allocate<std::uint8_t>(context, cell_count), cell_count};
  TautCell* cells = allocate<TautCell>(context, cell_count);
  path.size = context.run_single([&] {
    for (int k = 0, i = 0, j = 0; k < guide.size; ++k) {
      const Point point = guide.points[k];
      for (; i + 1 < u.count && get_x(i + 1) <= point.x; ++i) staircase.moves[i + j] = 1;
      for (; j + 1 < v.count && get_y(j + 1) <= point.y; ++j) staircase.moves[i + j] = 0;
    }
    optimize_staircase(staircase, u, v, cells, kMaxRefinementPassCount, band);
    return write_taut_path(cells, cell_count, path.points);
  });
}

// Returns false, without a path, if the subdivided grid exceeds kMaxSubdividedCellRatio.
template <class Context>
EC_NOINLINE bool try_solve_subdivided_dp(Context& context, SrvView u, SrvView v, SearchBand band,
                                         int neighbourhood, Path& path) {
  if (!is_unevenly_sampled(context, u, v)) {
    const auto get_vertex = [](int edge) { return edge; };
    if (solve_dp(context, u, v, band, neighbourhood, path) > kMinGainToRefine)
      refine_dp_path(context, u, v, band, path, get_vertex, get_vertex, path);
    return true;
  }
  ArenaScope scope(context);
  const int target_count = max(u.count, v.count);
  const Subdivision a(context, u, target_count), b(context, v, target_count);
  const int n = a.get_part_count(), m = b.get_part_count();
  if (double(n) * m > kMaxSubdividedCellRatio * u.count * v.count) return false;
  Path guide{allocate<Point>(context, get_path_capacity(n, m)), 0};
  solve_dp(context, a.make_srv(context), b.make_srv(context), subdivide_band(context, band, a, b),
           neighbourhood, guide);
  refine_dp_path(
      context, u, v, band, guide, [&](int i) { return a.first_parts[i]; },
      [&](int j) { return b.first_parts[j]; }, path);
  return true;
}

}  // namespace elasticurve::core
