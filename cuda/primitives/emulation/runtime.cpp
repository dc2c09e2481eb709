// Streams on the host. Each query runs one queued operation, so that code that does not wait for a
// stream reads stale memory, and an interrupt finds kernels that have yet to run.
#include <cstring>
#include <deque>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

#include "primitives/emulation/device.hpp"

namespace elasticurve::cuda {
namespace {

using Queue = std::deque<std::function<void()>>;

std::mutex device_mutex;

// The null stream is the calling thread's own, so that queues need no lock.
Queue& get_queue(Stream stream) {
  thread_local Queue default_queue;
  return stream ? *static_cast<Queue*>(stream) : default_queue;
}

}  // namespace

emulation::Device& emulation::get_device() {
  static Device device;
  return device;
}

void emulation::queue_kernel(const char* name, std::function<void()> body, LaunchShape shape,
                             int thread_count, Stream stream) {
  const int max_shared_bytes =
      thread_count > kWarpLanes ? get_block_shared_bytes(1) : kMaxSharedBytes;
  if (shape.block_count < 1 || shape.shared_bytes > max_shared_bytes)
    throw std::runtime_error(std::string("invalid launch shape for the kernel ") + name);
  get_queue(stream).push_back([=] {
    const std::lock_guard lock(device_mutex);
    Device& device = get_device();
    if (device.failing_kernel == name) {
      device.failing_kernel.clear();
      throw std::runtime_error(std::string("CUDA error injected into the kernel ") + name);
    }
    const LaneUsage usage = run_kernel(body, shape, thread_count, device.reverse_lanes);
    device.lane_usage[name].active += usage.active;
    device.lane_usage[name].occupied += usage.occupied;
  });
}

void select_device(int) {}
int get_multiprocessor_count(int) { return 1; }
// As on an H100.
int get_block_shared_bytes(int blocks_per_multiprocessor) {
  return (228 << 10) / blocks_per_multiprocessor - 1536;
}
Stream create_stream() { return new Queue; }
void* allocate_pinned(std::size_t byte_count) { return ::operator new(byte_count); }
void check_last_launch(const char*) {}

bool is_stream_idle(Stream stream) {
  if (get_queue(stream).empty()) return true;
  // An error discards the rest of the queue.
  Queue queue = std::exchange(get_queue(stream), {});
  queue.front()();
  queue.pop_front();
  get_queue(stream) = std::move(queue);
  return false;
}

void drain_stream(Stream stream) noexcept {
  try {
    while (!is_stream_idle(stream)) continue;
  } catch (const std::runtime_error&) {
  }
}

void copy_to_device(void* device, const void* host, std::size_t byte_count, Stream stream) {
  const char* bytes = static_cast<const char*>(host);
  get_queue(stream).push_back([device, staged = std::vector(bytes, bytes + byte_count)] {
    std::copy(staged.begin(), staged.end(), static_cast<char*>(device));
  });
}

void copy_to_host(void* host, const void* device, std::size_t byte_count, Stream stream) {
  get_queue(stream).push_back([=] { std::memcpy(host, device, byte_count); });
}

void fill_bytes(void* device, int value, std::size_t byte_count, Stream stream) {
  get_queue(stream).push_back([=] { std::memset(device, value, byte_count); });
}

}  // namespace elasticurve::cuda
