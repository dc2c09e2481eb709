#include "runtime/parallel_for.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

namespace elasticurve::cpu {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kMonitorPeriod = std::chrono::milliseconds(20);
// Large enough that the atomic counter is negligible beside jobs of a microsecond.
constexpr std::int64_t kMaxChunkSize = 32;
constexpr int kMinChunksPerWorker = 16;
// The minimum work of a job, in the units of check_cancellation.
constexpr int kWorkPerJob = 512;

struct Cancelled {};

class ParallelLoop {
 public:
  ParallelLoop(std::int64_t count, int workers, const Monitor& monitor, const Job& job)
      : count_(count), worker_count_(workers), monitor_(monitor), job_(job) {}

  // The calling thread is the first worker, and the only one that calls the monitor.
  void run() {
    std::vector<std::thread> threads;
    capture_exception([&] {
      threads.reserve(worker_count_ - 1);
      try {
        while (int(threads.size()) + 1 < worker_count_)
          threads.emplace_back([this] { run_thread(); });
      } catch (const std::system_error&) {
        // The thread limit is reached. Fewer threads give the same result.
      }
      run_chunks(true);
      wait_for_threads(threads.size());
    });
    for (std::thread& thread : threads) thread.join();
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  template <class Body>
  void capture_exception(Body body) {
    try {
      body();
    } catch (const Cancelled&) {
      // Another thread has stored the exception that caused this.
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!exception_) exception_ = std::current_exception();
      is_cancelled_ = true;
    }
  }

  void run_thread() {
    capture_exception([this] { run_chunks(false); });
    const std::lock_guard lock(mutex_);
    ++finished_thread_count_;
    thread_finished_.notify_one();
  }

  void run_chunks(bool calls_monitor) {
    std::int64_t unreported_count = 0;
    CpuContext context([&] {
      finished_count_ += std::exchange(unreported_count, 0);
      if (is_cancelled_) throw Cancelled{};
      if (calls_monitor) call_monitor();
    });
    while (true) {
      // Chunks shrink towards the end, so that the workers finish together.
      const std::int64_t chunk_size = std::clamp<std::int64_t>(
          (count_ - next_index_) / (kMinChunksPerWorker * worker_count_), 1, kMaxChunkSize);
      const std::int64_t first = next_index_.fetch_add(chunk_size);
      if (first >= count_) break;
      for (std::int64_t index = first; index < std::min(first + chunk_size, count_); ++index) {
        const core::ArenaScope scope(context);
        job_(context, index);
        ++unreported_count;
        context.check_cancellation(kWorkPerJob);
      }
    }
    finished_count_ += unreported_count;
  }

  void wait_for_threads(std::size_t thread_count) {
    std::unique_lock lock(mutex_);
    while (!thread_finished_.wait_for(lock, kMonitorPeriod,
                                      [&] { return finished_thread_count_ == thread_count; })) {
      lock.unlock();
      call_monitor();
      lock.lock();
    }
  }

  void call_monitor() {
    if (!monitor_ || Clock::now() - last_monitor_time_ < kMonitorPeriod) return;
    monitor_(finished_count_);
    last_monitor_time_ = Clock::now();
  }

  const std::int64_t count_;
  const int worker_count_;
  const Monitor& monitor_;
  const Job& job_;
  Clock::time_point last_monitor_time_ = Clock::now();
  std::atomic<std::int64_t> next_index_{0}, finished_count_{0};
  std::atomic<bool> is_cancelled_{false};
  std::mutex mutex_;
  std::condition_variable thread_finished_;
  std::size_t finished_thread_count_ = 0;
  std::exception_ptr exception_;
};

}  // namespace

Monitor make_preparation_monitor(const Monitor& monitor) {
  return monitor ? Monitor([&monitor](std::int64_t) { monitor(0); }) : Monitor();
}

void parallel_for(std::int64_t count, int workers, const Monitor& monitor, const Job& job) {
  if (count > 0)
    ParallelLoop(count, int(std::clamp<std::int64_t>(workers, 1, count)), monitor, job).run();
}

}  // namespace elasticurve::cpu
