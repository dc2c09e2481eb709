// Replaces each sequence of nearly equal windows on an edge by one window, within a known error.
// The result bounds the gain, but no longer represents feasible paths.
#pragma once

#include "arithmetic/windows.hpp"

namespace elasticurve::core {

// The maximum amounts by which an approximation is below and above the true gain.
struct ErrorBound {
  double below = 0, above = 0;

  EC_FORCE_INLINE void include_difference(double difference) {
    below = max(below, -difference);
    above = max(above, difference);
  }
};

// Limits a window's square-root term, so that its rounding error stays near that of a gain.
inline constexpr double kMaxSquareRoot = 16;

// An end point of a window. `run` is the inverse of the slope, which is linear in the gain.
struct WindowEnd {
  double x, gain, run;

  EC_FORCE_INLINE WindowEnd(const Window& window, double position) : x(position) {
    const double root = std::sqrt(window.q * (window.e + position));
    gain = window.c + root;
    run = 2 * root / window.q;
  }
};

// The flattest window through both end points that is at least as steep at the first and at most as
// steep at the last. The gain then has no concave corner between neighbouring windows, which would
// emit paths that no window represents.
EC_FORCE_INLINE bool fit_window(WindowEnd from, WindowEnd to, Window& fitted) {
  const double width = to.x - from.x, increase = to.gain - from.gain, run = width / increase;
  const double curvature = max(max(run - from.run, to.run - run), width / (2 * kMaxSquareRoot));
  // On a nearly constant interval, the subtraction alone could round to a smaller initial slope.
  const double first_run = min(run - curvature, from.run);
  const double q = width / (run * curvature), root = q * first_run / 2;
  const double e = root * first_run / 2 - from.x;
  fitted = {from.gain - root, q, e, from.x, to.x, kStartNode, kEmptyExitBits};
  return increase > 0 && first_run > 0 && e >= 0;
}

// Extends `error` to include `fitted` minus `window` where their slopes are equal. There is at most
// one such position, so any other extremum is at an end of `window`.
EC_FORCE_INLINE void include_interior_extremum(const Window& fitted, const Window& window,
                                               ErrorBound& error) {
  const double equal_slope_x = (window.q * fitted.e - fitted.q * window.e) / (fitted.q - window.q);
  const double x = clamp(equal_slope_x, window.lo, window.hi);
  error.include_difference(fitted.get_gain(x) - window.get_gain(x));
}

// Merges in place, and returns the new count.
EC_FORCE_INLINE int merge_windows(Window* windows, int count, ErrorBound max_error) {
  int kept_count = 0;
  for (int k = 0; k < count;) {
    Window merged = windows[k++];
    if (!(merged.lo < merged.hi)) continue;
    const WindowEnd from(merged, merged.lo);
    // `accumulated` bounds the difference between `merged` and the windows that it replaced.
    for (ErrorBound accumulated; k < count; ++k) {
      const Window& next = windows[k];
      if (!(next.lo < next.hi)) continue;
      Window fitted;
      if (next.lo > merged.hi + kPositionTolerance || !fit_window(from, {next, next.hi}, fitted))
        break;
      ErrorBound merged_error, next_error;
      next_error.include_difference(fitted.get_gain(next.lo) - next.get_gain(next.lo));
      if (next_error.below > max_error.below || next_error.above > max_error.above) break;
      merged_error.include_difference(fitted.get_gain(merged.hi) - merged.get_gain(merged.hi));
      include_interior_extremum(fitted, merged, merged_error);
      include_interior_extremum(fitted, next, next_error);
      accumulated = {max(accumulated.below + merged_error.below, next_error.below),
                     max(accumulated.above + merged_error.above, next_error.above)};
      if (accumulated.below > max_error.below || accumulated.above > max_error.above) break;
      merged = fitted;
    }
    windows[kept_count++] = merged;
  }
  return kept_count;
}

}  // namespace elasticurve::core
