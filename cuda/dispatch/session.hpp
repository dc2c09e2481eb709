// The streams, workspaces and cancellation of one call on one GPU.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "dispatch/launch_parameters.hpp"
#include "kernels/transform_tasks.hpp"
#include "primitives/runtime.hpp"

namespace elasticurve::cuda {

using DeviceBuffer = std::shared_ptr<char>;
// Takes the number of pairs that have just finished.
using ProgressCallback = std::function<void(std::int64_t)>;

// The caller owns device memory; the dispatch layer tells it how much each workspace needs.
struct HostCallbacks {
  std::function<DeviceBuffer(std::size_t)> allocate;
  std::function<std::size_t()> get_free_bytes;
  std::function<void()> check_interrupt;  // Throws to cancel.
};

struct OutOfDeviceMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Statistics {
  std::map<std::string, std::int64_t> launch_counts;  // By kernel.
  std::int64_t traced_pair_count = 0;                 // By the DP and the monotone runs.
  std::int64_t deferred_pair_count = 0;               // From a staged kernel to the general one.
  std::size_t max_workspace_bytes = 0;
};

// Lays arrays out one after another. With no memory it only measures them.
class WorkspaceLayout {
 public:
  explicit WorkspaceLayout(char* memory = nullptr) : base_(std::uintptr_t(memory)) {}

  template <class T>
  T* add_array(std::size_t count) {
    const std::size_t offset = size_;
    size_ += round_up<std::size_t>(count * sizeof(T), kAlignment);
    return reinterpret_cast<T*>(base_ + offset);
  }

  std::size_t get_size() const { return size_; }

 private:
  static constexpr std::size_t kAlignment = 256;
  std::uintptr_t base_;
  std::size_t size_ = 0;
};

class Session {
 public:
  static constexpr int kMaxStreamCount = 8;

  Session(int device_index, Stream caller_stream, HostCallbacks host, LaunchParameters parameters);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // When this returns or throws, no kernel of the session is running, so the caller may free its
  // memory.
  void run(const std::function<void()>& body);

  // Stream 0 is the caller's. The others may be used only after a wait for it, as in `upload`.
  Stream get_stream(int index = 0) const;
  // Pinned memory for one stream's results.
  BatchCounters* get_host_counters(int stream_index) const;
  TransformFlags* get_transform_flags() const;
  const volatile int* get_cancellation_flag() const;

  // These two poll, so that an interrupt or a device error ends the wait with an exception.
  void wait_until(const std::function<bool()>& is_done);
  void wait_for_stream(Stream stream);

  DeviceBuffer allocate(std::size_t byte_count) { return host_.allocate(byte_count); }
  // An idle stream's workspace. Its contents are lost if it has to grow.
  char* reserve_workspace(int stream_index, std::size_t byte_count);
  void release_workspaces();
  // What was free before the first workspace was reserved.
  std::size_t get_available_bytes();
  // The limit on the staged kernels' workspace, for each stream.
  std::size_t get_max_batch_bytes();

  // A copy that lasts until the next upload.
  template <class T>
  const T* upload(const std::vector<T>& values) {
    return static_cast<const T*>(upload_bytes(values.data(), values.size() * sizeof(T)));
  }

  template <class T>
  std::vector<T> download(const T* values, std::size_t count, Stream stream) {
    std::vector<T> copy(count);
    wait_for_stream(stream);
    copy_to_host(copy.data(), values, count * sizeof(T), stream);
    while (!is_stream_idle(stream)) continue;  // No interrupt may free `copy` before this.
    return copy;
  }

  template <class Task>
  int get_resident_warp_count() const {
    return multiprocessor_count * Task::kWarpsPerMultiprocessor;
  }

  template <class Task>
  void launch(const Task& task, LaunchShape shape, Stream stream) {
    ++statistics.launch_counts[Task::kName];
    launch_kernel(task, shape, stream);
  }

  const LaunchParameters parameters;
  const int multiprocessor_count;
  Statistics statistics;

 private:
  struct Resources;
  struct Workspace {
    DeviceBuffer buffer;
    std::size_t byte_count = 0;
  };

  char* reserve(Workspace& workspace, std::size_t byte_count);
  const void* upload_bytes(const void* values, std::size_t byte_count);

  const int device_index_;
  const Stream caller_stream_;
  const HostCallbacks host_;
  Resources* resources_;
  Workspace workspaces_[kMaxStreamCount], upload_;
  std::size_t available_bytes_ = 0;
  std::chrono::steady_clock::time_point next_interrupt_check_;
};

}  // namespace elasticurve::cuda
