// The headers in this directory handle warps of [0, 1] that are linear between the nodes of a grid,
// the representation of registration and of other libraries.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace elasticurve::sampled {

using Values = std::vector<double>;
using View = std::span<const double>;

struct WarpLimits {
  double min_slope;      // Slopes lie in [min_slope, 1 / min_slope].
  double max_shift = 1;  // From the identity.

  // The least and greatest values of a warp at `time`.
  std::pair<double, double> get_range(double time) const {
    const double remaining = 1 - time;
    return {std::max({min_slope * time, 1 - remaining / min_slope, time - max_shift}),
            std::min({time / min_slope, 1 - min_slope * remaining, time + max_shift})};
  }
};

// Unlike comparisons, an OR of the margins' sign bits vectorizes.
inline bool satisfies_limits(View warp, View grid, WarpLimits limits) {
  std::int64_t margin_bits = 0;
  for (std::size_t k = 1; k < grid.size(); ++k) {
    const double rise = warp[k] - warp[k - 1], step = grid[k] - grid[k - 1];
    margin_bits |= std::bit_cast<std::int64_t>(rise - limits.min_slope * step) |
                   std::bit_cast<std::int64_t>(step - limits.min_slope * rise) |
                   std::bit_cast<std::int64_t>(limits.max_shift - std::fabs(warp[k] - grid[k]));
  }
  return margin_bits >= 0 && warp.front() == 0 && warp.back() == 1;
}

// The mean of the two monotone envelopes, which leaves increasing intervals unchanged.
inline void make_nondecreasing(Values& values) {
  Values lower_envelope = values;
  for (std::size_t k = lower_envelope.size() - 1; k > 0; --k)
    lower_envelope[k - 1] = std::min(lower_envelope[k - 1], lower_envelope[k]);
  double upper_envelope = values[0];
  for (std::size_t k = 0; k < values.size(); ++k) {
    upper_envelope = std::max(upper_envelope, values[k]);
    values[k] = (upper_envelope + lower_envelope[k]) / 2;
  }
}

// Replaces `warp` by a nearby one that satisfies the limits.
inline void enforce_limits(std::span<double> warp, View grid, WarpLimits limits) {
  if (satisfies_limits(warp, grid, limits)) return;
  const std::size_t node_count = grid.size();
  const double min_slope = limits.min_slope;
  Values excess(node_count);
  for (std::size_t k = 0; k < node_count; ++k) {
    const auto [low, high] = limits.get_range(grid[k]);
    excess[k] = std::min(std::max(warp[k], low), high) - min_slope * grid[k];
  }
  make_nondecreasing(excess);
  Values headroom(node_count);
  for (std::size_t k = 0; k < node_count; ++k)
    headroom[k] = grid[k] / min_slope - (min_slope * grid[k] + excess[k]);
  make_nondecreasing(headroom);
  for (std::size_t k = 1; k < node_count; ++k) warp[k] = grid[k] / min_slope - headroom[k];
  warp.front() = 0;
  warp.back() = 1;
}

}  // namespace elasticurve::sampled
