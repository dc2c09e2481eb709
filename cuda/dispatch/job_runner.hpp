// Runs a JobTask in launches of bounded time, and retries the jobs that overflow their workspace.
#pragma once

#include "dispatch/session.hpp"
#include "kernels/job_tasks.hpp"

namespace elasticurve::cuda {

struct JobPlan {
  std::int64_t job_count;
  std::size_t workspace_bytes;  // A first estimate for one job.
  int shared_bytes = 0;
  bool has_short_jobs = false;  // They are taken in chunks, in launches of the largest size.
};

using JobLauncher = std::function<void(const JobQueue&, int warp_count)>;

void run_job_queue(Session& session, JobPlan plan, int max_warp_count, const JobLauncher& launch,
                   const ProgressCallback& report_progress);

template <class Job>
void run_jobs(Session& session, const Job& job, JobPlan plan,
              const ProgressCallback& report_progress = {}) {
  const auto launch = [&](const JobQueue& queue, int warp_count) {
    session.launch(JobTask<Job>{job, queue}, {warp_count, queue.shared_bytes},
                   session.get_stream());
  };
  run_job_queue(session, plan, session.get_resident_warp_count<Job>(), launch, report_progress);
}

}  // namespace elasticurve::cuda
