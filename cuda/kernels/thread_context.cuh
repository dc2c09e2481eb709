// One GPU thread as a Context for the serial steps in cpp/src; runtime/cpu_context.hpp describes
// each call.
#pragma once

#include "kernels/stage_tasks.hpp"
#include "primitives/warp.cuh"

namespace elasticurve::cuda {

class ThreadContext {
 public:
  using Mark = std::size_t;

  // The dispatch layer sizes the memory for the worst case.
  EC_FORCE_INLINE explicit ThreadContext(char* memory = nullptr, std::size_t capacity = 0)
      : memory_(memory), capacity_(capacity) {}

  EC_FORCE_INLINE Mark get_mark() const { return used_; }
  EC_FORCE_INLINE void release(Mark mark) { used_ = mark; }

  EC_FORCE_INLINE void* allocate_bytes(std::size_t byte_count) {
    void* memory = memory_ + used_;
    used_ += round_up(byte_count, kThreadAlignment);
    if (used_ > capacity_) raise_device_error();
    return memory;
  }

  template <class Body>
  EC_FORCE_INLINE void for_each(int count, Body body) {
    for (int index = 0; index < count; ++index) body(index);
  }

  template <class Body>
  EC_FORCE_INLINE auto run_single(Body body) {
    return body();
  }

  template <class Term>
  EC_FORCE_INLINE double reduce_sum(int count, Term term) {
    double total = 0;
    for_each(count, [&](int index) { total += term(index); });
    return total;
  }

  EC_FORCE_INLINE void check_cancellation(std::int64_t) {}

 private:
  char* memory_;
  std::size_t capacity_, used_ = 0;
};

// Calls body(index) on one thread for each index. Consecutive indices go to different warps, so
// that a few items do not wait for each other's branches.
template <class Body>
EC_FORCE_INLINE void for_each_item(int item_count, Body body) {
  const std::int64_t warp_count = get_warp_count();
  for (std::int64_t index = get_lane_index() * warp_count + get_warp_index(); index < item_count;
       index += kWarpLanes * warp_count) {
    body(int(index));
  }
}

}  // namespace elasticurve::cuda
