// Runs a kernel's own source on the host, one block after another.
#include "primitives/emulation/warp.hpp"

#include <setjmp.h>
#include <ucontext.h>

#include <cstring>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "primitives/block.cuh"

namespace elasticurve::cuda {
namespace {

// Jumps that leave the signal mask alone, since swapcontext makes a system call for it.
[[noreturn]] void jump_to(sigjmp_buf target) { siglongjmp(target, 1); }

void switch_fibre(sigjmp_buf own, sigjmp_buf target) {
  if (sigsetjmp(own, 0) == 0) jump_to(target);
}

class EmulatedGrid {
 public:
  EmulatedGrid(const std::function<void()>& body, LaunchShape shape, int thread_count)
      : block_count(shape.block_count),
        shared_memory(shape.shared_bytes),
        body_(body),
        fibres_(thread_count) {
    current = this;
    for (turn_ = 0; turn_ < thread_count; ++turn_) create_fibre();
  }

  void run_block(int index, bool reverse_lanes) {
    block_index = index, is_reversed_ = reverse_lanes, turn_ = 0;
    std::fill(shared_memory.begin(), shared_memory.end(), 0xFF);
    switch_fibre(scheduler_, fibres_[0].restart);
    if (error_) throw std::runtime_error(error_);
  }

  int get_thread() const { return is_reversed_ ? int(fibres_.size()) - 1 - turn_ : turn_; }

  enum class Barrier { warp, block, exit };

  // A warp repeats its turns after a warp barrier, and passes them on after any other.
  void wait_at_barrier(Barrier barrier) {
    if (turn_ % kWarpLanes == 0) warp_barrier_ = barrier;
    if (turn_ == 0) block_barrier_ = barrier;
    if (barrier != warp_barrier_ || (barrier != Barrier::warp && barrier != block_barrier_))
      fail("the threads of a block did not all reach a barrier");
    Fibre& own = fibres_[turn_];
    own.has_started = barrier != Barrier::exit;
    if (++turn_ % kWarpLanes == 0) {
      ++barrier_count_;
      lane_usage.active += std::accumulate(work_, work_ + kWarpLanes, std::int64_t{0});
      lane_usage.occupied += kWarpLanes * *std::max_element(work_, work_ + kWarpLanes);
      std::fill_n(work_, kWarpLanes, 0);
      turn_ = barrier == Barrier::warp ? turn_ - kWarpLanes : turn_ % int(fibres_.size());
      if (barrier == Barrier::exit && turn_ == 0) jump_to(scheduler_);
    }
    Fibre& next = fibres_[turn_];
    switch_fibre(own.resume, next.has_started ? next.resume : next.restart);
  }

  void fail(const char* message) {
    error_ = message;
    jump_to(scheduler_);
  }

  // Returns every lane's value. Two mailboxes alternate, so that one barrier serves each exchange.
  const auto& exchange(const void* value, std::size_t byte_count) {
    auto& mailbox = mailboxes_[barrier_count_ % 2];
    std::memcpy(mailbox[get_thread() % kWarpLanes], value, byte_count);
    wait_at_barrier(Barrier::warp);
    return mailbox;
  }

  void add_work(int unit_count) { work_[turn_ % kWarpLanes] += unit_count; }

  static inline thread_local EmulatedGrid* current = nullptr;
  const int block_count;
  int block_index = 0;
  std::vector<unsigned char> shared_memory;
  emulation::LaneUsage lane_usage;

 private:
  static constexpr std::size_t kStackBytes = 256 << 10;

  struct Fibre {
    sigjmp_buf restart, resume;
    bool has_started = false;
    std::unique_ptr<char[]> stack{new char[kStackBytes]};
  };

  void create_fibre() {
    ucontext_t context;
    getcontext(&context);
    context.uc_link = nullptr;
    context.uc_stack.ss_sp = fibres_[turn_].stack.get();
    context.uc_stack.ss_size = kStackBytes;
    makecontext(&context, enter_fibre, 0);
    if (sigsetjmp(scheduler_, 0) == 0) setcontext(&context);
  }

  // Each block restarts the fibre from this frame, which is never left.
  static void enter_fibre() {
    if (sigsetjmp(current->fibres_[current->turn_].restart, 0) == 0) jump_to(current->scheduler_);
    current->fibres_[current->turn_].has_started = true;
    current->body_();
    current->wait_at_barrier(Barrier::exit);
  }

  const std::function<void()>& body_;
  sigjmp_buf scheduler_;
  std::vector<Fibre> fibres_;  // By turn.
  unsigned char mailboxes_[2][kWarpLanes][kMaxShuffleBytes];
  std::int64_t work_[kWarpLanes] = {};
  int turn_ = 0;
  Barrier warp_barrier_{}, block_barrier_{};  // Where the first thread of each waits.
  unsigned barrier_count_ = 0;
  bool is_reversed_ = false;
  const char* error_ = nullptr;
};

}  // namespace

int get_lane_index() { return EmulatedGrid::current->get_thread(); }
int get_thread_index() { return EmulatedGrid::current->get_thread(); }
int get_warp_index() { return EmulatedGrid::current->block_index; }
int get_warp_count() { return EmulatedGrid::current->block_count; }
void* get_shared_memory() { return EmulatedGrid::current->shared_memory.data(); }
void synchronize_warp() { EmulatedGrid::current->wait_at_barrier(EmulatedGrid::Barrier::warp); }
void synchronize_block() { EmulatedGrid::current->wait_at_barrier(EmulatedGrid::Barrier::block); }
void exit_warp() { EmulatedGrid::current->wait_at_barrier(EmulatedGrid::Barrier::exit); }
void raise_device_error() { EmulatedGrid::current->fail("a kernel raised a device error"); }
void count_work(int unit_count) { EmulatedGrid::current->add_work(unit_count); }

unsigned ballot(bool predicate) {
  const auto& predicates = EmulatedGrid::current->exchange(&predicate, 1);
  unsigned mask = 0;
  for (int lane = 0; lane < kWarpLanes; ++lane) mask |= unsigned(predicates[lane][0]) << lane;
  return mask;
}

void shuffle_bytes(void* value, std::size_t byte_count, int source_lane) {
  const auto& values = EmulatedGrid::current->exchange(value, byte_count);
  std::memcpy(value, values[unsigned(source_lane) % kWarpLanes], byte_count);
}

emulation::LaneUsage emulation::run_kernel(const std::function<void()>& body, LaunchShape shape,
                                           int thread_count, bool reverse_lanes) {
  const auto grid = std::make_unique<EmulatedGrid>(body, shape, thread_count);
  for (int index = 0; index < shape.block_count; ++index)
    grid->run_block(index, reverse_lanes != (index % 2 == 1));
  return grid->lane_usage;
}

}  // namespace elasticurve::cuda
