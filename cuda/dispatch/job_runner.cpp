#include "dispatch/job_runner.hpp"

#include <algorithm>

namespace elasticurve::cuda {
namespace {

// Launches grow until one takes this long: enough to hide its idle end, and short of the two
// seconds after which a display's driver ends a kernel.
constexpr double kLaunchSeconds = 0.5;
constexpr int kMaxJobsPerLaunch = 1 << 24;
// The rest of the free memory is left for the results, and for other programs.
constexpr double kWorkspaceFraction = 0.8;

class JobRunner {
 public:
  JobRunner(Session& session, JobPlan plan, int max_warp_count, const JobLauncher& launch)
      : session_(session), plan_(plan), max_warp_count_(max_warp_count), launch_(launch) {
    plan_.workspace_bytes = round_up<std::size_t>(plan.workspace_bytes + 1, 256);
  }

  void run_range(std::int64_t first, int count) {
    std::vector<int> pending;
    while (true) {
      const JobQueue queue = launch_jobs(first, count, pending);
      const Stream stream = session_.get_stream();
      const std::vector<std::uint8_t> finished = session_.download(queue.finished, count, stream);
      const auto is_finished = [&](int index) { return finished[index] != 0; };
      if (pending.empty()) {
        for (int index = 0; index < count; ++index) {
          if (!is_finished(index)) pending.push_back(index);
        }
      }
      std::erase_if(pending, is_finished);
      if (pending.empty()) return;
      plan_.workspace_bytes *= 4;
    }
  }

 private:
  int get_warp_count(int job_count) {
    const auto limit = std::size_t(kWorkspaceFraction * session_.get_available_bytes());
    if (limit < plan_.workspace_bytes) {
      throw OutOfDeviceMemory("one job needs up to " + std::to_string(plan_.workspace_bytes) +
                              " bytes on the GPU, but only " + std::to_string(limit) +
                              " are available; resample the curves, or use device=\"cpu\"");
    }
    return int(
        std::min<std::size_t>(std::min(job_count, max_warp_count_), limit / plan_.workspace_bytes));
  }

  // With no `pending` jobs, runs all `count`.
  JobQueue launch_jobs(std::int64_t first, int count, const std::vector<int>& pending) {
    JobQueue queue{};
    queue.workspace_bytes = plan_.workspace_bytes;
    queue.shared_bytes = plan_.shared_bytes;
    queue.first = first;
    queue.count = pending.empty() ? count : int(pending.size());
    queue.cancellation_flag = session_.get_cancellation_flag();
    const int warp_count = get_warp_count(queue.count);
    // Short jobs would queue at the counter if they were taken one by one.
    queue.chunk_size = plan_.has_short_jobs ? std::clamp(queue.count / (8 * warp_count), 1, 16) : 1;
    int* device_pending = nullptr;
    const auto lay_out = [&](char* memory) {
      WorkspaceLayout layout(memory);
      queue.next = layout.add_array<int>(1);
      queue.finished = layout.add_array<std::uint8_t>(count);
      device_pending = layout.add_array<int>(pending.size());
      queue.workspaces = layout.add_array<char>(warp_count * queue.workspace_bytes);
      return layout.get_size();
    };
    lay_out(session_.reserve_workspace(0, lay_out(nullptr)));
    const Stream stream = session_.get_stream();
    fill_bytes(queue.next, 0, sizeof(int), stream);
    fill_bytes(queue.finished, 0, count, stream);
    if (!pending.empty()) {
      copy_to_device(device_pending, pending.data(), pending.size() * sizeof(int), stream);
      queue.pending = device_pending;
    }
    launch_(queue, warp_count);
    return queue;
  }

  Session& session_;
  JobPlan plan_;
  const int max_warp_count_;
  const JobLauncher& launch_;
};

}  // namespace

void run_job_queue(Session& session, JobPlan plan, int max_warp_count, const JobLauncher& launch,
                   const ProgressCallback& report_progress) {
  using Clock = std::chrono::steady_clock;
  JobRunner runner(session, plan, max_warp_count, launch);
  double launch_size = plan.has_short_jobs ? kMaxJobsPerLaunch : 2 * max_warp_count;
  for (std::int64_t first = 0; first < plan.job_count;) {
    const int count = int(std::min<std::int64_t>(launch_size, plan.job_count - first));
    const auto start = Clock::now();
    runner.run_range(first, count);
    first += count;
    if (report_progress) report_progress(count);
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    launch_size = std::clamp<double>(launch_size * std::min(8., kLaunchSeconds / seconds),
                                     2 * max_warp_count, kMaxJobsPerLaunch);
  }
}

}  // namespace elasticurve::cuda
