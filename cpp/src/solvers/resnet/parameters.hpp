// Allocates, initializes and updates a network's parameters.
#pragma once

#include "arithmetic/weights.hpp"
#include "geometry/srv.hpp"

namespace elasticurve::core {

// Sets each weight to get_initial_value(row, column), and Adam's moments to 0.
template <class Context, class GetInitialValue>
EC_FORCE_INLINE Weights allocate_weights(Context& context, int row_count, int column_count,
                                         GetInitialValue get_initial_value) {
  Weights weights{row_count, column_count, nullptr, nullptr, nullptr};
  weights.values = allocate<float>(context, weights.size());
  weights.mean = allocate<float>(context, weights.size());
  weights.mean_square = allocate<float>(context, weights.size());
  context.for_each(round_up_to_lanes(column_count), [&](int column) {
    for (int row = 0; row < row_count; ++row) {
      const std::size_t index = weights.get_index(row, column);
      weights.values[index] = column < column_count ? float(get_initial_value(row, column)) : 0;
      weights.mean[index] = weights.mean_square[index] = 0;
    }
  });
  return weights;
}

// One row of zeros.
template <class Context>
EC_FORCE_INLINE Weights allocate_parameters(Context& context, int count) {
  return allocate_weights(context, 1, count, [](int, int) { return 0; });
}

// `count` columns of a single row. `first` is a multiple of kMaxLanes.
EC_FORCE_INLINE Weights slice_parameters(Weights row, int first, int count) {
  return {1, count, row.values + first, row.mean + first, row.mean_square + first};
}

// An optimizer step on a single row. It calls get_gradient(column) once for each column, as
// for_each does, before it changes that column. A context may overload it.
template <class Context, class GetGradient>
EC_DEVICE void update_parameters(Context& context, Weights row, OptimizerStep update,
                                 GetGradient get_gradient) {
  ArenaScope scope(context);
  const int padded_count = round_up_to_lanes(row.column_count);
  float *gradient = allocate<float>(context, 2 * padded_count + 1),
        *factor = gradient + 2 * padded_count;
  context.for_each(padded_count, [&](int column) {
    gradient[column] = column < row.column_count ? narrow_to_float(get_gradient(column)) : 0;
  });
  context.run_single([&] { *factor = 1; });
  context.update_weights({row, update, factor, gradient, gradient + padded_count});
}

}  // namespace elasticurve::core
