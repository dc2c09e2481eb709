// All that a kernel with kBlockThreads threads a block needs of the hardware and of CUB.
// emulation/block.hpp has the same for the host.
#pragma once

#include "primitives/warp.cuh"

namespace elasticurve::cuda {

template <class T>
struct BlockScan {
  T prefix, total;  // Of the threads before this one, and of all.
};

}  // namespace elasticurve::cuda

#if !defined(__CUDACC__)
#include "primitives/emulation/block.hpp"
#else

#include <cub/block/block_scan.cuh>

namespace elasticurve::cuda {

EC_FORCE_INLINE int get_thread_index() { return threadIdx.x; }
EC_FORCE_INLINE int get_block_index() { return blockIdx.x; }
EC_FORCE_INLINE int get_block_count() { return gridDim.x; }

// Every thread calls these two together.
EC_FORCE_INLINE void synchronize_block() { __syncthreads(); }

// Its order of operations is fixed. Two calls need a synchronize_block between them.
template <class T, class Combine>
EC_FORCE_INLINE BlockScan<T> scan_block(T value, T identity, Combine combine) {
  using Scan = cub::BlockScan<T, kBlockThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage storage;
  BlockScan<T> result;
  Scan(storage).ExclusiveScan(value, result.prefix, identity, combine, result.total);
  return result;
}

}  // namespace elasticurve::cuda

#endif
