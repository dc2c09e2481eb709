// A near-optimal path from the bound on the remaining gain: it leaves each cell where the gain plus
// the bound is largest.
#pragma once

#include "arithmetic/cell_bound.hpp"

namespace elasticurve::core {

struct GreedyExit {
  float position, value;  // The value is relative to the next cell's level.
};

// Maximizes sqrt(q (position - entry)) + bound(position), which is concave, over [entry, 1].
EC_FORCE_INLINE GreedyExit find_greedy_exit(const EdgeBound<float>& edge, float cap, float entry,
                                            float q) {
  const float chord = edge.chord + 1e-12f, ratio = 1 + max(edge.spread, kMinSpread);
  const float slopes[] = {chord * ratio, chord, chord / ratio, 0};
  float position = entry, bound = cap;
  // From the first vertex on, the bound is the cap, and then each line from the flattest on.
  for (int k = kLineCount - 1; k >= 0; --k) {
    const float flatter_base = k + 1 < kLineCount ? edge.bases[k + 1] : cap;
    const float start = 1 - (flatter_base - edge.bases[k]) / (slopes[k] - slopes[k + 1]);
    const float flatter_tangent = k + 1 < kLineCount ? entry + q / square(2 * slopes[k + 1]) : 1;
    position = max(position, min(start, flatter_tangent));
  }
  position = min(max(position, entry + q / square(2 * slopes[0])), 1.f);
  for (int k = 0; k < kLineCount; ++k)
    bound = min(bound, edge.bases[k] + slopes[k] * (1 - position));
  return {position, bound + sqrtf(q * (position - entry))};
}

// The position at which the walk enters the current cell, as fractions of its two edges.
struct GreedyWalk {
  float x = 0, y = 0;

  // Crosses a cell, and returns whether the next one is in the next row (edge of a). `next_a` and
  // `next_b` are as in compute_cell_bound; at least one must be allowed.
  EC_FORCE_INLINE bool advance(float weight, const CellBound<float>& next_a, bool allows_a,
                               const CellBound<float>& next_b, bool allows_b) {
    const float w2 = square(max(weight, 0.f));
    const GreedyExit to_a = find_greedy_exit(next_a.along_b, next_a.cap, y, w2 * (1 - x)),
                     to_b = find_greedy_exit(next_b.along_a, next_b.cap, x, w2 * (1 - y));
    const bool enters_next_row =
        allows_a && (!allows_b || (next_a.level - next_b.level) + to_a.value > to_b.value);
    x = enters_next_row ? 0 : to_b.position;
    y = enters_next_row ? to_a.position : 0;
    return enters_next_row;
  }
};

}  // namespace elasticurve::core
