// Makes a kernel of a function run_warp(const Task&) or run_block(const Task&), for a GPU or for
// the emulation.
#pragma once

#include "primitives/warp.cuh"

namespace elasticurve::cuda {

#if defined(__CUDACC__)
template <class Task>
__global__ void __launch_bounds__(kWarpLanes, Task::kWarpsPerMultiprocessor)
    kernel(const __grid_constant__ Task task) {
  run_warp(task);
}

template <class Task>
__global__ void __launch_bounds__(kBlockThreads, Task::kBlocksPerMultiprocessor)
    block_kernel(const __grid_constant__ Task task) {
  run_block(task);
}
#endif

template <class Task>
void launch_kernel(const Task& task, LaunchShape shape, Stream stream) {
#if defined(__CUDACC__)
  const auto native_stream = static_cast<cudaStream_t>(stream);
  if constexpr (BlockTask<Task>) {
    // Its static shared memory counts towards the default limit too.
    if (shape.shared_bytes > kMaxSharedBytes / 2)
      allow_max_shared_memory(reinterpret_cast<const void*>(block_kernel<Task>));
    block_kernel<<<shape.block_count, kBlockThreads, shape.shared_bytes, native_stream>>>(task);
  } else {
    kernel<<<shape.block_count, kWarpLanes, shape.shared_bytes, native_stream>>>(task);
  }
#else
  if constexpr (BlockTask<Task>) {
    emulation::queue_kernel(Task::kName, [task] { run_block(task); }, shape, kBlockThreads, stream);
  } else {
    emulation::queue_kernel(Task::kName, [task] { run_warp(task); }, shape, kWarpLanes, stream);
  }
#endif
  check_last_launch(Task::kName);
}

#define EC_INSTANTIATE_KERNEL(...) \
  template void launch_kernel(const __VA_ARGS__&, LaunchShape, Stream)

}  // namespace elasticurve::cuda
