// A block as a Context for the training of a network; runtime/cpu_context.hpp describes each call.
// All threads follow the same control flow, and wait for each other before and after any write.
#pragma once

#include "arithmetic/weights.hpp"
#include "kernels/stage_tasks.hpp"
#include "primitives/block.cuh"
#include "primitives/collectives.cuh"

namespace elasticurve::cuda {

class BlockContext {
 public:
  // The dispatch layer has measured the memory.
  EC_FORCE_INLINE BlockContext(char* memory, std::size_t capacity, std::size_t alignment,
                               const volatile int* cancellation_flag)
      : memory_(memory),
        capacity_(capacity),
        alignment_(alignment),
        cancellation_flag_(cancellation_flag) {}

  EC_FORCE_INLINE void* allocate_bytes(std::size_t byte_count) {
    void* memory = memory_ + used_;
    used_ += round_up(byte_count, alignment_);
    if (used_ > capacity_) raise_device_error();
    return memory;
  }

  template <class Body>
  EC_FORCE_INLINE void for_each(int count, Body body) {
    synchronize_block();
    visit_strided(count, body);
    synchronize_block();
  }

  template <class Body>
  EC_FORCE_INLINE void run_single(Body body) {
    for_each(1, [&](int) { body(); });
  }

  // Returns the value of body() on thread 0, to all threads.
  template <class Body>
  EC_FORCE_INLINE int broadcast_result(Body body) {
    return reduce_sum(1, [&](int) { return body(); });
  }

  // This and the scan accumulate in the type of the terms.
  template <class Term>
  EC_FORCE_INLINE auto reduce_sum(int count, Term term) {
    decltype(term(0)) sum = 0;
    synchronize_block();
    visit_strided(count, [&](int index) { sum += term(index); });
    return scan_block(sum, {}, Add{}).total;
  }

  // Each thread takes consecutive indices, so there is one scan across threads. It calls `term`
  // twice for each index, and `write` must not change any term.
  template <class Term, class Write>
  EC_FORCE_INLINE void inclusive_scan(int count, Term term, Write write) {
    const Chunk chunk = get_chunk(count, get_thread_index());
    decltype(term(0)) sum = 0;
    synchronize_block();
    EC_UNROLL(1)
    for (int index = chunk.first; index < chunk.end; ++index) sum += term(index);
    sum = scan_block(sum, {}, Add{}).prefix;
    EC_UNROLL(1)
    for (int index = chunk.first; index < chunk.end; ++index) write(index, sum += term(index));
    count_work(chunk.end - chunk.first);
    synchronize_block();
  }

  // Overloads the function in solvers/resnet/spline.hpp, whose loop over one key is serial. The
  // thread in whose chunk a key ends stores its sum, and a scan brings it the earlier chunks' part.
  template <class GetKey, class Term, class Sum>
  friend EC_FORCE_INLINE void sum_by_key(BlockContext&, int count, int key_count, GetKey get_key,
                                         Term term, Sum* sums) {
    const Chunk chunk = get_chunk(count, get_thread_index());
    synchronize_block();
    visit_strided(key_count, [&](int key) { sums[key] = {}; });
    int max_key = 0;
    EC_UNROLL(1)
    for (int index = chunk.first; index < chunk.end; ++index)
      max_key = core::max(max_key, get_key(index));
    KeyedSum<Sum> last{scan_block(max_key, 0, Maximum{}).prefix, {}};
    synchronize_block();
    EC_UNROLL(1)
    for (int index = chunk.first; index < chunk.end; ++index) {
      const KeyedSum<Sum> item{get_key(index), term(index)};
      if (item.key > last.key) sums[last.key] = last.sum;
      last = AddKeyedSums{}(last, item);
    }
    count_work(chunk.end - chunk.first);
    const auto [carry, total] = scan_block(last, {}, AddKeyedSums{});
    if (last.key > carry.key) sums[carry.key] = sums[carry.key] + carry.sum;
    if (get_thread_index() == 0) sums[total.key] = total.sum;
    synchronize_block();
  }

  // Overloads the function in solvers/resnet/parameters.hpp, so that the gradient is never stored.
  template <class GetGradient>
  friend EC_FORCE_INLINE void update_parameters(BlockContext& context, core::Weights row,
                                                core::OptimizerStep update,
                                                GetGradient get_gradient) {
    context.for_each(row.column_count, [&](int column) {
      core::update_weight(row, column, update, float(get_gradient(column)));
    });
  }

  // In these two, four lanes take a row of one block of columns, 16 bytes each, so a warp's access
  // is 512 contiguous bytes.
  EC_FORCE_INLINE void multiply_weights(const core::MatrixVectorTask& task) {
    const core::Weights weights = task.weights;
    const int part = get_thread_index() % kLanesPerRow;
    synchronize_block();
    for (int first = 0; first < weights.row_count; first += kBlockThreads / kLanesPerRow) {
      const int row = first + get_thread_index() / kLanesPerRow;
      const int column_end = row < weights.row_count ? weights.column_count : 0;
      float sum = 0;
      EC_UNROLL(1)
      for (int column = part * kStripWidth; column < column_end; column += core::kMaxLanes) {
        prefetch_iterations(column, core::kMaxLanes, column_end, [&](int next) {
          prefetch(weights.values + weights.get_index(row, next));
        });
        const Strip values = load_strip(weights.values + weights.get_index(row, column)),
                    input = load_strip(task.input + column);
        EC_UNROLL()
        for (int k = 0; k < kStripWidth; ++k) sum += values.values[k] * input.values[k];
        count_work(1);
      }
      sum = sum_across_lanes(sum, 1, kLanesPerRow);
      if (part == 0 && row < weights.row_count) task.out[row] = sum;
    }
    synchronize_block();
  }

