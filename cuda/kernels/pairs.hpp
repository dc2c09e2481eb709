// The pairs that a kernel compares, and where their results go. Every pointer is to device memory.
#pragma once

#include <cstdint>

#include "base/pair_index.hpp"
#include "geometry/prepared_curve.hpp"

namespace elasticurve::cuda {

// The times of the curve whose first is times[first], or null for even steps.
EC_DEVICE const double* get_curve_times(const double* times, std::int64_t first) {
  return times && times[first] == times[first] ? times + first : nullptr;
}

// Curves one after another.
template <class Real>
struct PackedCurves {
  const Real* points;
  const std::int64_t* offsets;  // Of each curve's first point, and of the end.
  const double* times;          // One for each point, or null. A NaN first means even steps.
  int dim;

  EC_DEVICE BasicCurve<Real> get_curve(std::int64_t index) const {
    const std::int64_t first = offsets[index];
    return {points + first * dim, int(offsets[index + 1] - first), dim,
            get_curve_times(times, first)};
  }
};

struct DeviceCurve {
  core::PreparedCurve prepared;
  core::FloatSrvView float_srv;  // Each row starts on a multiple of 16 bytes.
};

// Indices into the two collections.
struct CurvePair {
  int row, column;
};

enum class PairLayout {
  rectangle,  // Each of `rows` with each of `columns`.
  triangle,   // Each of `rows` with those before it.
  list,       // The pairs in `list`.
};

struct PairSet {
  const DeviceCurve *row_curves, *column_curves;
  PairLayout layout;
  const int *rows, *columns;
  int column_count;
  const CurvePair* list;

  EC_DEVICE CurvePair get_pair(std::int64_t index) const {
    if (layout == PairLayout::list) return list[index];
    const core::PairIndex pair = layout == PairLayout::triangle
                                     ? core::get_triangle_pair(index)
                                     : core::PairIndex{index / column_count, index % column_count};
    return {rows[pair.row], columns[pair.column]};
  }
};

// A row-major tile of a matrix, and its transpose if `mirror` is not null.
struct MatrixOutput {
  double *distances, *mirror;
  int first_row, first_column, row_count, column_count;
  // Null, or one for each row and then each column of the tile. If a pair's distance is above both
  // of its cutoffs, any value above them may be written instead.
  const double* cutoffs;

  // The margin retains a pair that ties with its cutoff, despite rounding.
  EC_DEVICE double get_cutoff(CurvePair pair) const {
    return (1 + 1e-9) * core::max(cutoffs[pair.row - first_row],
                                  cutoffs[row_count + pair.column - first_column]);
  }

  EC_DEVICE void write_distance(CurvePair pair, double distance) const {
    const std::int64_t row = pair.row - first_row, column = pair.column - first_column;
    distances[row * column_count + column] = distance;
    if (mirror) mirror[column * row_count + row] = distance;
  }
};

// Pair k matches the k-th curve of each side; a side of one curve serves every pair.
struct AlignmentOutput {
  enum Field {
    kDistance,
    kLowerBound,
    kAngle,
    kPathSize,
    kHistorySize,
    kReversed,
    kProven,
    kConverged,
    kFieldCount
  };
  double* fields;
  double* paths;
  const std::int64_t* path_offsets;
  double *rotations, *histories;
  int first_pair;
};

// Exactly one of the two is in use.
struct Output {
  MatrixOutput matrix;
  AlignmentOutput alignments;

  EC_HOST_DEVICE bool needs_paths() const { return !matrix.distances; }
};

}  // namespace elasticurve::cuda
