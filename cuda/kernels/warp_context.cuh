// A warp as a Context for the algorithms in cpp/src; runtime/cpu_context.hpp describes each call.
// All lanes follow the same control flow, and wait for each other before and after anything that
// writes.
#pragma once

#include "arithmetic/bound_row.hpp"
#include "arithmetic/cylinder_dp.hpp"
#include "arithmetic/dp_row.hpp"
#include "arithmetic/pose_scan.hpp"
#include "arithmetic/single_line_bound.hpp"
#include "arithmetic/weights.hpp"
#include "kernels/job_tasks.hpp"
#include "primitives/collectives.cuh"

namespace elasticurve::cuda {

class WarpContext {
 public:
  using Mark = std::size_t;
  static constexpr int kThreadCount = kWarpLanes, kCylinderPitch = kWarpLanes;

  EC_DEVICE explicit WarpContext(const JobQueue& queue)
      : workspace_(queue.workspaces + get_warp_index() * queue.workspace_bytes),
        workspace_bytes_(queue.workspace_bytes),
        shared_bytes_(queue.shared_bytes),
        cancellation_(queue.cancellation_flag) {}

  EC_DEVICE Mark get_mark() const { return used_; }
  EC_DEVICE void release(Mark mark) { used_ = mark; }

  EC_DEVICE void* allocate_bytes(std::size_t byte_count) {
    void* memory = workspace_ + used_;
    used_ += (byte_count + kAlignment - 1) / kAlignment * kAlignment;
    if (used_ > workspace_bytes_) exit_warp();
    return memory;
  }

  // Only the DP calls this, and it holds one such allocation at a time.
  EC_DEVICE float* allocate_local_floats(std::size_t count) {
    return count * sizeof(float) <= shared_bytes_ ? static_cast<float*>(get_shared_memory())
                                                  : core::allocate<float>(*this, count);
  }

  template <class Body>
  EC_FORCE_INLINE void for_each(int count, Body body) {
    synchronize_warp();
    for (int index = get_lane_index(); index < count; index += kWarpLanes) {
      body(index);
      count_work(1);
    }
    synchronize_warp();
  }

  template <class Body>
  EC_FORCE_INLINE auto run_single(Body body) {
    using Result = decltype(body());
    if constexpr (std::is_void_v<Result>) {
      for_each(1, [&](int) { body(); });
    } else {
      Result result{};
      for_each(1, [&](int) { result = body(); });
      return shuffle(result, 0);
    }
  }

  template <class Term>
  EC_FORCE_INLINE double reduce_sum(int count, Term term) {
    double lane_sum = 0;
    for_each(count, [&](int index) { lane_sum += term(index); });
    return reduce_warp(lane_sum, Add{});
  }

  template <class Term, class Write>
  EC_FORCE_INLINE void inclusive_scan(int count, Term term, Write write) {
    double carry = 0;
    synchronize_warp();
    for (int first = 0; first < count; first += kWarpLanes) {
      const int index = first + get_lane_index();
      const double sum =
          carry + LaneGroup(kWarpLanes).scan(index < count ? double(term(index)) : 0., Add{});
      if (index < count) write(index, sum);
      carry = shuffle(sum, kWarpLanes - 1);
    }
    synchronize_warp();
  }

  EC_DEVICE int fetch_add(int* counter, int amount) { return atomic_add(counter, amount); }
  EC_DEVICE void release_unused(int*, int) {}
  EC_DEVICE void atomic_min(int* minimum, int value) { cuda::atomic_min(minimum, value); }
  EC_DEVICE void atomic_max(int* maximum, int value) { cuda::atomic_max(maximum, value); }

  EC_DEVICE void check_cancellation(std::int64_t work) { cancellation_.poll(work); }

  EC_DEVICE void compute_dp_row(const core::DpRow& row) {
    prepare_dp_row(row);
    core::dispatch_neighbourhood(row.neighbourhood,
                                 [&](auto size) { compute_dp_steps<decltype(size)::value>(row); });
  }

  EC_DEVICE void compute_bound_diagonal(const core::BoundDiagonal& diagonal) {
    for_each(diagonal.last - diagonal.first + 3, [&](int offset) {
      const int i = diagonal.first - 1 + offset;
      const bool inside = i >= diagonal.first && i <= diagonal.last;
      diagonal.out.set(
          i, inside ? core::compute_diagonal_bounds<float>(diagonal, i) : core::CellBound<float>{},
          inside);
    });
  }

  EC_DEVICE void compute_single_line_diagonal(const core::SingleLineDiagonal& diagonal) {
    for_each(diagonal.last - diagonal.first + 1, [&](int offset) {
      const int i = diagonal.first + offset;
      core::write_line_bounds(core::compute_line_exits<float>(diagonal, i), diagonal.out, i);
    });
  }

  EC_DEVICE void run_cylinder_dp(const core::CylinderTask& task) {
    for_each(task.lane_count, [&](int lane) {
      float* workspace = task.workspace + lane % kWarpLanes;
      if (task.steps) {
        core::run_cylinder_lanes<float, kWarpLanes, true>(task, lane, workspace);
      } else {
        core::run_cylinder_lanes<float, kWarpLanes, false>(task, lane, workspace);
      }
    });
  }

  EC_DEVICE void scan_poses(const core::PoseScanTask& task) {
    for_each(task.start_count * task.rotation_count, [&](int pose) {
      core::scan_pose_lanes<float>(task, pose / task.rotation_count, pose % task.rotation_count);
    });
  }

  EC_DEVICE void multiply_weights(const core::MatrixVectorTask& task) {
    for_each(task.weights.row_count, [&](int row) { core::multiply_row<float>(task, row); });
  }

  EC_DEVICE void update_weights(const core::WeightUpdateTask& task) {
    for_each(task.weights.column_count,
             [&](int column) { core::update_columns<float>(task, column); });
  }

 protected:
  EC_DEVICE void prepare_dp_row(const core::DpRow& row) {
    using namespace core;
    const IndexRange allowed = row.allowed;
    const int before = allowed.first - kMaxLanes;
    for_each(row.retained.last - before + 1, [&](int offset) {
      const int column = before + offset;
      if (column >= row.retained.first)
        row.weights[0][column] = compute_row_weights<float>(row, column);
      if (column < allowed.first || column > allowed.last) row.gains[0][column] = kUnreachable;
    });
  }

  template <int Neighbourhood>
  EC_DEVICE static void compute_dp_steps(const core::DpRow& row) {
    using namespace core;
    float carry = kUnreachable;
    for (int first = row.allowed.first; first <= row.allowed.last; first += kWarpLanes) {
      const int column = first + get_lane_index();
      const bool inside = column <= row.allowed.last;
      StepChoice<float> best{kUnreachable, 0};
      if (inside)
        best =
            select_best_step<Neighbourhood, float>(RowGrid<float>{row.gains, row.weights, column});
      const float gain = max(LaneGroup(kWarpLanes).scan(best.gain, Maximum{}), carry);
      carry = shuffle(gain, kWarpLanes - 1);
      if (!inside) continue;
      row.gains[0][column] = gain;
      row.steps[column - row.allowed.first] = std::uint8_t(select_step_code(gain, best));
    }
    synchronize_warp();
  }

 private:
  // A cache line.
  static constexpr std::size_t kAlignment = 128;

  char* workspace_;
  std::size_t workspace_bytes_, shared_bytes_, used_ = 0;
  CancellationPoller cancellation_;
};

}  // namespace elasticurve::cuda
