// A bound on the remaining gain, for a grid with many more columns than rows. It is the optimum of
// the paths that enter each row at a vertex, with each row's gain raised by the most that rounding
// a path to vertices can lose. docs/algorithms/exact.md has the proof.
#pragma once

#include "geometry/search_band.hpp"
#include "runtime/cpu_context.hpp"

namespace elasticurve::core {

class VertexBound {
 public:
  // Exceeds the rounding error of the bounds, which are stored in single precision.
  static constexpr double kRoundingMargin = 1e-6;

  VertexBound(cpu::CpuContext& context, SrvView u, SrvView v, SearchBand band);

  // These bracket the optimal gain.
  double get_upper_bound() const { return get_remaining_gain(0, 0) + kRoundingMargin; }
  double get_lower_bound() const { return lower_bound_; }

  // From the vertex (i, j), which is not after the band's cells in row i.
  double get_remaining_gain(int i, int j) const {
    return lines_[i].bounds[max(j - lines_[i].first, 0) >> lines_[i].shift];
  }

 private:
  // Stores the bound at every 2^shift-th vertex, from `first` on.
  struct Line {
    float* bounds;
    int first, shift;
  };

  Line* lines_;
  double lower_bound_;
};

}  // namespace elasticurve::core
