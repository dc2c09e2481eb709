// The exact solver for a pair in which one curve has many times the edges of the other.
#pragma once

#include "geometry/search_band.hpp"

namespace elasticurve::cpu {
class CpuContext;
}

namespace elasticurve::core {

// Whether a window crosses so many cells of a row that mapping it across the whole row at once is
// faster. This solver merges no windows, so more rows need a larger ratio of edge counts. A band
// describes the rows of u, so a longer u is swept only without one.
EC_DEVICE bool prefers_row_sweep(SrvView u, SrvView v, SearchBand band) {
  constexpr double kMinRatio = 8, kMaxRowsPerSquaredRatio = 0.5;
  const int row_count = band.rows ? u.count : min(u.count, v.count);
  const double ratio = double(u.count + v.count - row_count) / row_count;
  return ratio >= kMinRatio && row_count <= kMaxRowsPerSquaredRatio * square(ratio);
}

// Returns an upper bound on the gain. If it is at least `threshold`, a path is written, which is
// optimal if the optimum reaches `threshold`.
double solve_by_rows(cpu::CpuContext& context, SrvView u, SrvView v, SearchBand band,
                     double threshold, Path& path);

}  // namespace elasticurve::core
