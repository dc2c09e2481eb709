// The gain of a greedy path under the bound, which is the sweep's threshold. One thread walks each
// pair.
#include "kernels/batch.cuh"
#include "kernels/packed_bound.cuh"
#include "primitives/launch.cuh"
#include "solvers/exact/greedy_gain.hpp"

namespace elasticurve::cuda {

EC_FORCE_INLINE void run_warp(const GreedyGainTask& task) {
  for_each_item(task.batch.count, [&](int slot) {
    const OrderedPair pair(task.batch, slot);
    if (pair.is_trivial()) return;
    const PackedBound* bounds = task.tables.data + slot * task.tables.cells_per_pair;
    const BoundLayout layout{pair.n, pair.m, task.tables.lane_shift};
    task.gains[slot] = 0;
    const double upper_bound =
        bounds[layout.get_index(0, 0)].cap + get_bound_rounding(task.batch.srv_dim);
    if (pair.exceeds_cutoff(task.batch, upper_bound)) return;
    const auto get_next_bounds = [&](int i, int j) {
      const bool allows_a = i + 1 < pair.n, allows_b = j + 1 < pair.m;
      return core::NextCellBounds{estimate_cell_bound(bounds[layout.get_index(i + allows_a, j)]),
                                  estimate_cell_bound(bounds[layout.get_index(i, j + allows_b)]),
                                  allows_a, allows_b};
    };
    ThreadContext context(task.scratch + slot * task.scratch_bytes, task.scratch_bytes);
    task.gains[slot] =
        core::find_greedy_path(context, pair.a->prepared.srv, pair.b->prepared.srv, get_next_bounds)
            .gain;
    count_work(pair.n + pair.m);
  });
}

EC_INSTANTIATE_KERNEL(GreedyGainTask);

}  // namespace elasticurve::cuda
