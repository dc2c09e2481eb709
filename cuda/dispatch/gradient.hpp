// Runs the gradient kernel on alignments that are in device memory.
#pragma once

#include "dispatch/job_runner.hpp"
#include "kernels/gradient_task.hpp"

namespace elasticurve::cuda {

// Starts after the work on the caller's stream, and returns once the results are complete.
inline void compute_gradients(Session& session, const GradientJob& job, int pair_count) {
  // At least the alignment of each allocation from a WarpContext.
  constexpr std::size_t kAlignment = 256;
  const std::size_t array_bytes = round_up(
      sizeof(double) * std::max(job.a.gradients.stride, job.b.gradients.stride), kAlignment);
  const JobPlan plan{.job_count = pair_count,
                     .workspace_bytes = core::kGradientArrayCount * array_bytes,
                     .has_short_jobs = true};
  session.run([&] { run_jobs(session, job, plan); });
}

}  // namespace elasticurve::cuda
