// The arguments of the staged kernels, and the layout of the tables that they pass to each other.
// In each pair, a is the curve with fewer edges (n) and b the other (m).
#pragma once

#include "arithmetic/windows.hpp"
#include "kernels/pairs.hpp"
#include "solvers/exact/run_traceback.hpp"

namespace elasticurve::cuda {

template <class Integer>
constexpr Integer divide_rounding_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return divide_rounding_up(value, multiple) * multiple;
}

inline constexpr int kInvalidCurve = -1;

// One thread prepares each curve.
template <class Real>
struct PrepareTask {
  static constexpr const char* kName = "prepare";
  static constexpr int kWarpsPerMultiprocessor = 16;
  PackedCurves<Real> input;
  int curve_count;
  Options options;
  char* storage;
  const std::int64_t* storage_offsets;  // In bytes.
  DeviceCurve* curves;
  int* edge_counts;  // After merging, or kInvalidCurve.
};

// They start at 0.
struct BatchCounters {
  int next_job, traceback_count, deferred_count;
};

// Consecutive pairs of a set. A pair's index in the batch is its slot in every table.
struct PairBatch {
  PairSet pairs;
  std::int64_t first;
  int count;
  int srv_dim;
  Output output;
  BatchCounters* counters;
  int* traceback_queue;  // The slots whose gain alone does not give the result.
  CurvePair* deferred;   // The pairs left to the general kernel.
  const volatile int* cancellation_flag;
};

// A lane of the DP holds this many columns of vertices, and the same of the two strips before.
inline constexpr int kStripWidth = 4;
// With 8, those no longer fit in a thread's registers.
inline constexpr int kMaxStagedNeighbourhood = 7;

struct alignas(16) Strip {
  float values[kStripWidth];
};

// The gain at every vertex but those of column 0, as [warp][strip][row][pair of the warp].
struct GainTables {
  Strip* data;
  int strip_count, row_count, pairs_per_warp;

  EC_FORCE_INLINE Strip* get_strip(int slot, int strip) const {
    const std::size_t index = std::size_t(slot / pairs_per_warp) * strip_count + strip;
    return data + index * row_count * pairs_per_warp + slot % pairs_per_warp;
  }
};

constexpr int get_dp_warps_per_multiprocessor(int neighbourhood) {
  return neighbourhood > 4 ? 8 : 16;
}

template <int Neighbourhood, int UnrolledRows>
struct DpTask {
  static constexpr const char* kName = "dp";
  static constexpr int kWarpsPerMultiprocessor = get_dp_warps_per_multiprocessor(Neighbourhood);
  PairBatch batch;
  GainTables tables;
  int lanes_per_pair;
  bool subdivide;
};

// What the sweep reads of a core::CellBound, rounded upwards: 16 bytes instead of 48.
struct alignas(16) PackedBound {
  float cap;
  // Counted from the cap, in bfloat16: the low halves are along a, and the high halves along b.
  std::uint32_t end_base, chord_base, chord;
};

// What a cell passes to the cell before it in a.
struct alignas(16) RowBound {
  float bases[3], chord, spread, cap, level;
};

// A lane computes every lane_count-th row from the last, one column behind the lane before it.
// The table is in the order of computation, as [step][lane], so antidiagonals are contiguous.
struct BoundLayout {
  int n, m, lane_shift;

  constexpr int get_lane_count() const { return 1 << lane_shift; }
  // The first lane fetches the last lane's result one step ahead of its use.
  constexpr int get_steps_per_row() const { return std::max(m, get_lane_count() + 1); }
  constexpr int get_step_count() const {
    return divide_rounding_up(n, get_lane_count()) * get_steps_per_row() + get_lane_count() - 1;
  }
  constexpr int get_index(int i, int j) const {
    const int row = n - 1 - i, lane = row & (get_lane_count() - 1);
    return (((row >> lane_shift) * get_steps_per_row() + (m - 1 - j) + lane) << lane_shift) + lane;
  }
};

struct BoundTables {
  PackedBound* data;
  std::size_t cells_per_pair;
  int lane_shift;
};

