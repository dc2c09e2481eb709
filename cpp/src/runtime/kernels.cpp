// Compiled once per instruction set, with EC_ISA as its name and EC_LANES floats per vector. Only
// force-inlined functions may be called here: the linker keeps one copy of any other.
#include "runtime/kernels.hpp"

#include <new>

#include "base/intrinsics.hpp"

namespace elasticurve::cpu::EC_ISA {
namespace {

using namespace core;

constexpr int kLanes = EC_LANES, kDoubleLanes = kLanes / 2;
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int __attribute__((vector_size(4 * kLanes)));
using Doubles = double __attribute__((vector_size(4 * kLanes)));

constexpr auto kLaneSequence = std::make_integer_sequence<int, kLanes>{};

template <int... Lane>
EC_FORCE_INLINE Ints get_lane_indices(std::integer_sequence<int, Lane...>) {
  return Ints{Lane...};
}

// Lane k receives the value of lane max(k - Shift, 0).
template <int Shift, int... Lane>
EC_FORCE_INLINE Floats shift_lanes(Floats value, std::integer_sequence<int, Lane...>) {
#if defined(__clang__)
  return __builtin_shufflevector(value, value, (Lane < Shift ? 0 : Lane - Shift)...);
#else
  return __builtin_shuffle(value, Ints{(Lane < Shift ? 0 : Lane - Shift)...});
#endif
}

template <int Shift = 1>
EC_FORCE_INLINE Floats scan_maximum(Floats value) {
  if constexpr (Shift < kLanes) {
    return scan_maximum<2 * Shift>(max(value, shift_lanes<Shift>(value, kLaneSequence)));
  } else {
    return value;
  }
}

// `best` and the steps in [First, First + sizeof...(Offset)), as in select_best_step_in_range. Each
// step appends one bit, which is set if it raises the maximum. That needs no blend and no constant.
template <int First, int... Offset>
EC_FORCE_INLINE StepChoice<Floats> scan_steps(const RowGrid<Floats>& grid, StepChoice<Floats> best,
                                              std::integer_sequence<int, Offset...>) {
  Ints bits{};
  const auto append_step = [&](Floats gain) __attribute__((always_inline)) {
    bits = bits + bits - (gain > best.gain);
    best.gain = max(gain, best.gain);
  };
  (append_step(select_best_step_in_range<First + Offset, First + Offset + 1, Floats>(grid).gain),
   ...);
  // The index of the lowest set bit is the exponent of its value.
  const Ints lowest_bit = (Ints(__builtin_convertvector(bits & -bits, Floats)) >> 23) - 127;
  const Ints code = First + int(sizeof...(Offset)) - 1 - lowest_bit;
  return {best.gain, bits == 0 ? best.step : __builtin_convertvector(code, Floats)};
}

template <int Last>
EC_FORCE_INLINE StepChoice<Floats> select_step_before(const RowGrid<Floats>& grid) {
  // With mask registers, a blend is cheaper than a bit.
  constexpr int kMaxBitCount = kLanes == 16 ? 0 : 30, kMinBitCount = 8;
  constexpr int count = std::min(Last - kFirstSlopedStep, kMaxBitCount);
  if constexpr (count < kMinBitCount) {
    return select_best_step_in_range<kStepAlongA, Last, Floats>(grid);
  } else {
    return scan_steps<Last - count>(grid, select_step_before<Last - count>(grid),
                                    std::make_integer_sequence<int, count>{});
  }
}

// Writes the best step from earlier rows into each of `count` vertices from `first` on.
template <int Neighbourhood>
void select_dp_steps(const DpRow& row, int first, int count, StepChoice<Floats>* choices) {
  float *gains[Neighbourhood + 1], *weights[Neighbourhood + 1];
  for (int r = 0; r <= Neighbourhood; ++r) {
    gains[r] = row.gains[r];
    weights[r] = row.weights[r];
  }
  for (int column = first; column < first + count; column += kLanes) {
    *choices++ = select_step_before<StepList{}.count_within[Neighbourhood]>(
        RowGrid<Floats>{gains, weights, column});
  }
}

// The prefix maximum is a separate loop over a block of columns, so that its latencies overlap.
void compute_dp_steps(const DpRow& row) {
  constexpr int kBlockSize = 256;
  const int first = row.allowed.first, last = row.allowed.last;
  float* const gains = row.gains[0];
  const Floats unreachable = broadcast<Floats>(kUnreachable);
  for (int offset = kLanes; offset <= kMaxLanes; offset += kLanes)
    store(gains + first - offset, unreachable);
  Floats carry = unreachable;
  int column = first;
  while (column <= last) {
    StepChoice<Floats> choices[kBlockSize / kLanes];
    const int count = min(last - column + 1, kBlockSize);
    std::uint8_t* const steps = row.steps + column - first;
    dispatch_neighbourhood(row.neighbourhood, [&](auto size) {
      select_dp_steps<size()>(row, column, count, choices);
    });
    for (int offset = 0; offset < count; offset += kLanes, column += kLanes) {
      const StepChoice<Floats> best = choices[offset / kLanes];
      const Floats scanned = scan_maximum(best.gain), gain = max(scanned, carry);
      carry = max(broadcast<Floats>(scanned[kLanes - 1]), carry);
      store(gains + column, get_lane_indices(kLaneSequence) <= last - column ? gain : unreachable);
      store_low_bytes(steps + offset, __builtin_convertvector(select_step_code(gain, best), Ints));
    }
  }
  for (; column <= row.retained.last; column += kLanes) store(gains + column, unreachable);
}

void compute_dp_row(const DpRow& row) {
  for (int column = row.retained.first; column <= row.retained.last; column += kLanes) {
    store(row.weights[0] + column, compute_row_weights<Floats>(row, column));
  }
  compute_dp_steps(row);
}

EC_FORCE_INLINE bool is_zero(Floats value) {
#if EC_LANES == 16
  return _mm512_cmp_ps_mask(value, Floats{}, _CMP_NEQ_UQ) == 0;
#elif EC_LANES == 8
  return _mm256_testz_si256(__m256i(value), __m256i(value));
#else
  return max(max(value[0], value[1]), max(value[2], value[3])) == 0;
#endif
}

void compute_bound_diagonal(const BoundDiagonal& task) {
  const BoundDiagonal diagonal = task;  // A copy, which the stores below cannot alias.
  int i = diagonal.first;
  // Separate loops over a block, since one iteration of all is too long to overlap with the next.
  constexpr int kBlockVectorCount = 16;
  while (i <= diagonal.last) {
    Floats weights[kBlockVectorCount];
    int rows[kBlockVectorCount], empty_rows[kBlockVectorCount], count = 0, empty_count = 0;
    for (; count + empty_count < kBlockVectorCount && i <= diagonal.last; i += kLanes) {
      const bool is_empty = is_zero(weights[count] = compute_diagonal_weights<Floats>(diagonal, i));
      rows[count] = empty_rows[empty_count] = i;
      count += !is_empty, empty_count += is_empty;
    }
    const auto get_next = [&](int row) __attribute__((always_inline)) {
      return diagonal.next.get<Floats>(row);
    };
    const auto set_cells =
        [&](int row, const CellBound<Floats>& cells)
            __attribute__((always_inline)) { diagonal.out.set(row, cells, true); };
    CellExits<Floats> exits[kBlockVectorCount];
    for (int k = 0; k < count; ++k)
      new (exits +
           k) auto(compute_cell_exits(get_next(rows[k] + 1), get_next(rows[k]), weights[k]));
    for (int k = 0; k < count; ++k) set_cells(rows[k], compute_cell_bound(exits[k]));
    for (int k = 0; k < empty_count; ++k)
      set_cells(empty_rows[k],
                compute_empty_cell_bound(get_next(empty_rows[k] + 1), get_next(empty_rows[k])));
  }
  diagonal.out.set(diagonal.first - 1, CellBound<float>{}, false);
  diagonal.out.set(max(diagonal.last + 1, diagonal.first), CellBound<Floats>{}, false);
}

void compute_single_line_diagonal(const SingleLineDiagonal& task) {
  const SingleLineDiagonal diagonal = task;
  constexpr int kBlockVectorCount = 16;
  for (int i = diagonal.first; i <= diagonal.last;) {
    LineExits<Floats> exits[kBlockVectorCount];
    const int count = min((diagonal.last - i) / kLanes + 1, kBlockVectorCount);
    for (int k = 0; k < count; ++k)
      new (exits + k) auto(compute_line_exits<Floats>(diagonal, i + k * kLanes));
    for (int k = 0; k < count; ++k, i += kLanes) write_line_bounds(exits[k], diagonal.out, i);
  }
}

void scan_poses(const PoseScanTask& task, int start) {
  for (int rotation = 0; rotation < task.rotation_count; rotation += kLanes) {
    scan_pose_lanes<Floats>(task, start, rotation);
  }
}

void run_cylinder_dp(const CylinderTask& task) {
  for (int lane = 0; lane < task.lane_count; lane += kLanes) {
    if (task.steps) {
      run_cylinder_lanes<Floats, kLanes, true>(task, lane, task.workspace);
    } else {
      run_cylinder_lanes<Floats, kLanes, false>(task, lane, task.workspace);
    }
  }
}

void multiply_weights(const MatrixVectorTask& task) {
  for (int row = 0; row < task.weights.row_count; ++row) multiply_row<Floats>(task, row);
}

void update_weights(const WeightUpdateTask& task) {
  for (int column = 0; column < task.weights.column_count; column += kLanes)
    update_columns<Floats>(task, column);
}

void compute_run_row(const RunRow& row) {
  for (int q = 0; q < row.column_count; q += kDoubleLanes) {
    const int source_count = min(q + kDoubleLanes, row.column_count);
    Doubles best{};
    for (int p = 0; p < row.row_count; ++p) {
      const double height = row.heights_a[p * row.stride_a];
      const double* entry = row.entry + p * row.entry_stride;
      Doubles best_in_row{};
      for (int r = 0; r < source_count; ++r) {
        const Doubles gain = entry[r] + height * load<Doubles>(row.heights_b + r * row.stride + q);
        best_in_row = max(gain, best_in_row);
      }
      best = max(best_in_row, best);
    }
    store(row.exit + q, best);
  }
}

EC_FORCE_INLINE bool exceeds_in_any_lane(Doubles a, Doubles b) {
#if EC_LANES == 16
  return _mm512_cmp_pd_mask(a, b, _CMP_GT_OQ);
#elif EC_LANES == 8
  return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_GT_OQ));
#else
  return (a[0] > b[0]) | (a[1] > b[1]);
#endif
}

