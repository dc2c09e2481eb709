// A block of several warps on the host. Each warp runs alone from one block barrier to the next.
#pragma once

namespace elasticurve::cuda {

int get_thread_index();
inline int get_block_index() { return get_warp_index(); }
inline int get_block_count() { return get_warp_count(); }

void synchronize_block();

template <class T, class Combine>
BlockScan<T> scan_block(T value, T identity, Combine combine) {
  static thread_local T prefixes[kBlockThreads + 1];
  prefixes[get_thread_index() + 1] = value;
  synchronize_block();
  if (get_thread_index() == 0) {
    prefixes[0] = identity;
    for (int index = 1; index <= kBlockThreads; ++index)
      prefixes[index] = combine(prefixes[index - 1], prefixes[index]);
  }
  synchronize_block();
  return {prefixes[get_thread_index()], prefixes[kBlockThreads]};
}

}  // namespace elasticurve::cuda
