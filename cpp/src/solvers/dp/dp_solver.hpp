// The optimal path whose corners are grid vertices. It is selected in single precision; callers
// recompute its cost in double precision.
#pragma once

#include "arithmetic/dp_row.hpp"
#include "arithmetic/dp_traceback.hpp"

namespace elasticurve::core {

EC_DEVICE IndexRange get_allowed_vertices(SearchBand band, int row, int n, int m) {
  return {band.get_row(max(row - 1, 0), m).first, band.get_row(min(row, n - 1), m).last + 1};
}

// Returns the gain that it subtracted.
template <class Context>
EC_DEVICE float rebase_gains(Context& context, const DpRow& row, int diagonal) {
  const float base = row.gains[0][clamp(diagonal, row.allowed.first, row.allowed.last)];
  for (int r = 0; r < row.neighbourhood; ++r) {
    float* gains = row.gains[r] + row.retained.first;
    context.for_each(row.retained.size(), [&](int column) { gains[column] -= base; });
  }
  return base;
}

constexpr int get_dp_ring_stride(int m) { return round_up_to_lanes(m + 1) + 2 * kMaxLanes; }

// The number of floats in the ring buffer of the latest rows of gains and weights.
constexpr std::size_t get_dp_ring_size(int m, int neighbourhood) {
  return std::size_t(2) * (neighbourhood + 1) * get_dp_ring_stride(m);
}

// The code of the step into each allowed vertex, row-major.
struct StepTable {
  std::uint8_t* steps;
  std::size_t stride;
  double gain;  // At the last vertex.
};

template <class Context>
EC_DEVICE StepTable fill_step_table(Context& context, SrvView u, SrvView v, SearchBand band,
                                    int neighbourhood) {
  const int n = u.count, m = v.count;
  int max_width = m + 1;
  if (band.rows) {
    max_width = context.run_single([&] {
      int width = 0;
      for (int i = 1; i <= n; ++i) width = max(width, get_allowed_vertices(band, i, n, m).size());
      return width;
    });
  }
  const std::size_t table_stride = round_up_to_lanes(max_width);
  StepTable table{allocate<std::uint8_t>(context, table_stride * n), table_stride, 0};

  ArenaScope scope(context);
  DpRow row{convert_to_float(context, u),
            convert_to_float(context, v),
            u.dim,
            neighbourhood,
            0,
            {},
            {},
            {},
            {},
            {}};
  const int stride = get_dp_ring_stride(m), ring_row_count = neighbourhood + 1;
  float* ring = context.allocate_local_floats(get_dp_ring_size(m, neighbourhood));
  const IndexRange start = get_allowed_vertices(band, 0, n, m);
  for (int r = 0; r < ring_row_count; ++r) {
    float* gains = row.gains[r] = ring + std::size_t(2 * r) * stride + kMaxLanes;
    float* weights = row.weights[r] = gains + stride;
    context.for_each(stride, [&](int slot) {
      const int column = slot - kMaxLanes;
      gains[column] = r == 0 && column >= 0 && column <= start.last ? 0.f : kUnreachable;
      weights[column] = 0;
    });
  }
  for (row.index = 1; row.index <= n; ++row.index) {
    float *gains = row.gains[neighbourhood], *weights = row.weights[neighbourhood];
    for (int r = kMaxNeighbourhood; r > 0; --r) {
      row.gains[r] = row.gains[r - 1];
      row.weights[r] = row.weights[r - 1];
    }
    row.gains[0] = gains;
    row.weights[0] = weights;
    row.allowed = get_allowed_vertices(band, row.index, n, m);
    row.retained = {max(row.allowed.first - neighbourhood, 0),
                    get_allowed_vertices(band, min(row.index + neighbourhood, n), n, m).last};
    row.steps = table.steps + table.stride * (row.index - 1);
    context.compute_dp_row(row);
    if (row.index % kRowsBetweenRebases == 0)
      table.gain += rebase_gains(context, row, int(double(row.index) * m / n));
    context.check_cancellation(row.allowed.size() * (1 + u.dim / 64));
  }
  table.gain += row.gains[0][m];
  return table;
}

// Returns the gain, in single precision.
template <class Context>
EC_NOINLINE double solve_dp(Context& context, SrvView u, SrvView v, SearchBand band,
                            int neighbourhood, Path& path) {
  const int n = u.count, m = v.count;
  ArenaScope scope(context);
  const StepTable table = fill_step_table(context, u, v, band, neighbourhood);
  std::uint8_t* codes = allocate<std::uint8_t>(context, n + m);
  const auto get_step = [&](int i, int j) {
    return table.steps[table.stride * (i - 1) + j - get_allowed_vertices(band, i, n, m).first];
  };
  path.size = context.run_single([&] { return write_dp_path(get_step, u, v, codes, path.points); });
  return table.gain;
}

}  // namespace elasticurve::core
