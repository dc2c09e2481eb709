// The execution context of one CPU thread, and the contract of every Context.
//
// On a GPU, a Context is a group of threads with identical control flow. Algorithms therefore write
// to shared memory only inside for_each (parallel, in any order) and run_single (one thread).
#pragma once

#include <functional>

#include "runtime/arena.hpp"
#include "runtime/kernels.hpp"

namespace elasticurve::cpu {

class CpuContext {
 public:
  using Mark = Arena::Mark;
  // Iterations of a for_each that are equal modulo this never run concurrently.
  static constexpr int kThreadCount = 1;
  // The lanes of a CylinderTask that use its workspace at the same time.
  static constexpr int kCylinderPitch = core::kMaxLanes;

  // `checkpoint` is called every few milliseconds of work, and may throw to cancel it.
  explicit CpuContext(std::function<void()> checkpoint) : checkpoint_(std::move(checkpoint)) {}
  ~CpuContext() {
    arena_.release(start_);
    arena_.shrink_capacity();
  }
  CpuContext(const CpuContext&) = delete;
  CpuContext& operator=(const CpuContext&) = delete;

  Mark get_mark() const { return arena_.get_mark(); }
  void release(Mark mark) { arena_.release(mark); }
  void* allocate_bytes(std::size_t byte_count) { return arena_.allocate(byte_count); }
  // Allocates from the fastest memory that has the capacity.
  float* allocate_local_floats(std::size_t count) { return core::allocate<float>(*this, count); }

  template <class Body>
  EC_FORCE_INLINE void for_each(int count, Body body) {
    for (int index = 0; index < count; ++index) body(index);
  }

  template <class Body>
  EC_FORCE_INLINE auto run_single(Body body) {
    return body();
  }

  // Like for_each; returns the sum of term(index).
  template <class Term>
  EC_FORCE_INLINE double reduce_sum(int count, Term term) {
    double sum = 0;
    for (int index = 0; index < count; ++index) sum += term(index);
    return sum;
  }

  // Calls write(index, sum of term(0) to term(index)) for each index.
  template <class Term, class Write>
  void inclusive_scan(int count, Term term, Write write) {
    double sum = 0;
    for (int index = 0; index < count; ++index) write(index, sum += term(index));
  }

  // These four are safe inside for_each. release_unused may undo the tail of the latest fetch_add.
  int fetch_add(int* counter, int amount) { return (*counter += amount) - amount; }
  void release_unused(int* counter, int amount) { *counter -= amount; }
  void atomic_min(int* minimum, int value) { *minimum = std::min(*minimum, value); }
  void atomic_max(int* maximum, int value) { *maximum = std::max(*maximum, value); }

  // `work` is the amount done since the last call, in cells of a SIMD kernel.
  void check_cancellation(std::int64_t work) {
    if ((work_ += work) < kWorkBetweenCheckpoints) return;
    work_ = 0;
    if (checkpoint_) checkpoint_();
  }

  void compute_run_row(const core::RunRow& row) { kernels_.compute_run_row(row); }
  std::int64_t search_run_blocks(const core::RunBlockSearch& search) {
    return kernels_.search_run_blocks(search);
  }
  void compute_dp_row(const core::DpRow& row) { kernels_.compute_dp_row(row); }
  void compute_bound_diagonal(const core::BoundDiagonal& diagonal) {
    kernels_.compute_bound_diagonal(diagonal);
  }
  void compute_single_line_diagonal(const core::SingleLineDiagonal& diagonal) {
    kernels_.compute_single_line_diagonal(diagonal);
  }
  void run_cylinder_dp(const core::CylinderTask& task) { kernels_.run_cylinder_dp(task); }
  void multiply_weights(const core::MatrixVectorTask& task) { kernels_.multiply_weights(task); }
  void update_weights(const core::WeightUpdateTask& task) { kernels_.update_weights(task); }
  void scan_poses(const core::PoseScanTask& task) {
    for (int start = 0; start < task.start_count; ++start) {
      kernels_.scan_poses(task, start);
      check_cancellation(std::int64_t(task.n) * task.m * task.rotation_count);
    }
  }

 private:
  // About a millisecond for planar curves.
  static constexpr std::int64_t kWorkBetweenCheckpoints = 1 << 18;

  static Arena& get_thread_arena() {
    thread_local Arena arena;
    return arena;
  }

  Arena& arena_ = get_thread_arena();
  const Mark start_ = arena_.get_mark();
  const Kernels& kernels_ = get_active_kernels();
  std::function<void()> checkpoint_;
  std::int64_t work_ = 0;
};

}  // namespace elasticurve::cpu
