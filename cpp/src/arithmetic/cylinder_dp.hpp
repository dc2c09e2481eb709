// The DP for closed curves, with one angle and multiplier per lane.
//
// Columns wrap around, and a full period of b adds the multiplier to a value. Optimal paths do not
// cross, so for a suitable multiplier they converge to the best cycle from any start.
#pragma once

#include "arithmetic/dp_steps.hpp"
#include "base/intrinsics.hpp"

namespace elasticurve::core {

EC_CONSTANT DpStep kCylinderSteps[] = {{0, 1}, {1, 0}, {1, 1}, {1, 2}, {2, 1}, {1, 3},
                                       {3, 1}, {2, 3}, {3, 2}, {1, 4}, {4, 1}};
inline constexpr int kMaxCylinderStep = 4, kCylinderStepMask = 15;
// The latest rows of values and of weights.
inline constexpr int kCylinderRowCount = 2 * kMaxCylinderStep + 1;

// Arrays over b are indexed by the vertex that ends an edge, from -kMaxCylinderStep to m.
struct CylinderTask {
  int n, m, row_count, lane_count;
  const float *cosines, *sines, *multipliers;  // For each lane.
  const float *ux, *uy;                        // The rotated coordinates of row r % n.
  const float *vx, *vy, *arc_lengths;
  const float* fixed_weights;  // The part that no rotation changes, for row r % n.
  int fixed_stride;
  float* workspace;                  // kCylinderRowCount rows of get_stride() * lane_count values.
  std::uint8_t* steps;               // [row][vertex - 1][lane], or null.
  float *last_line, *period_before;  // [vertex][lane], after row_count and row_count - n rows.

  EC_FORCE_INLINE int get_stride() const { return m + kMaxCylinderStep + 1; }
};

// Replaces the lowest bits of the mantissa, so that a maximum also selects the step.
template <class V>
EC_FORCE_INLINE V tag_step(V value, int step) {
  using Bits = std::conditional_t<std::is_same_v<V, float>, int, decltype(V{} < V{})>;
  Bits bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  bits = (bits & ~kCylinderStepMask) | step;
  __builtin_memcpy(&value, &bits, sizeof bits);
  return value;
}

// Runs the lanes from `lane` on. Consecutive vertices are Pitch floats apart in `workspace`.
template <class V, int Pitch, bool StoresSteps>
EC_FORCE_INLINE void run_cylinder_lanes(const CylinderTask& source, int lane, float* workspace) {
  const CylinderTask task = source;  // A copy, which the stores below cannot alias.
  const int m = task.m, stride = task.get_stride();
  const V cosine = load<V>(task.cosines + lane), sine = load<V>(task.sines + lane),
          multiplier = load<V>(task.multipliers + lane);
  for (int k = 0; k < kCylinderRowCount * stride; ++k) store(workspace + k * Pitch, V{});
  const auto get_row = [&](int index) __attribute__((always_inline)) {
    return workspace + (index * stride + kMaxCylinderStep) * Pitch;
  };
  const auto get = [](const float* row, int j)
                       __attribute__((always_inline)) { return load<V>(row + j * Pitch); };
  const auto tag = [](V value, int step) __attribute__((always_inline)) {
    return StoresSteps ? tag_step(value, step) : value;
  };
  // The index is the number of rows back.
  float *v0 = get_row(0), *v1 = get_row(1), *v2 = get_row(2), *v3 = get_row(3), *v4 = get_row(4);
  float *w0 = get_row(5), *w1 = get_row(6), *w2 = get_row(7), *w3 = get_row(8);
  // The offset keeps the zeros before the first line from winning.
  for (int j = -kMaxCylinderStep; j <= m; ++j)
    store(v0 + j * Pitch, 1.f + multiplier * task.arc_lengths[j]);
  for (int row = 0, i = 0; row < task.row_count; ++row, i = i + 1 < task.n ? i + 1 : 0) {
    float *const oldest_values = v4, *const oldest_weights = w3;
    v4 = v3, v3 = v2, v2 = v1, v1 = v0, v0 = oldest_values;
    w3 = w2, w2 = w1, w1 = w0, w0 = oldest_weights;
    const V ux = cosine * task.ux[i] + sine * task.uy[i],
            uy = cosine * task.uy[i] - sine * task.ux[i];
    const float* fixed_weights = task.fixed_weights + i * task.fixed_stride;
    const auto store_weight = [&](int j) __attribute__((always_inline)) {
      const V weight =
          max(ux * task.vx[j] + (uy * task.vy[j] + fixed_weights[j]), broadcast<V>(1e-12f));
      store(w0 + j * Pitch, weight);
      return weight;
    };
    V left1 = store_weight(0), left2 = store_weight(-1), left3 = store_weight(-2), left_value{};
    for (int j = 1; j <= m; ++j) {
      constexpr float kEndShare = kGainPerWeight<7, 2>, kMiddleShare = kGainPerWeight<7, 1>;
      static_assert(StepList{}.steps[7].dx * StepList{}.steps[7].dy == 6);
      const V w = store_weight(j), below = get(w1, j), diagonal = get(w1, j - 1);
      // A step within one row or column gains exactly the root of its sum of squared weights.
      const V row2 = w * w + square(left1), column2 = w * w + square(below);
      const V row3 = row2 + square(left2), column3 = column2 + square(get(w2, j));
      const V row4 = row3 + square(left3), column4 = column3 + square(get(w3, j));
      const V end = kEndShare * w + kMiddleShare * diagonal;
      const V gains[] = {get(v1, j),
                         get(v1, j - 1) + w,
                         get(v1, j - 2) + estimate_square_root(row2),
                         get(v2, j - 1) + estimate_square_root(column2),
                         get(v1, j - 3) + estimate_square_root(row3),
                         get(v3, j - 1) + estimate_square_root(column3),
                         get(v2, j - 3) + (end + kEndShare * get(w1, j - 2) + kMiddleShare * left1),
                         get(v3, j - 2) + (end + kEndShare * get(w2, j - 1) + kMiddleShare * below),
                         get(v1, j - 4) + estimate_square_root(row4),
                         get(v4, j - 1) + estimate_square_root(column4)};
      V odd = tag(gains[0], 1), even = tag(gains[1], 2);
      for (int k = 2; k < 10; k += 2)
        odd = max(odd, tag(gains[k], k + 1)), even = max(even, tag(gains[k + 1], k + 2));
      const V best = max(max(odd, even), left_value);
      store(v0 + j * Pitch, left_value = tag(best, 0));
      if constexpr (StoresSteps)
        store_low_bytes(task.steps + (std::size_t(row) * m + j - 1) * task.lane_count + lane, best);
      left3 = left2, left2 = left1, left1 = w;
    }
    for (int j = 0; j >= -kMaxCylinderStep; --j) store(v0 + j * Pitch, get(v0, j + m) - multiplier);
    const int remaining_count = task.row_count - 1 - row;
    if (remaining_count != 0 && remaining_count != task.n) continue;
    float* line = remaining_count == 0 ? task.last_line : task.period_before;
    for (int j = 0; j <= m; ++j) store(line + j * task.lane_count + lane, get(v0, j));
  }
}

}  // namespace elasticurve::core
