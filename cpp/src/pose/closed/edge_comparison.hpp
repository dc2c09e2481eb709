// Compares the gains on one cell edge in two consecutive periods of a value iteration.
#pragma once

#include "solvers/exact/wavefront.hpp"

namespace elasticurve::core {

// Narrows `window` to where its gain plus base + slope (1 - x) is at least 0. If q is 0, its gain
// is constant. The unknown is the increase of the square root from `lo` on, which does not cancel.
EC_DEVICE void clip_window(Window& window, double base, double slope) {
  if (window.lo > window.hi) return;
  const double root = std::sqrt(window.q * (window.e + window.lo)), lo = window.lo;
  const double surplus = window.c + root + base + slope * (1 - lo);
  if (window.q == 0) {
    window.hi = min(window.hi, lo + surplus / slope);
    if (surplus < 0) window.hi = -1;
    return;
  }
  const double a = slope / window.q, b = 1 - 2 * a * root, discriminant = b * b + 4 * a * surplus;
  if (surplus < 0 && (b <= 0 || discriminant < 0)) {
    window.hi = -1;
    return;
  }
  const double sum = std::sqrt(discriminant) + std::fabs(b) + 1e-300;
  const auto get_position = [&](double increase) {
    return lo + increase * (2 * root + increase) / window.q;
  };
  window.hi = min(window.hi, get_position(b > 0 ? sum / (2 * a) : 2 * surplus / sum));
  if (surplus < 0) window.lo = get_position(-2 * surplus / sum);
}

// Writes the parts of `edge` whose gain plus the bound reaches `threshold`, and returns their
// count: at most edge.windows.count + 2.
EC_DEVICE int write_viable_windows(const EdgeGain& edge, const CellBound<float>& cell,
                                   const EdgeBound<float>& bound, double threshold, Window* out) {
  // The envelope does not compare narrower windows, so their gain can be far too low.
  constexpr double kMinWidth = 1e-9;
  const double level = cell.level - threshold, chord = max(bound.chord, kMinSlope),
               ratio = 1. + max(bound.spread, kMinSpread);
  int count = 0;
  const auto append_window = [&](Window window) {
    clip_window(window, level + cell.cap, 1e-30);
    clip_window(window, level + bound.bases[0], chord * ratio);
    clip_window(window, level + bound.bases[1], chord);
    clip_window(window, level + bound.bases[2], chord / ratio);
    if (window.lo <= window.hi) out[count++] = window;
  };
  append_window(
      {edge.first, 0, 0, 0, edge.windows.count > 0 ? max(edge.windows.items[0].lo, 0.) : 1, 0, 0});
  for (int k = 0; k < edge.windows.count; ++k) {
    if (edge.windows.items[k].hi - edge.windows.items[k].lo > kMinWidth)
      append_window(edge.windows.items[k]);
  }
  append_window({edge.last, 0, 0, 1, 1, 0, 0});
  return count;
}

// The maximum of the gain on `edge` minus that of the sorted `previous` windows, where they exist.
EC_DEVICE double find_max_increase(const EdgeGain& edge, WindowList previous) {
  double max_increase = 0;
  for (int index = 0, first = 0; index < previous.count; ++index) {
    const Window& old = previous.items[index];
    max_increase = max(max_increase, edge.first - old.get_gain(old.lo));
    if (old.hi >= 1) max_increase = max(max_increase, edge.last - old.get_gain(1));
    while (first < edge.windows.count && edge.windows.items[first].hi < old.lo - kPositionTolerance)
      ++first;
    for (int k = first; k < edge.windows.count; ++k) {
      const Window& next = edge.windows.items[k];
      if (next.lo > old.hi + kPositionTolerance) break;
      const double lo = clamp(next.lo, old.lo, old.hi), hi = clamp(next.hi, lo, old.hi);
      const double stationary =
          next.q == old.q ? lo : (old.q * next.e - next.q * old.e) / (next.q - old.q);
      for (const double x : {lo, hi, clamp(stationary, lo, hi)})
        max_increase = max(max_increase, next.get_gain(x) - old.get_gain(x));
    }
  }
  return max_increase;
}

}  // namespace elasticurve::core
