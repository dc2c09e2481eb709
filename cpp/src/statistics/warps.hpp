// Warps of [0, 1] as their values at the nodes of a grid, linear between nodes.
#pragma once

#include <span>
#include <vector>

#include "geometry/path.hpp"
#include "runtime/cpu_context.hpp"
#include "solvers/sampled/slopes.hpp"

namespace elasticurve::statistics {

using ConstSpan = std::span<const double>;
using sampled::WarpLimits;

// Linear interpolation at fixed times, of any values that are given at the same knots.
class LinearInterpolator {
 public:
  // Both are non-decreasing, and `times` do not precede the first knot. The positions are stored in
  // the context's arena.
  LinearInterpolator(cpu::CpuContext& context, ConstSpan knots, ConstSpan times);

  // `values` has one row of `dim` columns per knot, and `out` one per time.
  void interpolate(const double* values, int dim, double* out) const;

 private:
  std::size_t time_count_, knot_count_;
  std::size_t interior_count_ = 0;  // Of the times before the last knot.
  int* intervals_;
  double* fractions_;
};

// `path` joins two curves whose vertex times are `grid`. A jump maps to its midpoint.
void convert_path_to_warp(cpu::CpuContext& context, core::Path path, ConstSpan grid, double* warp);

// Diffuses a warp's displacement from the identity by implicit steps, in linear time at any width.
// Their kernel is positive, so an increasing warp on a uniform grid remains increasing.
class WarpSmoother {
 public:
  // `width` is the standard deviation, in grid steps. `grid` must outlive the smoother.
  WarpSmoother(ConstSpan grid, double width);

  void smooth(double* warp) const;

 private:
  ConstSpan grid_;
  double diffusivity_;
  std::vector<double> inverse_pivots_;  // Of the tridiagonal system of one step.
};

}  // namespace elasticurve::statistics
