// The arguments of the gradient kernel. Every pointer is to device memory.
#pragma once

#include "alignment/gradient.hpp"
#include "kernels/job_tasks.hpp"

namespace elasticurve::cuda {

// The curves on one side of the pairs, and where their gradients go.
struct GradientSide {
  PackedCurves<double> curves;
  int curve_count;                  // A side of one curve is broadcast.
  core::PaddedGradients gradients;  // The stride is the largest curve's size, requested or not.
};

// Job k reads alignment k, and writes the results of the pair alignments.first_pair + k.
struct GradientJob {
  static constexpr const char* kName = "gradient";
  static constexpr int kWarpsPerMultiprocessor = 12;
  GradientSide a, b;
  Options options;
  AlignmentOutput alignments;
  double* distances;
};

}  // namespace elasticurve::cuda
