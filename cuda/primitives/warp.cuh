// All that the kernels need of the hardware. emulation/warp.hpp has the same for the host.
#pragma once

#include <cstring>

#include "base/math.hpp"
#include "primitives/runtime.hpp"

#if !defined(__CUDACC__)
#include "primitives/emulation/warp.hpp"
#else

#define EC_PRAGMA(text) _Pragma(#text)
#define EC_UNROLL(...) EC_PRAGMA(unroll __VA_ARGS__)

namespace elasticurve::cuda {

inline constexpr unsigned kAllLanes = 0xFFFFFFFFu;

EC_FORCE_INLINE int get_lane_index() { return threadIdx.x; }
EC_FORCE_INLINE int get_warp_index() { return blockIdx.x; }
EC_FORCE_INLINE int get_warp_count() { return gridDim.x; }

EC_FORCE_INLINE void* get_shared_memory() {
  extern __shared__ double2 shared_memory[];
  return shared_memory;
}

// Every lane calls these four together.
EC_FORCE_INLINE void synchronize_warp() { __syncwarp(); }
EC_FORCE_INLINE unsigned ballot(bool predicate) { return __ballot_sync(kAllLanes, predicate); }
EC_FORCE_INLINE void exit_warp() { asm volatile("exit;"); }

template <class T>
EC_FORCE_INLINE T shuffle(T value, int source_lane) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof value);
  for (unsigned& word : words) word = __shfl_sync(kAllLanes, word, source_lane);
  memcpy(&value, words, sizeof value);
  return value;
}

template <class T>
EC_FORCE_INLINE T atomic_add(T* counter, T amount) {
  return atomicAdd(counter, amount);
}
EC_FORCE_INLINE void atomic_min(int* minimum, int value) { atomicMin(minimum, value); }
EC_FORCE_INLINE void atomic_max(int* maximum, int value) { atomicMax(maximum, value); }

// Of a mask that is not 0.
EC_FORCE_INLINE int find_first_bit(unsigned mask) { return __ffs(mask) - 1; }
EC_FORCE_INLINE int find_last_bit(unsigned mask) { return 31 - __clz(mask); }

// One instruction on Hopper.
EC_FORCE_INLINE int max_of_three(int a, int b, int c) { return __vimax3_s32(a, b, c); }

EC_FORCE_INLINE void prefetch(const void* address) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

EC_FORCE_INLINE void raise_device_error() { __trap(); }

// Only the emulation counts, to give each kernel's fraction of active lanes.
EC_FORCE_INLINE void count_work(int) {}

}  // namespace elasticurve::cuda

#endif
