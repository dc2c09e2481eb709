// How a staged kernel reads a pair of its batch, and passes on the result.
#pragma once

#include "alignment/pair_alignment.hpp"
#include "kernels/thread_context.cuh"
#include "primitives/collectives.cuh"

namespace elasticurve::cuda {

// The cost of a path with no gain. It stands for that of a pair that is above its cutoff.
inline constexpr double kMaxCost = 2;

// In the order of core::compare_prepared_curves, as on the CPU.
struct OrderedPair {
  CurvePair index;
  const DeviceCurve *a, *b;
  double trivial_cost;
  int n, m;  // Both are 0 if there is nothing to solve.

  // A slot past the batch gives nothing to solve, on curves that may be read.
  EC_FORCE_INLINE OrderedPair(const PairBatch& batch, int slot)
      : index(batch.pairs.get_pair(batch.first + core::min(slot, batch.count - 1))) {
    const DeviceCurve *row = batch.pairs.row_curves + index.row,
                      *column = batch.pairs.column_curves + index.column;
    const int order = core::compare_prepared_curves(row->prepared, column->prepared);
    a = order > 0 ? column : row;
    b = order > 0 ? row : column;
    ThreadContext context;
    trivial_cost = core::get_trivial_cost(context, row->prepared, column->prepared, order);
    if (exceeds_cutoff(batch, 1)) trivial_cost = kMaxCost;
    const bool needs_solver = slot < batch.count && !is_trivial();
    n = needs_solver ? a->prepared.srv.count : 0;
    m = needs_solver ? b->prepared.srv.count : 0;
  }

  // Whether an upper bound on the pair's gain proves that its distance is not needed.
  EC_FORCE_INLINE bool exceeds_cutoff(const PairBatch& batch, double max_gain) const {
    const MatrixOutput& matrix = batch.output.matrix;
    if (!matrix.cutoffs) return false;
    const double size_a = a->prepared.size, size_b = b->prepared.size;
    return core::square(size_a - size_b) + size_a * size_b * core::max(2 - 2 * max_gain, 0.) >
           core::square(matrix.get_cutoff(index));
  }

  EC_FORCE_INLINE bool is_trivial() const { return trivial_cost < core::kInfiniteCost; }

  // The cost 2 - 2 gain cancels near 0. From these costs up, rounding at each edge moves the
  // distance by under 1e-11 of itself in double precision, and 1e-5 in single precision.
  EC_FORCE_INLINE double get_min_exact_cost() const { return 1e-5 * (n + m); }
  EC_FORCE_INLINE double get_min_dp_cost() const { return 2e-3 * (n + a->prepared.srv.dim + 8); }
};

EC_FORCE_INLINE int get_slot(const PairBatch& batch, const LaneGroup& group) {
  return group.is_complete() ? group.get_global_index() : batch.count;
}

EC_FORCE_INLINE bool needs_path(const PairBatch& batch, double gain, double min_cost) {
  return batch.output.needs_paths() || 2 - 2 * gain < min_cost;
}

// Writes the distance and returns true, unless the result has to come from the path.
EC_FORCE_INLINE bool try_write_distance(const PairBatch& batch, const OrderedPair& pair,
                                        double gain, double min_cost) {
  if (pair.is_trivial() ? batch.output.needs_paths() : needs_path(batch, gain, min_cost))
    return false;
  const double cost = pair.is_trivial() ? pair.trivial_cost : 2 - 2 * gain;
  batch.output.matrix.write_distance(pair.index,
                                     core::get_distance(pair.a->prepared, pair.b->prepared, cost));
  return true;
}

EC_FORCE_INLINE void queue_traceback(const PairBatch& batch, int slot) {
  batch.traceback_queue[atomic_add(&batch.counters->traceback_count, 1)] = slot;
}

EC_FORCE_INLINE void defer_pair(const PairBatch& batch, CurvePair pair) {
  batch.deferred[atomic_add(&batch.counters->deferred_count, 1)] = pair;
}

}  // namespace elasticurve::cuda
