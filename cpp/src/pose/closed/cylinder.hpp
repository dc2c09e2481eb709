// Runs the DP of arithmetic/cylinder_dp.hpp on a torus, and reads cycles and values from it.
#pragma once

#include "arithmetic/cylinder_dp.hpp"
#include "pose/closed/cycle.hpp"

namespace elasticurve::core {

// Lane k has the angle k * angle_step and the multiplier first_multiplier + k * multiplier_step.
struct CylinderLanes {
  int count;  // A multiple of kMaxLanes.
  double angle_step, first_multiplier, multiplier_step;

  EC_DEVICE double get_multiplier(int lane) const {
    return first_multiplier + lane * multiplier_step;
  }
};

enum class CylinderMode { kForwardWithSteps, kForward, kBackward };

// The result of a DP over `row_count` rows that ends on the torus's first grid line. A backward one
// runs along the reversed curves.
class Cylinder {
 public:
  Cylinder() = default;

  template <class Context>
  EC_NOINLINE Cylinder(Context& context, const Torus& torus, CylinderLanes lanes, int row_count,
                       CylinderMode mode)
      : n_(torus.u.count), m_(torus.v.count), row_count_(row_count), lanes_(lanes) {
    const int n = n_, m = m_, stride = m + kMaxCylinderStep + 1;
    last_line_ = allocate<float>(context, (m + 1) * lanes.count);
    period_before_ = allocate<float>(context, (m + 1) * lanes.count);
    steps_ = mode == CylinderMode::kForwardWithSteps
                 ? allocate<std::uint8_t>(context, std::size_t(row_count) * m * lanes.count)
                 : nullptr;
    ArenaScope scope(context);
    const bool is_backward = mode == CylinderMode::kBackward;
    const auto get_row = [&](int i) {
      return wrap_index(is_backward ? row_count - 1 - i : i - row_count, n);
    };
    const auto get_column = [&](int slot) {
      return wrap_index(is_backward ? kMaxCylinderStep - slot : slot - kMaxCylinderStep - 1, m);
    };
    float *by_lane = allocate<float>(context, 3 * lanes.count),
          *u = allocate<float>(context, 2 * n), *v = allocate<float>(context, 3 * stride);
    context.for_each(lanes.count, [&](int lane) {
      by_lane[lane] = float(std::cos(lane * lanes.angle_step));
      by_lane[lanes.count + lane] = float(std::sin(lane * lanes.angle_step));
      by_lane[2 * lanes.count + lane] = float(lanes.get_multiplier(lane));
    });
    context.for_each(2 * n, [&](int k) {
      u[k] = torus.rotates ? narrow_to_float(torus.u[get_row(k % n)][k / n]) : 0;
    });
    context.for_each(2 * stride, [&](int k) {
      v[k] = torus.rotates ? narrow_to_float(torus.v[get_column(k % stride)][k / stride]) : 0;
    });
    context.inclusive_scan(
        stride,
        [&](int slot) {
          return dot(torus.v[get_column(slot)], torus.v[get_column(slot)], torus.v.dim);
        },
        [&](int slot, double sum) { v[2 * stride + slot] = float(sum); });
    const bool has_fixed_weights = !torus.rotates || torus.u.dim > 2;
    const int fixed_row_count = has_fixed_weights ? min(n, row_count) : 1;
    float* fixed_weights = allocate<float>(context, fixed_row_count * stride);
    context.for_each(stride, [&](int slot) {
      const int column = get_column(slot);
      for (int i = 0, row = get_row(0); i < fixed_row_count; ++i) {
        fixed_weights[i * stride + slot] =
            narrow_to_float(torus.get_weight_terms(row, column).fixed);
        row = is_backward ? (row > 0 ? row : n) - 1 : row + 1;
      }
    });
    context.run_cylinder_dp({.n = n,
                             .m = m,
                             .row_count = row_count,
                             .lane_count = lanes.count,
                             .cosines = by_lane,
                             .sines = by_lane + lanes.count,
                             .multipliers = by_lane + 2 * lanes.count,
                             .ux = u,
                             .uy = u + n,
                             .vx = v + kMaxCylinderStep,
                             .vy = v + stride + kMaxCylinderStep,
                             .arc_lengths = v + 2 * stride + kMaxCylinderStep,
                             .fixed_weights = fixed_weights + kMaxCylinderStep,
                             .fixed_stride = has_fixed_weights ? stride : 0,
                             .workspace = allocate<float>(
                                 context, kCylinderRowCount * stride * Context::kCylinderPitch),
                             .steps = steps_,
                             .last_line = last_line_,
                             .period_before = period_before_});
    context.check_cancellation(std::int64_t(row_count) * m * lanes.count / 8);
  }

  EC_DEVICE const CylinderLanes& get_lanes() const { return lanes_; }
  EC_DEVICE double get_value(int vertex, int lane) const {
    return last_line_[vertex * lanes_.count + lane];
  }

  // The gain of the last period, if its path covered one period of b. Requires more than n rows.
  EC_DEVICE double estimate_gain(int vertex, int lane) const {
    return get_value(vertex, lane) - period_before_[vertex * lanes_.count + lane] +
           lanes_.get_multiplier(lane);
  }

  // The vertex, from 1 to m, at which the best path ends.
  EC_DEVICE int find_best_end(const Torus& torus, int lane) const {
    int best = 1;
    double max_value = 0;
    for (int j = 1; j <= m_; ++j) {
      const double value =
          get_value(j, lane) - lanes_.get_multiplier(lane) * torus.v.arc_lengths[j];
      best = value > max_value ? j : best, max_value = max(max_value, value);
    }
    return best;
  }

  EC_DEVICE int get_trace_size() const { return row_count_ + kMaxCylinderStep + 1; }

  // Returns the number of columns that the path to `end` covers in its last n rows, minus m.
  // `columns` is scratch memory of get_trace_size().
  EC_DEVICE int trace_cycle(const Torus& torus, int lane, int end, int* columns,
                            std::uint8_t* buffer, Cycle& cycle) const {
    columns += kMaxCylinderStep;
    // The first trace converges to the cycle within one period, and the second starts on it.
    const int start = trace_path(lane, end, row_count_ - n_, columns);
    trace_path(lane, wrap_index(start - 1, m_) + 1, 0, columns);
    close_cycle(torus, columns, row_count_ + 1, -row_count_, buffer, cycle);
    cycle.angle = lane * lanes_.angle_step, cycle.gain = 0;
    return end - start - m_;
  }

 private:
  // Writes the column in which the path enters each row from `first_row` on, and returns the first.
  EC_DEVICE int trace_path(int lane, int end, int first_row, int* columns) const {
    int row = row_count_, column = columns[row] = end, vertex = end;
    while (row > first_row) {
      const int code = steps_[(std::size_t(row - 1) * m_ + vertex - 1) * lanes_.count + lane];
      const DpStep step = kCylinderSteps[code & kCylinderStepMask];
      row -= step.dx, column -= step.dy, vertex -= step.dy;
      if (vertex < 1) vertex += m_;
      for (int k = 0; k < step.dx; ++k)
        columns[row + k] = column + (step.dy > 1 ? k * step.dy / step.dx : 0);
    }
    return columns[first_row];
  }

  int n_, m_, row_count_;
  CylinderLanes lanes_;
  std::uint8_t* steps_;
  float *last_line_, *period_before_;
};

}  // namespace elasticurve::core
