// The emulated device, and the controls that tests have over it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "primitives/runtime.hpp"

namespace elasticurve::cuda::emulation {

// Between two barriers, a warp takes as long as its busiest lane, and occupies all 32.
struct LaneUsage {
  std::int64_t active = 0, occupied = 0;
};

struct Device {
  bool reverse_lanes = false;  // Of even blocks; odd blocks run in the other order.
  std::string failing_kernel;  // Its next run is a device error.
  std::map<std::string, LaneUsage> lane_usage;
};

Device& get_device();

// Throws std::runtime_error on a device error, or if the lanes do not all reach a barrier.
LaneUsage run_kernel(const std::function<void()>& body, LaunchShape shape, int thread_count,
                     bool reverse_lanes);

void queue_kernel(const char* name, std::function<void()> body, LaunchShape shape, int thread_count,
                  Stream stream);

}  // namespace elasticurve::cuda::emulation
