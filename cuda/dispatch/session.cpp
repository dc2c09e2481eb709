#include "dispatch/session.hpp"

#include <mutex>
#include <thread>

namespace elasticurve::cuda {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A sleep lasts at least 50 µs longer than requested, so short waits spin.
constexpr auto kSpinTime = 5ms, kInterruptInterval = 10ms;
constexpr auto kSleepTime = 20us;

}  // namespace

// Creating streams and pinning memory take longer than a small call, so sessions reuse them.
struct Session::Resources {
  struct Pinned {
    volatile int cancellation_flag;
    BatchCounters counters[kMaxStreamCount];
    TransformFlags transform_flags;
  };
  Pinned* pinned = static_cast<Pinned*>(allocate_pinned(sizeof(Pinned)));
  std::vector<Stream> streams;

  static inline std::mutex pool_mutex;
  // Never destroyed: the CUDA runtime may shut down first.
  static inline auto& pool = *new std::multimap<int, Resources*>;
};

Session::Session(int device_index, Stream caller_stream, HostCallbacks host,
                 LaunchParameters launch_parameters)
    : parameters(launch_parameters),
      multiprocessor_count(get_multiprocessor_count(device_index)),
      device_index_(device_index),
      caller_stream_(caller_stream),
      host_(std::move(host)) {
  if (parameters.stream_count < 1 || parameters.stream_count > kMaxStreamCount)
    throw std::invalid_argument("stream_count must be from 1 to 8, got " +
                                std::to_string(parameters.stream_count));
  select_device(device_index);
  const std::lock_guard lock(Resources::pool_mutex);
  const auto unused = Resources::pool.extract(device_index);
  resources_ = unused ? unused.mapped() : new Resources;
  while (int(resources_->streams.size()) < parameters.stream_count - 1)
    resources_->streams.push_back(create_stream());
}

Session::~Session() {
  const std::lock_guard lock(Resources::pool_mutex);
  Resources::pool.emplace(device_index_, resources_);
}

void Session::run(const std::function<void()>& body) {
  resources_->pinned->cancellation_flag = 0;
  next_interrupt_check_ = Clock::now() + kInterruptInterval;
  try {
    body();
  } catch (...) {
    resources_->pinned->cancellation_flag = 1;
    for (int index = 0; index < parameters.stream_count; ++index) drain_stream(get_stream(index));
    throw;
  }
}

Stream Session::get_stream(int index) const {
  return index == 0 ? caller_stream_ : resources_->streams[index - 1];
}

TransformFlags* Session::get_transform_flags() const {
  return &resources_->pinned->transform_flags;
}

BatchCounters* Session::get_host_counters(int stream_index) const {
  return resources_->pinned->counters + stream_index;
}

const volatile int* Session::get_cancellation_flag() const {
  return &resources_->pinned->cancellation_flag;
}

void Session::wait_until(const std::function<bool()>& is_done) {
  const auto start = Clock::now();
  for (auto now = start;; now = Clock::now()) {
    if (now >= next_interrupt_check_) {
      host_.check_interrupt();
      next_interrupt_check_ = now + kInterruptInterval;
    }
    if (is_done()) return;
    if (now - start > kSpinTime) std::this_thread::sleep_for(kSleepTime);
  }
}

void Session::wait_for_stream(Stream stream) {
  wait_until([&] { return is_stream_idle(stream); });
}

char* Session::reserve(Workspace& workspace, std::size_t byte_count) {
  if (byte_count > workspace.byte_count) {
    workspace = {};
    workspace = {allocate(byte_count), byte_count};
  }
  return workspace.buffer.get();
}

char* Session::reserve_workspace(int stream_index, std::size_t byte_count) {
  char* memory = reserve(workspaces_[stream_index], byte_count);
  std::size_t total = 0;
  for (const Workspace& workspace : workspaces_) total += workspace.byte_count;
  statistics.max_workspace_bytes = std::max(statistics.max_workspace_bytes, total);
  return memory;
}

void Session::release_workspaces() {
  for (Workspace& workspace : workspaces_) workspace = {};
}

std::size_t Session::get_available_bytes() {
  if (available_bytes_ == 0) available_bytes_ = host_.get_free_bytes();
  return available_bytes_;
}

std::size_t Session::get_max_batch_bytes() {
  return std::min<std::size_t>(parameters.max_staged_bytes, get_available_bytes() / 2) /
         parameters.stream_count;
}

const void* Session::upload_bytes(const void* values, std::size_t byte_count) {
  char* copy = reserve(upload_, byte_count);
  if (byte_count > 0) copy_to_device(copy, values, byte_count, get_stream());
  wait_for_stream(get_stream());  // Every stream reads it.
  return copy;
}

}  // namespace elasticurve::cuda
