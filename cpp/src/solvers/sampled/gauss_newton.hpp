// Optimizes a sampled warp by damped Gauss-Newton steps.
//
// The exact warp has jumps, constant intervals and corners between the nodes. Its samples, which
// are all that other libraries store, can cost 50% more than the best piecewise-linear warp.
#pragma once

#include <array>

#include "solvers/sampled/slopes.hpp"

namespace elasticurve::sampled {

// Other libraries invert warps, so slopes must be positive.
inline constexpr double kMinSlope = 0.01;
// For unit-norm SRVs.
inline constexpr double kInitialDamping = 0.3;
inline constexpr double kDampingDecrease = 0.5, kDampingIncrease = 5;

// The cost of a warp up to a constant, with half its gradient and half its Gauss-Newton Hessian.
struct QuadraticModel {
  double cost = 0;
  Values gradient;
  std::array<Values, 3> bands;  // The diagonal, and the two above it.

  explicit QuadraticModel(std::size_t node_count)
      : gradient(node_count), bands{gradient, gradient, gradient} {}

  // Adds the gradient and Hessian of a squared residual, given its derivatives with respect to the
  // nodes from `first` on.
  template <std::size_t Count>
  void add_derivatives(std::size_t first, double residual, const double (&derivatives)[Count]) {
    for (std::size_t k = 0; k < Count; ++k) {
      gradient[first + k] += residual * derivatives[k];
      for (std::size_t l = k; l < Count; ++l)
        bands[l - k][first + k] += derivatives[k] * derivatives[l];
    }
  }
};

// The warp after one step with fixed end points, by banded Gaussian elimination.
inline Values apply_step(Values warp, QuadraticModel model, double damping) {
  auto& [diagonal, first_band, second_band] = model.bands;
  Values& step = model.gradient;
  const std::size_t last = warp.size() - 1;
  // The damping penalizes relative changes of slope, so that steps seldom break monotonicity.
  for (std::size_t k = 0; k < last; ++k) {
    const double regularization = damping / (warp[k + 1] - warp[k]);
    diagonal[k] += regularization, diagonal[k + 1] += regularization,
        first_band[k] -= regularization;
  }
  for (std::size_t k = 1; k + 1 < last; ++k) {
    const double first_factor = first_band[k] / diagonal[k],
                 second_factor = second_band[k] / diagonal[k];
    diagonal[k + 1] -= first_factor * first_band[k],
        first_band[k + 1] -= first_factor * second_band[k];
    diagonal[k + 2] -= second_factor * second_band[k];
    step[k + 1] -= first_factor * step[k], step[k + 2] -= second_factor * step[k];
  }
  double next = 0, second = 0;
  for (std::size_t k = last - 1; k > 0; --k) {
    const double move = (step[k] - first_band[k] * next - second_band[k] * second) / diagonal[k];
    warp[k] -= move;
    second = next, next = move;
  }
  return warp;
}

// Optimizes the lowest-cost warp of `starts`. Steps that increase the cost are rejected.
template <class Cost>
Values optimize_warp(const Cost& evaluate_model, std::span<const View> starts, View grid,
                     int step_count) {
  Values warp(starts[0].begin(), starts[0].end());
  enforce_limits(warp, grid, {kMinSlope});
  QuadraticModel model = evaluate_model(warp);
  const auto accept_if_better = [&](Values candidate) {
    enforce_limits(candidate, grid, {kMinSlope});
    QuadraticModel candidate_model = evaluate_model(candidate);
    const bool is_better = candidate_model.cost < model.cost;
    if (is_better) warp = std::move(candidate), model = std::move(candidate_model);
    return is_better;
  };
  for (const View start : starts.subspan(1)) accept_if_better({start.begin(), start.end()});
  double damping = kInitialDamping;
  for (int step = 0; step < step_count; ++step)
    damping *=
        accept_if_better(apply_step(warp, model, damping)) ? kDampingDecrease : kDampingIncrease;
  return warp;
}

}  // namespace elasticurve::sampled
