// A stack allocator whose blocks are reused from pair to pair.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace elasticurve::cpu {

class Arena {
 public:
  struct Mark {
    std::size_t block_count, used_bytes;
  };

  Mark get_mark() const { return top_; }
  void release(Mark mark) { top_ = mark; }

  void* allocate(std::size_t byte_count) {
    if (!kSanitized) byte_count = (byte_count + kAlignment - 1) / kAlignment * kAlignment;
    if (kSanitized || top_.block_count == 0 ||
        top_.used_bytes + byte_count > blocks_[top_.block_count - 1].size) {
      open_block(byte_count);
    }
    void* pointer = blocks_[top_.block_count - 1].data.get() + top_.used_bytes;
    top_.used_bytes += byte_count;
    return pointer;
  }

  // Frees the unused blocks beyond kMaxRetainedBytes.
  void shrink_capacity() {
    std::size_t kept_count = 0, byte_count = 0;
    for (; kept_count < blocks_.size(); ++kept_count) {
      byte_count += blocks_[kept_count].size;
      if (kept_count >= top_.block_count && byte_count > kMaxRetainedBytes) break;
    }
    blocks_.resize(kept_count);
  }

 private:
  // AddressSanitizer detects an overrun only if each allocation has its own block.
#if defined(EC_SANITIZE)
  static constexpr bool kSanitized = true;
#else
  static constexpr bool kSanitized = false;
#endif
  static constexpr std::size_t kAlignment = 64;
  // One block fits pairs of a few hundred points; the retained blocks fit a few thousand.
  static constexpr std::size_t kBlockBytes = 4 << 20, kMaxRetainedBytes = 32 << 20;
  static constexpr double kMaxMemoryFraction = 0.75;

  struct BlockDeleter {
    void operator()(std::byte* data) const {
      ::operator delete(data, std::align_val_t{kAlignment});
    }
  };
  struct Block {
    std::unique_ptr<std::byte, BlockDeleter> data;
    std::size_t size = 0;
  };

  // With overcommit, the allocation would succeed and the kernel would later kill the process.
  void check_memory_limit(std::size_t byte_count) const {
    static const double physical_bytes =
        double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
    if (byte_count <= kBlockBytes) return;
    for (const Block& block : blocks_) byte_count += block.size;
    if (double(byte_count) > kMaxMemoryFraction * physical_bytes) throw std::bad_alloc();
  }

  void open_block(std::size_t byte_count) {
    if (blocks_.size() == top_.block_count) blocks_.emplace_back();
    Block& block = blocks_[top_.block_count];
    if (kSanitized || !block.data || block.size < byte_count) {
      const std::size_t size = kSanitized ? byte_count : std::max(byte_count, kBlockBytes);
      block = {};
      check_memory_limit(size);
      block.data.reset(static_cast<std::byte*>(::operator new(size, std::align_val_t{kAlignment})));
      block.size = size;
    }
    top_ = {top_.block_count + 1, 0};
  }

  std::vector<Block> blocks_;
  Mark top_{0, 0};
};

}  // namespace elasticurve::cpu
