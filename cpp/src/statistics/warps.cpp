#include "statistics/warps.hpp"

#include <algorithm>

namespace elasticurve::statistics {
namespace {

// With this many steps, the frequency response is within 0.07 of a Gaussian's.
constexpr int kDiffusionStepCount = 4;

}  // namespace

LinearInterpolator::LinearInterpolator(cpu::CpuContext& context, ConstSpan knots, ConstSpan times)
    : time_count_(times.size()),
      knot_count_(knots.size()),
      intervals_(core::allocate<int>(context, times.size())),
      fractions_(core::allocate<double>(context, times.size())) {
  std::size_t index = 0;
  for (int knot = 0; index < times.size() && times[index] < knots.back(); ++index) {
    while (knots[knot + 1] <= times[index]) ++knot;
    intervals_[index] = knot;
    fractions_[index] = (times[index] - knots[knot]) / (knots[knot + 1] - knots[knot]);
  }
  interior_count_ = index;
}

void LinearInterpolator::interpolate(const double* values, int dim, double* out) const {
  for (int k = 0; k < dim; ++k) {
    for (std::size_t index = 0; index < interior_count_; ++index) {
      const double* left = values + std::size_t(intervals_[index]) * dim + k;
      out[index * dim + k] = left[0] + fractions_[index] * (left[dim] - left[0]);
    }
    for (std::size_t index = interior_count_; index < time_count_; ++index) {
      out[index * dim + k] = values[(knot_count_ - 1) * dim + k];
    }
  }
}

void convert_path_to_warp(cpu::CpuContext& context, core::Path path, ConstSpan grid, double* warp) {
  const int last_node = int(grid.size()) - 1;
  const core::ArenaScope scope(context);
  double* jump_starts = core::allocate<double>(context, grid.size());
  double* jump_ends = core::allocate<double>(context, grid.size());
  // A path has a point on every grid line, so the last write to each node is from such a point.
  for (int k = 0; k < path.size; ++k) {
    const core::Point forward = path.points[k], backward = path.points[path.size - 1 - k];
    const int floor = int(forward.x), ceiling = floor + (floor < forward.x);
    jump_ends[std::min(ceiling, last_node)] = forward.y;
    jump_starts[std::min(int(backward.x), last_node)] = backward.y;
  }
  for (int node = 1; node < last_node; ++node) {
    const double position = (jump_starts[node] + jump_ends[node]) / 2;
    const int edge = int(position);
    warp[node] = edge < last_node ? grid[edge] + (position - edge) * (grid[edge + 1] - grid[edge])
                                  : grid[last_node];
  }
  warp[0] = 0;
  warp[last_node] = 1;
}

WarpSmoother::WarpSmoother(ConstSpan grid, double width)
    : grid_(grid),
      diffusivity_(width * width / (2 * kDiffusionStepCount)),
      inverse_pivots_(grid.size()) {
  for (std::size_t node = 1; node < grid.size(); ++node) {
    inverse_pivots_[node] = 1 / (1 + diffusivity_ * (2 - diffusivity_ * inverse_pivots_[node - 1]));
  }
}

void WarpSmoother::smooth(double* warp) const {
  if (diffusivity_ == 0) return;
  const std::size_t last_node = grid_.size() - 1;
  for (std::size_t node = 1; node < last_node; ++node) warp[node] -= grid_[node];
  for (int step = 0; step < kDiffusionStepCount; ++step) {
    double previous = 0, next = 0;  // The displacement is 0 at both ends.
    for (std::size_t node = 1; node < last_node; ++node) {
      const double inverse_pivot = inverse_pivots_[node];
      warp[node] = previous = warp[node] * inverse_pivot + diffusivity_ * inverse_pivot * previous;
    }
    for (std::size_t node = last_node - 1; node > 0; --node) {
      warp[node] = next = warp[node] + diffusivity_ * inverse_pivots_[node] * next;
    }
  }
  for (std::size_t node = 1; node < last_node; ++node) warp[node] += grid_[node];
}

}  // namespace elasticurve::statistics
