// The optimal warp among those that satisfy slope and shift limits.
#pragma once

#include "statistics/warps.hpp"

namespace elasticurve::statistics {

// The distance, in time, by which `warp` must move to satisfy the limits.
double measure_limit_violation(ConstSpan warp, ConstSpan grid, WarpLimits limits);

// A DP on a uniform lattice, whose steps and vertices all satisfy the limits. Both curves have the
// same times, from 0 to 1, and `warp` receives the times of `curve` that match them.
void search_within_limits(cpu::CpuContext& context, Curve template_curve, Curve curve,
                          double penalty, WarpLimits limits, double* warp);

}  // namespace elasticurve::statistics
