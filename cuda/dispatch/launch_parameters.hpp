// Every tunable number of the dispatch layer. None changes a result by more than rounding.
// benchmarks/test_cuda_parameters.py sweeps them.
#pragma once

#include <cstdint>

// entry(type, name, default)
// clang-format off
#define EC_LAUNCH_PARAMETERS(entry)                                                               \
  /* Batches in flight. Each one's last, slow pairs overlap with the next batch's first. */       \
  entry(int, stream_count, 3)                                                                     \
  /* The staged kernels' tables, over all streams; also at most half of the free memory. */       \
  entry(std::int64_t, max_staged_bytes, std::int64_t{24} << 30)                                   \
  /* If the tables of fewer pairs fit at once, the general kernel's checkpoints are faster. */    \
  entry(int, min_concurrent_pairs, 512)                                                           \
  /* The largest edge count of a size class, over its smallest. */                                \
  entry(double, size_class_ratio, 1.6)                                                            \
  /* A batch fills the GPU this many times. */                                                    \
  entry(double, dp_waves, 2)                                                                      \
  entry(double, exact_waves, 2)                                                                   \
  entry(double, run_waves, 12)                                                                    \
  entry(double, resnet_waves, 2)                                                                  \
  /* With 1, each lane reads its own curves, and the loads outlast the arithmetic. */             \
  entry(int, dp_min_lanes, 2)                                                                     \
  entry(int, dp_unrolled_rows, 2)                                                                 \
  /* Of the shorter curve. The staged DP does not rebase its single-precision sums. */            \
  entry(int, dp_max_edges, 1024)                                                                  \
  /* Lanes for each pair; more are used while the GPU is not full. */                             \
  entry(int, bound_lanes, 8)                                                                      \
  /* The same at 100 edges. The live band widens about as the square root of the edge count. */   \
  entry(int, sweep_lanes, 8)                                                                      \
  /* The fraction of the GPU for one batch's sweep, if other batches can fill the rest. */        \
  entry(double, sweep_occupancy, 0.5)                                                             \
  /* The first threshold's slack, as a multiple of the greedy path's. From 1 on, it succeeds. */  \
  entry(double, first_slack, 1)                                                                   \
  /* With few pairs, this many thresholds run at once instead. Their slacks span this range, */   \
  /* in units of the gain per antidiagonal. */                                                    \
  entry(int, max_jobs_per_pair, 16)                                                               \
  entry(double, min_speculative_slack, 0.15)                                                      \
  entry(double, max_speculative_slack, 6)                                                         \
  /* The capacity of an antidiagonal, for each edge of the two curves. */                         \
  entry(double, windows_per_edge, 10)                                                             \
  /* That of the traceback nodes, for each edge, over the square root of the shorter count. */    \
  entry(double, traceback_nodes_per_edge, 2.5)                                                    \
  /* From this crowding on, the general kernel's second bound is faster. */                       \
  entry(double, max_windows_per_cell, 128)                                                        \
  /* Functions with more monotone runs take the sweep. These fill a block's shared memory. */     \
  entry(int, max_runs, 72)                                                                        \
  entry(int, run_min_lanes, 4)                                                                    \
  /* A warp takes as many pairs of functions as fit in this much shared memory. */                \
  entry(int, run_shared_bytes, 32 << 10)                                                          \
  /* A pointwise network that needs more, or more than the GPU has, trains in global memory. */   \
  entry(int, resnet_max_shared_bytes, 1 << 20)                                                    \
  /* Scales the workspace for a pair's knots. An overflow sends it to the general kernel. */      \
  entry(double, knot_workspace_scale, 1)                                                          \
  /* Scales the general kernel's first workspace, which grows fourfold after an overflow. */      \
  entry(double, general_workspace_scale, 1)

// clang-format on

namespace elasticurve::cuda {

struct LaunchParameters {
#define EC_DECLARE_PARAMETER(type, name, value) type name = value;
  EC_LAUNCH_PARAMETERS(EC_DECLARE_PARAMETER)
#undef EC_DECLARE_PARAMETER
};

}  // namespace elasticurve::cuda