  EC_FORCE_INLINE void update_weights(const core::WeightUpdateTask& task) {
    const core::Weights weights = task.weights;
    const int lane = get_thread_index() % kWarpLanes;
    synchronize_block();
    for (int first = get_thread_index() / kWarpLanes * core::kMaxLanes;
         first < weights.column_count; first += kBlockThreads / kWarpLanes * core::kMaxLanes) {
      const int column = first + lane % kLanesPerRow * kStripWidth;
      const int row_end = column < weights.column_count ? weights.row_count : 0;
      const Strip right = load_strip(task.right + column);
      Strip input_gradient{};
      EC_UNROLL(1)
      for (int row = lane / kLanesPerRow; row < row_end; row += kWarpLanes / kLanesPerRow) {
        prefetch_iterations(row, kWarpLanes / kLanesPerRow, row_end, [&](int next) {
          const std::size_t index = weights.get_index(next, column);
          prefetch(weights.values + index);
          if (task.update.adam)
            prefetch(weights.mean + index), prefetch(weights.mean_square + index);
        });
        const std::size_t index = weights.get_index(row, column);
        const float left = task.left[row];
        Strip values = load_strip(weights.values + index), mean{}, mean_square{};
        if (task.update.adam)
          mean = load_strip(weights.mean + index),
          mean_square = load_strip(weights.mean_square + index);
        const core::Weights strip{1, kStripWidth, values.values, mean.values, mean_square.values};
        EC_UNROLL()
        for (int k = 0; k < kStripWidth; ++k)
          input_gradient.values[k] +=
              left * core::update_weight(strip, k, task.update, left * right.values[k]);
        store_strip(weights.values + index, values);
        if (task.update.adam)
          store_strip(weights.mean + index, mean),
              store_strip(weights.mean_square + index, mean_square);
        count_work(1);
      }
      EC_UNROLL()
      for (float& sum : input_gradient.values)
        sum = sum_across_lanes(sum, kLanesPerRow, kWarpLanes);
      if (lane < kLanesPerRow) store_strip(task.input_gradient + column, input_gradient);
    }
    synchronize_block();
  }

  // Ends the block once the host has set its flag, which it reads at the first call and then every
  // few milliseconds.
  EC_FORCE_INLINE void check_cancellation(std::int64_t work) {
    constexpr int kWorkBetweenReads = 1 << 21;
    if (work < remaining_work_) {
      remaining_work_ -= int(work);
      return;
    }
    remaining_work_ = kWorkBetweenReads;
    if (broadcast_result([&] { return int(*cancellation_flag_); })) exit_warp();
  }

 private:
  static constexpr int kLanesPerRow = core::kMaxLanes / kStripWidth;

  struct Chunk {
    int first, end;
  };

  template <class Sum>
  struct KeyedSum {
    int key;
    Sum sum;
  };

  // Rounding can make a key less than the one before it. It then counts as equal to that one, so
  // that no two threads store the same key's sum.
  struct AddKeyedSums {
    template <class Sum>
    EC_FORCE_INLINE KeyedSum<Sum> operator()(KeyedSum<Sum> earlier, KeyedSum<Sum> later) const {
      return later.key > earlier.key ? later : KeyedSum<Sum>{earlier.key, earlier.sum + later.sum};
    }
  };

  // An odd size keeps the threads on different banks of shared memory.
  EC_FORCE_INLINE static Chunk get_chunk(int count, int thread) {
    const int size = divide_rounding_up(count, int{kBlockThreads}) | 1;
    return {core::min(thread * size, count), core::min((thread + 1) * size, count)};
  }

  template <class Body>
  EC_FORCE_INLINE static void visit_strided(int count, Body body) {
    EC_UNROLL(1)
    for (int index = get_thread_index(); index < count; index += kBlockThreads) {
      body(index);
      count_work(1);
    }
  }

  // At every fourth iteration of a loop, prefetches for the next three. Unrolling the loop would
  // keep as many loads in flight, but spill registers.
  template <class Prefetch>
  EC_FORCE_INLINE static void prefetch_iterations(int index, int stride, int end,
                                                  Prefetch prefetch_index) {
    constexpr int kGroupSize = 4;
    if (index / stride % kGroupSize > 0) return;
    EC_UNROLL(1)
    for (int next = index + stride; next < core::min(index + kGroupSize * stride, end);
         next += stride)
      prefetch_index(next);
  }

  EC_FORCE_INLINE static Strip load_strip(const float* source) {
    return *reinterpret_cast<const Strip*>(source);
  }
  EC_FORCE_INLINE static void store_strip(float* destination, Strip strip) {
    *reinterpret_cast<Strip*>(destination) = strip;
  }

  // Over the lanes whose index differs only in the bits from `first_bit` up to `end_bit`.
  EC_FORCE_INLINE static float sum_across_lanes(float value, int first_bit, int end_bit) {
    EC_UNROLL()
    for (int bit = first_bit; bit < end_bit; bit *= 2)
      value += shuffle(value, get_thread_index() % kWarpLanes ^ bit);
    return value;
  }

  char* memory_;
  std::size_t capacity_, alignment_, used_ = 0;
  const volatile int* cancellation_flag_;
  int remaining_work_ = 0;
};

}  // namespace elasticurve::cuda
