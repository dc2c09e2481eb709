// All that the dispatch layer needs of the CUDA runtime. emulation/runtime.cpp has the same for the
// host. Every function throws std::runtime_error on a device error.
#pragma once

#include <cstddef>

namespace elasticurve::cuda {

inline constexpr int kWarpLanes = 32;
// Of a BlockTask. Any other kernel has one warp a block.
inline constexpr int kBlockThreads = 4 * kWarpLanes;
// What a block may use on every GPU without opting in to more.
inline constexpr int kMaxSharedBytes = 48 << 10;

using Stream = void*;

struct LaunchShape {
  int block_count;
  int shared_bytes = 0;
};

// A Task has a kName, and kWarpsPerMultiprocessor or kBlocksPerMultiprocessor, which limits its
// registers.
template <class Task>
concept BlockTask = requires { Task::kBlocksPerMultiprocessor; };

// Queues run_block(task) or run_warp(task) for each block. A kernel's source file instantiates it,
// from launch.cuh.
template <class Task>
void launch_kernel(const Task& task, LaunchShape shape, Stream stream);

void select_device(int device_index);
int get_multiprocessor_count(int device_index);
// The dynamic shared memory of each of that many resident blocks of a BlockTask, on the selected
// GPU.
int get_block_shared_bytes(int blocks_per_multiprocessor);
// Lets a BlockTask's kernel use more than kMaxSharedBytes.
void allow_max_shared_memory(const void* kernel);

// It does not wait for the default stream.
Stream create_stream();
bool is_stream_idle(Stream stream);
// Returns once the stream is idle or has failed, and does not throw.
void drain_stream(Stream stream) noexcept;

// Kernels can read it.
void* allocate_pinned(std::size_t byte_count);

// `host` may be reused as soon as this returns, unless it is pinned.
void copy_to_device(void* device, const void* host, std::size_t byte_count, Stream stream);
// Blocks until the stream is idle, unless `host` is pinned.
void copy_to_host(void* host, const void* device, std::size_t byte_count, Stream stream);
void fill_bytes(void* device, int value, std::size_t byte_count, Stream stream);

void check_last_launch(const char* kernel_name);

}  // namespace elasticurve::cuda
