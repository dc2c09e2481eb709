// The optimal alignment of two curves whose path passes through each pair of landmarks.
#pragma once

#include "alignment/landmarks/split_curve.hpp"
#include "elasticurve/elasticurve.hpp"
#include "runtime/cpu_context.hpp"

namespace elasticurve::core {

double compute_landmark_distance(cpu::CpuContext& context, const SplitCurve& a, const SplitCurve& b,
                                 int dim, const Options& options);

Alignment compute_landmark_alignment(cpu::CpuContext& context, const SplitCurve& a,
                                     const SplitCurve& b, int dim, const Options& options);

// True only if bounds, which cost less than the distance, show that it is above `cutoff`.
bool exceeds_landmark_cutoff(cpu::CpuContext& context, const SplitCurve& a, const SplitCurve& b,
                             int dim, const Options& options, double cutoff);

}  // namespace elasticurve::core
