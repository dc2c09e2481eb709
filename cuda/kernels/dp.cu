// The DP's gain at every vertex. A lane runs down a strip of four columns with the last rows in
// registers, one row behind the lane on the strip before it, whose gains it reads from the table.
#include <bit>

#include "kernels/batch.cuh"
#include "primitives/launch.cuh"
#include "solvers/dp/subdivision.hpp"

namespace elasticurve::cuda {
namespace {

using core::kUnreachable;

// A tile holds the lane's own strip, and the two before it that its steps can start in.
constexpr int kTileStrips = 3, kHaloWidth = (kTileStrips - 1) * kStripWidth;
constexpr int kTileWidth = kHaloWidth + kStripWidth;
static_assert(kMaxStagedNeighbourhood <= kHaloWidth && kHaloWidth <= core::kMaxLanes);

// The newest row first. Entries that no step reads take no register.
template <int Neighbourhood>
struct Tile {
  float gains[Neighbourhood + 1][kTileWidth], weights[Neighbourhood][kTileWidth];

  EC_FORCE_INLINE void reset() {
    EC_UNROLL()
    for (int column = 0; column < kTileWidth; ++column) {
      EC_UNROLL()
      for (int row = 0; row < Neighbourhood; ++row)
        gains[row][column] = kUnreachable, weights[row][column] = 0;
    }
  }

  EC_FORCE_INLINE void shift_rows() {
    EC_UNROLL()
    for (int column = 0; column < kTileWidth; ++column) {
      EC_UNROLL()
      for (int row = Neighbourhood; row > 0; --row) {
        gains[row][column] = gains[row - 1][column];
        if (row < Neighbourhood) weights[row][column] = weights[row - 1][column];
      }
    }
  }

  // `u` is the row's SRV value and `v` the tile's first; both have a row for each coordinate.
  EC_FORCE_INLINE void compute_weights(core::FloatSrvView u, core::FloatSrvView v, int dim) {
    float sums[kTileWidth] = {};
    const auto add_coordinate = [&](int k) {
      const float factor = *u.get_coordinate_row(k);
      EC_UNROLL()
      for (int strip = 0; strip < kTileStrips; ++strip) {
        const Strip srv = reinterpret_cast<const Strip*>(v.get_coordinate_row(k))[strip];
        EC_UNROLL()
        for (int column = 0; column < kStripWidth; ++column)
          sums[strip * kStripWidth + column] += factor * srv.values[column];
      }
    };
    // The loads of the first two coordinates overlap; in the loop, each waits for the last.
    add_coordinate(0);
    if (dim > 1) add_coordinate(1);
    EC_UNROLL(1)
    for (int k = 2; k < dim; ++k) add_coordinate(k);
    EC_UNROLL()
    for (int column = 0; column < kTileWidth; ++column)
      weights[0][column] = core::max(sums[column], 0.f);
  }
};

template <int Neighbourhood>
struct TileView {
  const Tile<Neighbourhood>& tile;
  int column;

