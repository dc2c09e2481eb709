// Trains each pair's network, from the first step to the last, in one block.
#include "kernels/block_context.cuh"
#include "kernels/resnet_tasks.hpp"
#include "primitives/launch.cuh"

namespace elasticurve::cuda {

template <class Network>
EC_FORCE_INLINE void run_block(const TrainingTask<Network>& task) {
  constexpr bool is_on_chip = TrainingTask<Network>::kIsOnChip;
  char* const memory = is_on_chip ? static_cast<char*>(get_shared_memory())
                                  : task.workspaces + get_block_index() * task.workspace_bytes;
  TrainingQueue& queue = task.tables.queues[task.class_index];
  while (true) {
    BlockContext context(memory, task.workspace_bytes,
                         is_on_chip ? kSharedAlignment : kWorkspaceAlignment,
                         task.batch.cancellation_flag);
    const int position = context.broadcast_result([&] { return atomic_add(&queue.next, 1); });
    if (position >= queue.count) return;
    context.check_cancellation(0);
    TrainingState& state =
        task.tables
            .states[task.tables.queued_slots[task.class_index * task.batch.count + position]];
    const auto get_srv = [](const DeviceCurve* curve) {
      if constexpr (is_on_chip) {
        return curve->float_srv;
      } else {
        return curve->prepared.srv;
      }
    };
    core::Trainer<Network> trainer(context, state.knots, get_srv(state.a), get_srv(state.b),
                                   state.b->prepared.srv.count, task.batch.srv_dim, task.training);
    core::CostHistory history = state.history;
    trainer.train_network(context, state.warp, history);
    context.run_single([&] { state.history = history; });
  }
}

EC_INSTANTIATE_KERNEL(TrainingTask<core::SplineNetwork<float>>);
EC_INSTANTIATE_KERNEL(TrainingTask<core::SplineNetwork<double>>);
EC_INSTANTIATE_KERNEL(TrainingTask<core::DisplacementNetwork<float>>);
EC_INSTANTIATE_KERNEL(TrainingTask<core::DisplacementNetwork<double>>);
EC_INSTANTIATE_KERNEL(TrainingTask<core::DenseNetwork>);

}  // namespace elasticurve::cuda
