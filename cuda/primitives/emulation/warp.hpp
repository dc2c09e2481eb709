// A warp on the host, for tests: 32 fibres that each run alone from one barrier to the next. That
// is the worst-case schedule of a GPU, so a missing barrier gives a wrong result here.
#pragma once

#include <algorithm>
#include <bit>

#include "primitives/emulation/device.hpp"

#define EC_UNROLL(...)

namespace elasticurve::cuda {

int get_lane_index();
int get_warp_index();
int get_warp_count();
void* get_shared_memory();

void synchronize_warp();
unsigned ballot(bool predicate);
void exit_warp();

inline constexpr std::size_t kMaxShuffleBytes = 128;
void shuffle_bytes(void* value, std::size_t byte_count, int source_lane);

template <class T>
T shuffle(T value, int source_lane) {
  static_assert(sizeof value <= kMaxShuffleBytes);
  shuffle_bytes(&value, sizeof value, source_lane);
  return value;
}

template <class T>
T atomic_add(T* counter, T amount) {
  return (*counter += amount) - amount;
}
inline void atomic_min(int* minimum, int value) { *minimum = std::min(*minimum, value); }
inline void atomic_max(int* maximum, int value) { *maximum = std::max(*maximum, value); }

inline int find_first_bit(unsigned mask) { return std::countr_zero(mask); }
inline int find_last_bit(unsigned mask) { return int(std::bit_width(mask)) - 1; }
inline int max_of_three(int a, int b, int c) { return std::max({a, b, c}); }
inline void prefetch(const void*) {}

void raise_device_error();
void count_work(int unit_count);

}  // namespace elasticurve::cuda