  EC_FORCE_INLINE float gain(int rows, int columns) const {
    return tile.gains[rows][column - columns];
  }
  EC_FORCE_INLINE float weight(int rows, int columns) const {
    return tile.weights[rows][column - columns];
  }
};

// Gains are at least 0 or unreachable, so their bits compare as integers, three at a time.
template <int First, int Last, class Grid>
EC_FORCE_INLINE int maximize_steps(const Grid& grid) {
  if constexpr (Last - First == 1) {
    return std::bit_cast<int>(core::select_best_step_in_range<First, Last, float>(grid).gain);
  } else if constexpr (Last - First == 2) {
    return core::max(maximize_steps<First, First + 1>(grid), maximize_steps<First + 1, Last>(grid));
  } else {
    return max_of_three(maximize_steps<First, Last - 2>(grid),
                        maximize_steps<Last - 2, Last - 1>(grid),
                        maximize_steps<Last - 1, Last>(grid));
  }
}

// Returns the gains of the lane's own strip, given those of the two before it in the same row.
template <int Neighbourhood>
EC_FORCE_INLINE Strip compute_gains(Tile<Neighbourhood>& tile, Strip far, Strip near) {
  constexpr int step_count = core::StepList{}.count_within[Neighbourhood];
  Strip own;
  float running_maximum = near.values[kStripWidth - 1];
  EC_UNROLL()
  for (int column = 0; column < kStripWidth; ++column) {
    const int best = maximize_steps<core::kStepAlongA, step_count>(
        TileView<Neighbourhood>{tile, kHaloWidth + column});
    running_maximum = core::max(running_maximum, std::bit_cast<float>(best));
    tile.gains[0][column] = far.values[column];
    tile.gains[0][kStripWidth + column] = near.values[column];
    tile.gains[0][kHaloWidth + column] = own.values[column] = running_maximum;
  }
  return own;
}

// The CPU rebases the sums of long curves, and this kernel does not. Its rounding then raises the
// cost of the chosen path by up to 1e-9 for each edge, which matters if that cost is small.
EC_FORCE_INLINE bool needs_rebased_sums(int n, double gain) {
  return n > core::kRowsBetweenRebases && 2 - 2 * gain < 1e-4 * n;
}

// Such a pair's grid is subdivided, which only the general kernel does.
EC_FORCE_INLINE bool is_unevenly_sampled(const OrderedPair& pair, const LaneGroup& group) {
  bool is_uneven = false;
  for (int index = group.lane; index < pair.n + pair.m && !is_uneven; index += group.size)
    is_uneven = core::is_uneven_edge(pair.a->prepared.srv, pair.b->prepared.srv, index);
  return group.vote(is_uneven);
}

}  // namespace

template <int Neighbourhood, int UnrolledRows>
EC_FORCE_INLINE void run_warp(const DpTask<Neighbourhood, UnrolledRows>& task) {
  const PairBatch& batch = task.batch;
  const LaneGroup group(task.lanes_per_pair);
  const int slot = get_slot(batch, group), row_stride = task.tables.pairs_per_warp;
  const int strip_stride = task.tables.row_count * row_stride;
  const OrderedPair pair(batch, slot);
  const bool is_uneven = task.subdivide && is_unevenly_sampled(pair, group);
  const int n = is_uneven ? 0 : pair.n;
  const int strip_count = is_uneven ? 0 : divide_rounding_up(pair.m, kStripWidth);
  const core::FloatSrvView u = pair.a->float_srv, v = pair.b->float_srv;
  const int strip_end = reduce_warp(strip_count, Maximum{});
  const int step_count = reduce_warp(n, Maximum{}) + group.size;
  CancellationPoller cancellation(batch.cancellation_flag);
  Tile<Neighbourhood> tile;

  for (int strip = group.lane; strip - group.lane < strip_end; strip += group.size) {
    const int last_row = strip < strip_count ? n : -1;
    const int read_strip = strip < strip_count ? strip : 0;
    const core::FloatSrvView tile_srv{v.data + read_strip * kStripWidth - kHaloWidth, v.stride};
    Strip* const gains = task.tables.get_strip(slot, read_strip);
    cancellation.poll(std::int64_t(step_count) * kWarpLanes * (1 + batch.srv_dim / 16));
    // Rows before row 0 stay unreachable, so lanes that have not started need no branch.
    tile.reset();
    for (int step = 0; step < step_count; step += UnrolledRows) {
      EC_UNROLL()
      for (int offset = 0; offset < UnrolledRows; ++offset) {
        const int row = step + offset - group.lane;
        const bool is_active = row >= 0 && row <= last_row;
        const Strip outside{{kUnreachable, kUnreachable, kUnreachable, kUnreachable}};
        const Strip border{{kUnreachable, kUnreachable, kUnreachable, row < 0 ? kUnreachable : 0}};
        Strip* const own = gains + row * row_stride;
        Strip near = border, far = strip == 1 ? border : outside;
        if (is_active && strip > 0) near = own[-strip_stride];
        if (is_active && strip > 1) far = own[-2 * strip_stride];
        tile.shift_rows();
        tile.compute_weights({u.data + (is_active ? row - 1 : 0), u.stride}, tile_srv,
                             batch.srv_dim);
        const Strip result = compute_gains(tile, far, near);
        if (is_active) *own = result;
        count_work(is_active);
        synchronize_warp();
      }
    }
  }
  if (group.lane > 0 || slot >= batch.count) return;
  const double gain = n == 0 ? 0
                             : task.tables.get_strip(slot, strip_count - 1)[n * row_stride]
                                   .values[(pair.m - 1) % kStripWidth];
  // The margin leaves the decision near the limit to the general kernel, which rounds as the CPU.
  const bool needs_refinement = task.subdivide && gain > core::kMinGainToRefine - 1e-4;
  if (is_uneven || needs_refinement || needs_rebased_sums(n, gain)) {
    defer_pair(batch, pair.index);
  } else if (!try_write_distance(batch, pair, gain, pair.get_min_dp_cost())) {
    queue_traceback(batch, slot);
  }
}

EC_INSTANTIATE_KERNEL(DpTask<1, 1>);
EC_INSTANTIATE_KERNEL(DpTask<2, 2>);
EC_INSTANTIATE_KERNEL(DpTask<3, 3>);
EC_INSTANTIATE_KERNEL(DpTask<4, 4>);
EC_INSTANTIATE_KERNEL(DpTask<5, 2>);
EC_INSTANTIATE_KERNEL(DpTask<6, 2>);
EC_INSTANTIATE_KERNEL(DpTask<7, 1>);
EC_INSTANTIATE_KERNEL(DpTask<7, 2>);

}  // namespace elasticurve::cuda