struct BoundTask {
  static constexpr const char* kName = "bound";
  static constexpr int kWarpsPerMultiprocessor = 20;
  PairBatch batch;
  BoundTables tables;
  RowBound* boundaries;  // For each pair, the last lane's latest row.
  int max_m;
};

struct GreedyGainTask {
  static constexpr const char* kName = "greedy_gain";
  static constexpr int kWarpsPerMultiprocessor = 16;
  PairBatch batch;
  BoundTables tables;
  double* gains;
  char* scratch;
  std::size_t scratch_bytes;  // For each pair.
};

// The edge that a sweep last reached in one row or column of the grid.
struct alignas(16) EdgeState {
  static constexpr int kPruned = -1;
  double first_gain, last_gain;
  int first_node, last_node;
  int begin, window_count;  // The count is kPruned if nothing on the edge can reach the threshold.
};

struct SweepResult {
  static constexpr int kNoTraceback = -1;
  double gain;
  int last_node;
};

// A job is one pair and one first threshold. With few pairs, each has several jobs, by falling
// threshold, and the first of those that succeed gives the result.
struct SweepJobs {
  static constexpr int kAboveCutoff = -1;  // In `winners`, for a pair that the bound has pruned.
  int jobs_per_pair;
  int* winners;  // For each pair, jobs_per_pair minus that job's rank; it starts at 0, for none.
  SweepResult* results;
  core::TracebackNode* nodes;
  int node_capacity;
};

// The shared memory of each group of lanes.
inline constexpr int kSweepJobStateBytes = 72;

struct SweepTask {
  static constexpr const char* kName = "exact_sweep";
  static constexpr int kWarpsPerMultiprocessor = 16;
  PairBatch batch;
  BoundTables tables;
  SweepJobs jobs;
  int lanes_per_job;  // A power of two, at least 2.
  // The first slack is a multiple of the bound minus this gain, for each pair. If null, it is a
  // multiple of the gain per antidiagonal.
  const double* greedy_gains;
  float first_slack, slack_ratio, max_windows_per_cell;
  // For each group of lanes.
  EdgeState* edges;
  int edge_capacity;
  core::Window* pools;  // Two, for the entries and the exits of an antidiagonal.
  int pool_capacity;
};

// The shared memory of one pair of functions, in doubles: the core::RunGrid, and then for each
// curve and parity, the root heights of all ranges of runs.
struct RunLayout {
  // The kernel reads this many entries at a time.
  static constexpr int kBlockSize = 4;
  int max_n, max_m;

  static constexpr int get_range_count(int run_count) { return run_count * (run_count + 1) / 2; }
  static constexpr int get_table_size(int edge_count) {
    return get_range_count((edge_count + 1) / 2);
  }
  constexpr int get_stride() const { return round_up(max_m / 2 + 1, int{kBlockSize}); }
  constexpr int get_grid_size() const { return (max_n + 1) * get_stride(); }
  // 16 bytes past a multiple of 128, so that the pairs of a warp use different banks.
  constexpr int get_size() const {
    return round_up(get_grid_size() + 2 * (get_table_size(max_n) + get_table_size(max_m)), 16) + 2;
  }
};

struct RunGrids {
  double* data;  // Written only for the pairs in the traceback queue.
  RunLayout layout;
};

struct RunTask {
  static constexpr const char* kName = "monotone_runs";
  static constexpr int kWarpsPerMultiprocessor = 16;
  PairBatch batch;
  RunGrids grids;
  int lanes_per_pair;
};

// One thread recovers, scores and writes each path from a solver's Tables.
template <class Tables>
struct TracebackTask {
  static constexpr const char* kName = "traceback";
  static constexpr int kWarpsPerMultiprocessor = 12;
  PairBatch batch;
  Tables tables;
  Options options;
  int dim;
  char* scratch;
  std::size_t scratch_bytes;  // For each pair.
};

// A thread's allocations are multiples of this.
inline constexpr std::size_t kThreadAlignment = 16;

}  // namespace elasticurve::cuda
