// Runs a JobQueue, by calling run_job(context, job, index).
#pragma once

#include "kernels/warp_context.cuh"
#include "primitives/launch.cuh"

namespace elasticurve::cuda {

template <class Job>
EC_DEVICE void run_warp(const JobTask<Job>& task) {
  // Even a job that reports no work counts for this many cells towards a check for cancellation.
  constexpr int kMinJobWork = 1024;
  const JobQueue& queue = task.queue;
  WarpContext context(queue);
  while (true) {
    const int first = context.run_single([&] { return atomic_add(queue.next, queue.chunk_size); });
    if (first >= queue.count) return;
    for (int k = first; k < core::min(first + queue.chunk_size, queue.count); ++k) {
      const int index = queue.pending ? queue.pending[k] : k;
      context.release(0);
      context.check_cancellation(kMinJobWork);
      run_job(context, task.job, queue.first + index);
      context.run_single([&] { queue.finished[index] = 1; });
    }
  }
}

}  // namespace elasticurve::cuda
