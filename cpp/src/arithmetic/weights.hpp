// A layer's parameters in single precision, and the arithmetic that uses and updates them.
#pragma once

#include "base/math.hpp"

namespace elasticurve::core {

// Stored in blocks of kMaxLanes columns, so that rows and columns are both read a vector at a time.
struct Weights {
  int row_count, column_count;
  float *values, *mean, *mean_square;  // The last two are Adam's moments.

  EC_DEVICE std::size_t size() const {
    return std::size_t(row_count) * round_up_to_lanes(column_count);
  }
  EC_FORCE_INLINE std::size_t get_index(int row, int column) const {
    return (std::size_t(column / kMaxLanes) * row_count + row) * kMaxLanes + column % kMaxLanes;
  }
};

// The defaults of Kingma and Ba.
inline constexpr double kMeanDecay = 0.9, kSquareDecay = 0.999, kAdamEpsilon = 1e-8;

// For Adam, `rate` and `epsilon` include the bias corrections.
struct OptimizerStep {
  bool adam;
  float rate, epsilon;
};

// out = weights * input; `input` is zero-padded to a multiple of kMaxLanes.
struct MatrixVectorTask {
  Weights weights;
  const float* input;
  float* out;
};

template <class V>
EC_FORCE_INLINE void multiply_row(const MatrixVectorTask& task, int row) {
  constexpr int kLaneCount = sizeof(V) / sizeof(float);
  V sum{};
  for (int column = 0; column < task.weights.column_count; column += kLaneCount) {
    sum += load<V>(task.weights.values + task.weights.get_index(row, column)) *
           load<V>(task.input + column);
  }
  task.out[row] = sum_lanes(sum);
}

// An optimizer step for the gradient left[row] * right[column], which is never stored.
// `input_gradient` receives `left` times the weights before the step.
struct WeightUpdateTask {
  Weights weights;
  OptimizerStep update;
  const float *left, *right;
  float* input_gradient;
};

// An optimizer step for the weights at `index`. Returns their previous values.
template <class V>
EC_FORCE_INLINE V update_weight(Weights weights, std::size_t index, OptimizerStep update,
                                V direction) {
  const V value = load<V>(weights.values + index);
  if (update.adam) {
    // The 1e-30 terms keep decaying moments from becoming subnormal, which is slow.
    const V mean = float(kMeanDecay) * load<V>(weights.mean + index) +
                   (float(1 - kMeanDecay) * direction + 1e-30f);
    const V mean_square = float(kSquareDecay) * load<V>(weights.mean_square + index) +
                          (float(1 - kSquareDecay) * direction * direction + 1e-30f);
    store(weights.mean + index, mean);
    store(weights.mean_square + index, mean_square);
    direction = mean / (square_root(mean_square) + update.epsilon);
  }
  store(weights.values + index, value - update.rate * direction);
  return value;
}

template <class V>
EC_FORCE_INLINE void update_columns(const WeightUpdateTask& task, int column) {
  const Weights weights = task.weights;
  const OptimizerStep update = task.update;
  const V right = load<V>(task.right + column);
  V input_gradient{};
  for (int row = 0; row < weights.row_count; ++row) {
    const float left = task.left[row];
    input_gradient +=
        left * update_weight(weights, weights.get_index(row, column), update, left * right);
  }
  store(task.input_gradient + column, input_gradient);
}

}  // namespace elasticurve::core