// Branch and bound over square tiles of block sizes. No block of a tile gains more than its nearest
// entry plus the gain of its largest block.
class RunBlockSearcher {
 public:
  explicit RunBlockSearcher(const RunBlockSearch& search) : search_(search) {}

  // Small blocks come first, since they are usually the best.
  std::int64_t run() {
    const int first = search_.first / kDoubleLanes * kDoubleLanes,
              last = search_.last / kDoubleLanes * kDoubleLanes;
    evaluate_tile(0, 0, first, last);
    for (int size = kLeafSize; size < max(search_.row_count, search_.column_count); size *= 2) {
      search_tile(size, 0, size, first, last);
      search_tile(0, size, size, first, last);
      search_tile(size, size, size, first, last);
    }
    return vector_count_ * kDoubleLanes;
  }

 private:
  static constexpr int kLeafSize = RunBlockSearch::kLeafSize;
  static_assert(kLeafSize == 4);

  EC_FORCE_INLINE void evaluate_tile(int k0, int l0, int first, int last) {
    const RunBlockSearch& s = search_;
    const double *entries[kLeafSize], *heights_b = s.heights_b + l0 * s.stride;
    double heights_a[kLeafSize], *const best = s.best;
    const int stride = s.stride;
    for (int k = 0; k < kLeafSize; ++k) {
      const int row = min(k0 + k, s.row_count - 1);
      entries[k] = s.entry - row * s.entry_stride - l0;
      heights_a[k] = s.heights_a[row];
    }
    for (int q = first; q <= last; q += kDoubleLanes) {
      Doubles gains[kLeafSize];
      for (int l = 0; l < kLeafSize; ++l) {
        const Doubles height_b = load<Doubles>(heights_b + l * stride + q);
        gains[l] = load<Doubles>(best + q);
        for (int k = 0; k < kLeafSize; ++k)
          gains[l] = max(load<Doubles>(entries[k] + q - l) + heights_a[k] * height_b, gains[l]);
      }
      store(best + q, max(max(gains[0], gains[1]), max(gains[2], gains[3])));
    }
    vector_count_ += kLeafSize * kLeafSize * ((last - first) / kDoubleLanes + 1);
  }

