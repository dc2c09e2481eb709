// Selects each pair's knots and initial warp, and queues the pair for training.
#include "kernels/batch.cuh"
#include "kernels/resnet_tasks.hpp"
#include "kernels/warp_context.cuh"
#include "primitives/launch.cuh"

namespace elasticurve::cuda {
namespace {

// Compiles the DP for one neighbourhood only.
struct WarmStartContext : WarpContext {
  using WarpContext::WarpContext;

  EC_DEVICE void compute_dp_row(const core::DpRow& row) {
    prepare_dp_row(row);
    compute_dp_steps<core::kWarmStartNeighbourhood>(row);
  }
};

// Single precision resolves a time to 6e-8, so it would lose an edge that is much shorter than
// this.
constexpr double kMinFloatDuration = 1e-5;

}  // namespace

EC_FORCE_INLINE void run_warp(const KnotTask& task) {
  const int slot = get_warp_index();
  const OrderedPair pair(task.batch, slot);
  if (pair.is_trivial()) return;
  JobQueue memory{};
  memory.workspaces = task.workspaces;
  memory.workspace_bytes = task.workspace_bytes;
  memory.shared_bytes = task.shared_bytes;
  memory.cancellation_flag = task.batch.cancellation_flag;
  WarmStartContext context(memory);
  context.check_cancellation(0);
  const core::PreparedCurve &a = pair.a->prepared, &b = pair.b->prepared;
  const core::Knots knots = core::make_knots(
      context, a.srv, b.srv, core::make_shifted_times(context, {a.times, a.edge_count, false}, 0),
      core::make_shifted_times(context, {b.times, b.edge_count, false}, 0), task.training);
  const TrainingState state{pair.a,
                            pair.b,
                            knots,
                            core::allocate<double>(context, knots.interval_count + 1),
                            {core::allocate<double>(context, task.training.steps + 1), 0, false}};
  const bool has_short_edge = context.reduce_sum(pair.m, [&](int j) {
    return knots.times_b[j + 1] - knots.times_b[j] < kMinFloatDuration;
  }) > 0;
  if (get_lane_index() > 0) return;
  const std::size_t byte_count =
      measure_training<float>(knots.interval_count, pair.m, task.training, kSharedAlignment);
  int class_index = kGlobalClass;
  for (int index = kSharedClassCount - 1; index >= 0 && !has_short_edge; --index) {
    if (byte_count <= std::size_t(task.class_limits[index])) class_index = index;
  }
  const TrainingTables& tables = task.tables;
  tables.states[slot] = state;
  tables.queued_slots[class_index * task.batch.count +
                      atomic_add(&tables.queues[class_index].count, 1)] = slot;
}

EC_INSTANTIATE_KERNEL(KnotTask);

}  // namespace elasticurve::cuda
