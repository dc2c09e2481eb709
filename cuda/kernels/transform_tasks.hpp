// The arguments of the kernels that transform curves. A block takes a tile of consecutive rows of
// the packed array, whichever curves they belong to, so one long curve is as parallel as many
// short.
#pragma once

#include "kernels/stage_tasks.hpp"
#include "primitives/runtime.hpp"

namespace elasticurve::cuda {

inline constexpr int kRowsPerThread = 4, kTileRows = kRowsPerThread * kBlockThreads;

// The rows of curves that lie one after another.
struct RowLayout {
  const std::int64_t* offsets;  // Of each curve's first row, and of the end. Null if all are equal.
  std::int64_t row_count;
  int curve_count, rows_per_curve;

  EC_FORCE_INLINE std::int64_t get_first_row(int curve) const {
    return offsets ? offsets[curve] : std::int64_t(curve) * rows_per_curve;
  }

  EC_FORCE_INLINE int find_curve(std::int64_t row) const {
    if (!offsets) return int(row / rows_per_curve);
    int low = 0, high = curve_count;
    while (high - low > 1) {
      const int middle = low + (high - low) / 2;
      offsets[middle] <= row ? low = middle : high = middle;
    }
    return low;
  }
};

template <class Real>
struct PackedRows {
  const Real* values;  // Null if the operation has no such input.
  RowLayout rows;
  const double* times;  // As in PackedCurves.
  int dim;

  // `extra_times` is how many more times than rows the earlier curves have.
  EC_FORCE_INLINE BasicCurve<Real> get_curve(int index, int extra_times = 0) const {
    const std::int64_t first = rows.get_first_row(index);
    return {values + first * dim, int(rows.get_first_row(index + 1) - first), dim,
            get_curve_times(times, first + extra_times)};
  }
};

enum class Operation { srvt, inverse_srvt, interpolate, resample, apply_warp, warp_gain };

// In pinned memory, so that the host reads them without a copy. They start at 0.
struct TransformFlags {
  int has_invalid_input;
  int needs_integrals;  // Whether an interval of a warp is long, and edge_sums is null.
};

template <class Real>
struct TransformArrays {
  PackedRows<Real> curves;
  PackedRows<Real> values;  // For each curve: its start, its times to read, or its warp.
  PackedRows<Real> others;  // The curves that warps are measured against.
  bool closed;
  RowLayout out_rows;
  Real *out, *gains;
  // The dispatch layer adds these.
  std::uint8_t* has_coincident_ends = nullptr;  // For each closed curve.
  double* edge_sums =
      nullptr;  // For each row, the scan's result at the end of the edge that starts there.
  double* interval_gains = nullptr;  // For each row of the warps.
  TransformFlags* flags = nullptr;
  int* first_invalid_curve = nullptr;  // Null until a first run has found that there is one.
};

// Sets has_coincident_ends, which starts at 0.
template <class Real>
struct ClosureTask {
  static constexpr const char* kName = "closure";
  static constexpr int kBlocksPerMultiprocessor = 8;
  TransformArrays<Real> arrays;
};

// A thread computes each row of `out`. A Dim of 0 serves any dimension.
template <class Real, Operation Op, int Dim>
struct ElementTask {
  static constexpr const char* kName = "transform";
  static constexpr int kBlocksPerMultiprocessor = Op < Operation::apply_warp ? 8 : Dim > 0 ? 6 : 4;
  static constexpr int kSharedBytes = kBlockThreads * Dim * sizeof(Real);
  TransformArrays<Real> arrays;
};

// What is summed along each curve, and where the sums go.
enum class ScanKind {
  points,        // The edges of an inverse transform, to `out`.
  arc_length,    // To edge_sums.
  srv_integral,  // That of `others` if there are any, and otherwise of `curves`, to edge_sums.
  gain,          // interval_gains, to `gains`.
};

// A sum that restarts at the first row of each curve.
struct SegmentSum {
  double value;
  int has_restart;
};

// A scan has three passes, so that its result does not depend on the order in which blocks run: the
// sum of each tile, the scan of those sums, and the scan of each tile from its carry.
struct TileSums {
  SegmentSum* data;  // As [channel][tile].
  int tile_count, channel_count;
};

template <class Real>
struct ScanTask {
  static constexpr const char* kName = "scan";
  static constexpr int kBlocksPerMultiprocessor = 4;
  TransformArrays<Real> arrays;
  ScanKind kind;
  RowLayout rows;
  TileSums tile_sums;
  bool is_last_pass;
};

// A block for each channel.
struct CarryTask {
  static constexpr const char* kName = "scan";
  static constexpr int kBlocksPerMultiprocessor = 4;
  TileSums tile_sums;
};

}  // namespace elasticurve::cuda
