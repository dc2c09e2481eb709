// Smoothing splines on any grid, in linear time.
#pragma once

#include <span>

#include "runtime/cpu_context.hpp"

namespace elasticurve::statistics {

struct SplineGrid {
  // The time after each sample, as a fraction of the span. Closed grids include the closing step.
  std::span<const double> steps;
  std::span<const double> weights;  // One per sample, or empty for weights of 1.
  bool closed;
};

struct SplineFit {
  double residual_sum;  // Of the weighted squares, over all columns.
  double residual_dof;  // The trace of the identity minus the smoother matrix.
};

// Each column of `out` is the f that minimizes
//     mean step * sum(weight * (value - f)^2) + width^(2 order) * integral(derivative(f, order)^2),
// which halves a sine of period 2 pi `width`. `order` is 2 or 3, and `width` is positive. `values`
// and `out` have one row per sample, and do not overlap.
SplineFit fit_smoothing_spline(cpu::CpuContext& context, const SplineGrid& grid, int order,
                               double width, const double* values, int column_count, double* out);

}  // namespace elasticurve::statistics
