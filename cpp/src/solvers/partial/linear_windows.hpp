// The paths from a free start that have not touched a vertex. They are parallel, so their gain is
// linear along every edge. docs/algorithms/partial.md derives the formulas.
#pragma once

#include <vector>

#include "base/math.hpp"

namespace elasticurve::core {

// The gain c + slope x at positions x in [lo, hi] of an edge.
struct LinearWindow {
  double c, slope, lo, hi;
  double start, start_per_x;

  double get_gain(double x) const { return c + slope * x; }
  // The position on v at which the path through x starts.
  double get_start(double x) const { return start + start_per_x * x; }

  // The images in a cell of squared weight w2, which may be empty. Paths advance `run` along the
  // entry edge per unit across it.
  LinearWindow map_to_facing(double w2) const {
    const double run = w2 / square(2 * slope);
    return {c + slope * run,           slope,      lo + run, min(hi + run, 1.),
            start - start_per_x * run, start_per_x};
  }
  LinearWindow map_to_adjacent(double w2) const {
    const double run = w2 / square(2 * slope);
    return {c + slope,    slope * run,       (1 - hi) / run, min((1 - lo) / run, 1.),
            get_start(1), -start_per_x * run};
  }
};

// The upper envelope of linear windows, in order of position.
class LinearEnvelope {
 public:
  void clear() { items_.clear(); }
  const std::vector<LinearWindow>& get_windows() const { return items_; }

  void insert(LinearWindow next) {
    if (!(next.lo < next.hi)) return;
    std::size_t first = items_.size();
    while (first > 0 && items_[first - 1].hi > next.lo) --first;
    if (first == items_.size()) return items_.push_back(next);
    overlapped_.assign(items_.begin() + first, items_.end());
    items_.resize(first);
    for (const LinearWindow& current : overlapped_) {
      const double from = max(current.lo, next.lo), to = min(current.hi, next.hi);
      const double lead_from = next.get_gain(from) - current.get_gain(from),
                   lead_to = next.get_gain(to) - current.get_gain(to);
      // Where `next` dominates `current`.
      double lo = from, hi = to;
      if (from >= to || max(lead_from, lead_to) <= kTieTolerance * current.get_gain(from)) {
        lo = hi = current.hi;
      } else if (min(lead_from, lead_to) < 0) {
        (lead_from < 0 ? lo : hi) = from + (to - from) * lead_from / (lead_from - lead_to);
      }
      for (const auto& [begin, end] : {std::pair{current.lo, lo}, std::pair{hi, current.hi}}) {
        if (begin >= end) continue;
        append_part(next, next.lo, min(begin, next.hi));
        append_part(current, begin, end);
        next.lo = max(next.lo, end);
      }
    }
    append_part(next, next.lo, next.hi);
  }

 private:
  // Rounding errors must not split tied windows.
  static constexpr double kTieTolerance = 1e-15;

  void append_part(LinearWindow window, double lo, double hi) {
    window.lo = lo, window.hi = hi;
    if (lo < hi) items_.push_back(window);
  }

  std::vector<LinearWindow> items_, overlapped_;
};

}  // namespace elasticurve::core
