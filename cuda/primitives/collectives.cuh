// Operations across the lanes of a warp. Every lane calls them together.
#pragma once

#include "primitives/warp.cuh"

namespace elasticurve::cuda {

// Consecutive lanes that work on one pair. Lanes past the last whole group belong to none.
struct LaneGroup {
  int size, index, lane;

  EC_FORCE_INLINE explicit LaneGroup(int lane_count)
      : size(lane_count), index(get_lane_index() / size), lane(get_lane_index() % size) {}

  EC_FORCE_INLINE int get_group_count() const { return kWarpLanes / size; }
  EC_FORCE_INLINE int get_global_index() const {
    return get_warp_index() * get_group_count() + index;
  }
  EC_FORCE_INLINE bool is_complete() const { return index < get_group_count(); }

  template <class T>
  EC_FORCE_INLINE T broadcast(T value, int source_lane) const {
    return shuffle(value, get_lane_index() - lane + source_lane);
  }

  // Bit k is the predicate of the group's lane k.
  EC_FORCE_INLINE unsigned vote(bool predicate) const {
    return ballot(predicate) >> (get_lane_index() - lane) & ~0u >> (kWarpLanes - size);
  }

  // Each lane gets the combination of its own value with those of all the lanes before it.
  template <class T, class Combine>
  EC_FORCE_INLINE T scan(T value, Combine combine) const {
    for (int offset = 1; offset < size; offset *= 2) {
      const T earlier = shuffle(value, get_lane_index() - (lane >= offset ? offset : 0));
      if (lane >= offset) value = combine(earlier, value);
    }
    return value;
  }
};

struct Add {
  template <class T>
  EC_FORCE_INLINE T operator()(T a, T b) const {
    return a + b;
  }
};

struct Maximum {
  template <class T>
  EC_FORCE_INLINE T operator()(T a, T b) const {
    return core::max(a, b);
  }
};

template <class T, class Combine>
EC_FORCE_INLINE T reduce_warp(T value, Combine combine) {
  return shuffle(LaneGroup(kWarpLanes).scan(value, combine), kWarpLanes - 1);
}

// Ends the warp once the host has set its flag. Reading it crosses the bus, so it is read at the
// first call and then every few milliseconds.
class CancellationPoller {
 public:
  EC_FORCE_INLINE explicit CancellationPoller(const volatile int* flag) : flag_(flag) {}

  // `work` is in grid cells, and equal in all lanes.
  EC_FORCE_INLINE void poll(std::int64_t work) {
    if (work < remaining_work_) {
      remaining_work_ -= int(work);
      return;
    }
    remaining_work_ = kWorkBetweenReads;
    if (ballot(get_lane_index() == 0 && *flag_)) exit_warp();
  }

 private:
  static constexpr int kWorkBetweenReads = 1 << 18;

  const volatile int* flag_;
  int remaining_work_ = 0;
};

}  // namespace elasticurve::cuda