  // `first` and `last` are the first indices of vectors.
  EC_FORCE_INLINE void search_tile(int k, int l, int size, int first, int last) {
    const RunBlockSearch& s = search_;
    if (k >= s.row_count || l >= s.column_count) return;
    const double* entry = s.entry - k * s.entry_stride - l;
    const double* heights_b = s.heights_b + (min(l + size, s.column_count) - 1) * s.stride;
    const double height_a = s.heights_a[min(k + size, s.row_count) - 1];
    const auto can_improve = [&](int q) __attribute__((always_inline)) {
      return exceeds_in_any_lane(load<Doubles>(entry + q) + height_a * load<Doubles>(heights_b + q),
                                 load<Doubles>(s.best + q));
    };
    first = max(first, l / kDoubleLanes * kDoubleLanes);
    vector_count_ += max(last - first, 0) / kDoubleLanes + 1;
    while (first <= last && !can_improve(first)) first += kDoubleLanes;
    if (first > last) return;
    while (last > first && !can_improve(last)) last -= kDoubleLanes;
    split_tile(k, l, size, first, last);
  }

  void split_tile(int k, int l, int size, int first, int last) {
    if (size == kLeafSize) return evaluate_tile(k, l, first, last);
    size /= 2;
    search_tile(k, l, size, first, last);
    search_tile(k + size, l, size, first, last);
    search_tile(k, l + size, size, first, last);
    search_tile(k + size, l + size, size, first, last);
  }

  const RunBlockSearch search_;
  std::int64_t vector_count_ = 0;
};

std::int64_t search_run_blocks(const RunBlockSearch& search) {
  return RunBlockSearcher(search).run();
}

}  // namespace

#define EC_QUOTE(name) #name
#define EC_NAME(name) EC_QUOTE(name)
extern const Kernels kernels;
const Kernels kernels{EC_NAME(EC_ISA),        compute_dp_row,
                      compute_bound_diagonal, scan_poses,
                      multiply_weights,       update_weights,
                      compute_run_row,        run_cylinder_dp,
                      search_run_blocks,      compute_single_line_diagonal};

}  // namespace elasticurve::cpu::EC_ISA
