// Prunes the windows on a cell's exit edge, and extends their traceback.
#pragma once

#include "arithmetic/cell_bound.hpp"
#include "arithmetic/windows.hpp"

namespace elasticurve::core {

// Tests which windows and vertices on one cell edge can still reach the threshold.
struct PruningFilter {
  double required_start_gain, required_end_gain;
  double line_at_start, slope, breakpoint, inverse_4_slope_squared;

  // The chord's line alone is sufficient, since its slack does not accumulate from edge to edge.
  EC_FORCE_INLINE PruningFilter(const CellBound<float>& cell, const EdgeBound<float>& edge,
                                double threshold)
      : required_start_gain(threshold - cell.level - cell.cap),
        required_end_gain(threshold - cell.level - min(edge.bases[0], cell.cap)),
        line_at_start(threshold - cell.level - edge.bases[kChord] - edge.chord),
        slope(max(edge.chord, kMinSlope)) {
    const double inverse = divide_by_normal(1, slope);
    breakpoint = (required_start_gain - line_at_start) * inverse;
    inverse_4_slope_squared = inverse * inverse / 4;
  }

  EC_FORCE_INLINE bool accepts(const Window& window) const {
    const double x =
        clamp(max(window.q * inverse_4_slope_squared - window.e, breakpoint), window.lo, window.hi);
    const double deficit = max(line_at_start + slope * x, required_start_gain) - window.c;
    return window.q * (window.e + x) >= deficit * std::fabs(deficit);
  }
};

// The slack of a threshold just below `attained_gain`, so that rounding cannot exclude its path.
EC_FORCE_INLINE double get_slack(double upper_bound, double attained_gain) {
  return max(upper_bound - attained_gain, 0.) + 1e-9;
}

// The slack for the next pass, after one that crossed the fraction `progress` of the antidiagonals.
// The required slack accumulates unevenly, so the factor is clamped.
EC_FORCE_INLINE double increase_slack(double slack, double progress) {
  constexpr double kSafetyFactor = 1.1, kMinFactor = 1.5, kMaxFactor = 8;
  return slack * clamp(kSafetyFactor / progress, kMinFactor, kMaxFactor);
}

// Appends the exit edge to the exit bits of its remaining windows, and raises `end`, the cell's
// last vertex, to the gain that they attain. `start_gain` is that of the edge's first vertex, and
// record_node(window, at_vertex) stores a traceback node and returns its index.
template <class RecordNode>
EC_FORCE_INLINE void finish_exit_edge(Window* windows, int count, double start_gain, bool along_b,
                                      bool has_positive_weight, VertexGain& end,
                                      RecordNode record_node) {
  if (count > 0) windows[0].clip_below(start_gain);
  for (int k = 0; k < count; ++k) {
    Window& window = windows[k];
    window.exit_bits = append_exit_bit(window.exit_bits, along_b);
    if (is_full(window.exit_bits)) [[unlikely]] {
      window.node = record_node(window, false);
      window.exit_bits = kEmptyExitBits;
    }
  }
  if (count > 0 && has_positive_weight) {
    const WindowMaximum maximum = find_highest_end({windows, count});
    if (maximum.gain > end.gain) end = {maximum.gain, record_node(windows[maximum.index], true)};
  }
}

}  // namespace elasticurve::core
