// Fills the grid of core/monotone_runs.hpp in shared memory. A group of lanes solves one pair of
// functions, a row at a time, with one of b's runs a lane.
#include "kernels/batch.cuh"
#include "primitives/launch.cuh"

namespace elasticurve::cuda {
namespace {

constexpr int kBlockSize = RunLayout::kBlockSize;

struct alignas(16) EntryBlock {
  double gains[kBlockSize];
};

// The root heights of one curve, as [parity][last][first].
struct HeightTable {
  double* data;
  int size;

  EC_FORCE_INLINE double* get_ranges(int parity, int last) const {
    return data + parity * size + RunLayout::get_range_count(last);
  }

  // Returns whether this lane's SRV values alternate in sign. One that underflowed can break that.
  EC_FORCE_INLINE bool fill(core::SrvView srv, const LaneGroup& group) const {
    bool alternates = true;
    for (int edge = group.lane; edge < srv.count; edge += group.size) {
      alternates &= edge == 0 || core::changes_sign(srv, edge);
      core::Runs(srv, edge % 2).accumulate_heights(edge / 2, [&](int last, double root_height) {
        get_ranges(edge % 2, last)[edge / 2] = root_height;
      });
    }
    return alternates;
  }
};

// The best gain over the blocks that end with a's edge i and b's run `last_b`.
EC_FORCE_INLINE double maximize_blocks(const core::RunGrid& grid, int i, const double* heights_a,
                                       const double* heights_b, int last_b) {
  double best[kBlockSize] = {};
  for (int first_b = 0; first_b <= last_b; first_b += kBlockSize) {
    // Entries past last_b may hold anything, but their sums are then -infinity or NaN, and lose.
    double heights[kBlockSize];
    EC_UNROLL()
    for (int k = 0; k < kBlockSize; ++k)
      heights[k] = first_b + k <= last_b ? heights_b[first_b + k] : -HUGE_VAL;
    const double* entries = grid.get_entries(i % 2) + first_b;
    EC_UNROLL(2)
    for (int first_a = 0; first_a <= i / 2; ++first_a, entries += 2 * grid.stride) {
      const EntryBlock block = *reinterpret_cast<const EntryBlock*>(entries);
      const double height_a = heights_a[first_a];
      EC_UNROLL()
      for (int k = 0; k < kBlockSize; ++k)
        best[k] = core::max(block.gains[k] + height_a * heights[k], best[k]);
    }
    count_work(i / 2 + 1);
  }
  return core::max(core::max(best[0], best[1]), core::max(best[2], best[3]));
}

}  // namespace

EC_FORCE_INLINE void run_warp(const RunTask& task) {
  const PairBatch& batch = task.batch;
  const RunLayout layout = task.grids.layout;
  const LaneGroup group(task.lanes_per_pair);
  const int slot = get_slot(batch, group);
  const OrderedPair pair(batch, slot);
  const core::SrvView u{pair.a->prepared.srv.data, pair.n, 1},
      v{pair.b->prepared.srv.data, pair.m, 1};

  double* memory = static_cast<double*>(get_shared_memory()) + group.index * layout.get_size();
  const core::RunGrid grid(u, v, memory, layout.get_stride());
  const HeightTable a{memory + layout.get_grid_size(), layout.get_table_size(layout.max_n)};
  const HeightTable b{a.data + 2 * a.size, layout.get_table_size(layout.max_m)};
  const bool a_alternates = a.fill(u, group), b_alternates = b.fill(v, group);
  const bool is_deferred = group.vote(!a_alternates || !b_alternates);
  for (int run = group.lane; run < (v.count + 1) / 2; run += group.size)
    grid.get_entries(0)[run] = 0;
  synchronize_warp();

  const int row_count = reduce_warp(u.count, Maximum{});
  for (int i = 0; i < row_count; ++i) {
    if (i < u.count) {
      const int parity = grid.get_parity(i);
      if (group.lane == 0 && parity == 1) grid.get_entries(i + 1)[0] = 0;
      // From the last run, so that the round with idle lanes is the cheapest.
      for (int run = core::Runs(v, parity).count - 1 - group.lane; run >= 0; run -= group.size) {
        grid.get_exits(i)[run] =
            maximize_blocks(grid, i, a.get_ranges(i % 2, i / 2), b.get_ranges(parity, run), run);
      }
    }
    synchronize_warp();
  }

  bool is_queued = false;
  if (group.lane == 0 && slot < batch.count) {
    const double gain =
        core::max(grid.get_last_gain(u.count - 1, v), grid.get_last_gain(u.count - 2, v));
    if (is_deferred) {
      defer_pair(batch, pair.index);
    } else if (!try_write_distance(batch, pair, core::max(gain, 0.), pair.get_min_exact_cost())) {
      is_queued = true;
      queue_traceback(batch, slot);
    }
  }
  if (!group.vote(is_queued)) return;
  double* stored = task.grids.data + std::size_t(slot) * layout.get_grid_size();
  for (int index = group.lane; index < (u.count + 1) * grid.stride; index += group.size)
    stored[index] = memory[index];
}

EC_INSTANTIATE_KERNEL(RunTask);

}  // namespace elasticurve::cuda
