// The arguments of the residual optimizer's stages: the knots, the training, and the traceback.
#pragma once

#include "kernels/stage_tasks.hpp"
#include "solvers/resnet/training.hpp"

namespace elasticurve::cuda {

// Of each array in shared memory, and in a block's workspace.
inline constexpr std::size_t kSharedAlignment = 16, kWorkspaceAlignment = 128;

// A Context that runs no loop, and only adds up its allocations.
struct MeasuringContext {
  std::size_t alignment, byte_count = 0;

  EC_FORCE_INLINE void* allocate_bytes(std::size_t count) {
    byte_count += round_up(count, alignment);
    return nullptr;
  }
  template <class Body>
  EC_FORCE_INLINE void for_each(int, Body) {}
  template <class Body>
  EC_FORCE_INLINE void run_single(Body) {}
  EC_FORCE_INLINE void check_cancellation(std::int64_t) {}
};

// All that the training of one pair allocates.
template <class Real>
EC_FORCE_INLINE std::size_t measure_training(int interval_count, int m, const Training& training,
                                             std::size_t alignment) {
  MeasuringContext context{alignment};
  core::dispatch_network<Real>(training, [&]<class Network>(Network*) {
    core::Trainer<Network>(context, {interval_count, nullptr, nullptr, nullptr}, {}, {}, m, 0,
                           training);
  });
  return context.byte_count;
}

// What the stages pass on for one pair. Its arrays are in that pair's workspace.
struct TrainingState {
  const DeviceCurve *a, *b;
  core::Knots knots;  // With no intervals if the pair is trivial, or overflowed its workspace.
  double* warp;
  core::CostHistory history;
};

// Pairs are trained in classes by the shared memory that they need, so that small ones keep a high
// occupancy. Each of these is a class's blocks per multiprocessor.
inline constexpr int kSharedClassOccupancies[] = {5, 4, 3, 2, 1};
inline constexpr int kSharedClassCount = sizeof(kSharedClassOccupancies) / sizeof(int);
// The last class trains in global memory.
inline constexpr int kGlobalClass = kSharedClassCount;

// The counters start at 0.
struct TrainingQueue {
  int count, next;
};

struct TrainingTables {
  TrainingState* states;  // By slot. They start at 0.
  TrainingQueue* queues;  // By class.
  int* queued_slots;      // As [class][batch.count].
};

// A warp for each pair.
struct KnotTask {
  static constexpr const char* kName = "resnet_knots";
  static constexpr int kWarpsPerMultiprocessor = 8;
  PairBatch batch;
  TrainingTables tables;
  Training training;
  char* workspaces;
  std::size_t workspace_bytes;  // For each pair.
  int shared_bytes;
  int class_limits[kSharedClassCount];  // In bytes; 0 for a class that is not launched.
};

// A block trains one pair at a time. With Real = float, all its state is in shared memory.
template <class Network>
struct TrainingTask {
  static constexpr bool kIsOnChip = std::is_same_v<typename Network::Real, float>;
  static constexpr const char* kName = kIsOnChip ? "resnet_shared" : "resnet_global";
  // The other networks spill registers with more than 4.
  static constexpr int kBlocksPerMultiprocessor =
      std::is_same_v<Network, core::SplineNetwork<float>> ? 5 : 4;
  PairBatch batch;
  TrainingTables tables;
  Training training;
  int class_index;
  char* workspaces;
  std::size_t workspace_bytes;  // For each block, in shared or global memory.
};

}  // namespace elasticurve::cuda
