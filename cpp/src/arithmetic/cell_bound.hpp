// An upper bound on the remaining gain, propagated backwards through one cell.
//
// At distance t from the far end of a cell edge, the remaining gain is below three lines, base +
// slope t, and below a cap, which is the bound at the edge's first vertex. Any slopes are valid,
// given the minimum bases that bound all paths.
#pragma once

#include "geometry/srv.hpp"

namespace elasticurve::core {

// More lines give a tighter bound and a slower kernel.
inline constexpr int kLineCount = 3, kChord = 1;
// The relative difference between the outer slopes and the chord's, per unit of the gain's relative
// excess over the chord.
inline constexpr float kSpreadPerExcess = 3;
// These keep divisions finite, and are too small to loosen a bound.
inline constexpr float kMinSlope = 1e-15f, kMinSpread = 1e-3f;
// The rounding error of computing and evaluating a bound, relative to a cell's own terms.
inline constexpr float kCellRounding = 1e-6f;

// The maximum gain that single-precision weights can lose along any path.
constexpr double get_weight_rounding(int dim) { return 1e-7 * (dim + 16); }

// The slopes are chord (1 + spread), chord, and chord / (1 + spread).
template <class V>
struct EdgeBound {
  V bases[kLineCount], chord, spread;
};

// The bounds on a cell's two entry edges. Bases and cap are relative to `level`, so that their
// rounding error scales with one cell's gain and not with the path's. A path crosses the edge along
// b to reach the next edge of a, and vice versa.
template <class V>
struct CellBound {
  EdgeBound<V> along_b, along_a;
  V cap, level;
};

// The bound for a gain that decreases linearly along b, from `first` to `last`.
EC_FORCE_INLINE CellBound<float> make_linear_bound(double first, double last) {
  const float decrease = float(first - last);
  return {{{0, 0, decrease * kMinSpread}, decrease, kMinSpread}, {}, decrease, float(last)};
}

// An exit edge's bound as a concave piecewise-linear function, and the best path to it from the
// cell's entry corner. The breakpoints are sorted because each base is minimal for its slope.
template <class V>
struct ExitBound {
  V initial_value;                                // At t = 0.
  V breakpoints[kLineCount], values[kLineCount];  // It reaches the cap at the last breakpoint.
  V corner_root;                                  // That path ends at t = 1 - corner_root^2.
  V corner_gain;

  ExitBound() = default;

  // `shift` converts the bound to the level of the current cell.
  EC_FORCE_INLINE ExitBound(const EdgeBound<V>& edge, V cap, V shift, V weight) {
    const V one = broadcast<V>(1.f), chord = max(edge.chord, broadcast<V>(kMinSlope));
    const V spread = max(edge.spread, broadcast<V>(kMinSpread)), ratio = 1.f + spread;
    // One division gives all the inverses.
    const V inverse_product = 1.f / (chord * spread * ratio), inverse_gap = inverse_product * ratio;
    const V inverses[] = {inverse_product * spread, inverse_gap * spread,
                          inverse_gap * ratio * spread};
    const V inverse_gaps[] = {inverse_gap, inverse_gap * ratio, inverses[2]};
    const V slopes[] = {chord * ratio, chord, chord * (chord * inverses[0]), V{}};
    const V bases[] = {edge.bases[0] + shift, edge.bases[1] + shift, edge.bases[2] + shift,
                       cap + shift};
    initial_value = bases[0];
    corner_root = V{};
    V breakpoint{}, root = one;
    for (int k = 0; k < kLineCount; ++k) {
      corner_root = max(corner_root, min(0.5f * weight * inverses[k], root));
      const V base_difference = (k + 1 < kLineCount ? edge.bases[k + 1] : cap) - edge.bases[k];
      breakpoint = breakpoints[k] = clamp(base_difference * inverse_gaps[k], breakpoint, one);
      values[k] =
          k + 1 < kLineCount ? bases[k + 1] + slopes[k + 1] * breakpoint : bases[kLineCount];
      root = square_root(1.f - breakpoint);
    }
    corner_root = max(corner_root, root);
    const V end = 1.f - corner_root * corner_root;
    V value = bases[kLineCount];
    for (int k = 0; k < kLineCount; ++k) value = min(value, bases[k] + slopes[k] * end);
    corner_gain = value + weight * corner_root;
  }

  // The minimum base of a line with this slope that lies above the function.
  EC_FORCE_INLINE V get_support(V slope) const {
    V base = initial_value;
    for (int k = 0; k < kLineCount; ++k) base = max(base, values[k] - slope * breakpoints[k]);
    return base;
  }
};

// The minimum base of a line above the entry edge opposite `facing`. The gain through either exit
// is concave in t, so the line is tangent where their slopes are equal, or else touches it at the
// entry corner.
template <class V, class Exit>
EC_FORCE_INLINE V compute_min_base(const Exit& facing, const Exit& across, V weight, V cap, V slope,
                                   V half_inverse) {
  // A path from the tangent point advances root^2 along the edge per unit across it.
  const V root = weight * half_inverse, excess = 0.5f * weight * root;
  const V corner_base = cap - slope;
  const V facing_base =
      root > facing.corner_root ? corner_base : excess + facing.get_support(slope);
  const V across_base =
      root * across.corner_root > 1.f ? corner_base : excess + across.get_support(excess);
  return max(corner_base, max(facing_base, across_base));
}

template <class V>
EC_FORCE_INLINE EdgeBound<V> compute_edge_bound(const ExitBound<V>& facing,
                                                const ExitBound<V>& across, V weight, V cap) {
  const V initial_value = max(across.values[kLineCount - 1], facing.initial_value);
  const V chord = max(cap - initial_value, broadcast<V>(kMinSlope)), half_inverse = 0.5f / chord;
  const V base = compute_min_base(facing, across, weight, cap, chord, half_inverse);
  const V spread = clamp(2 * kSpreadPerExcess * (base - initial_value) * half_inverse,
                         broadcast<V>(kMinSpread), broadcast<V>(kSpreadPerExcess));
  const V ratio = 1.f + spread, inverse_ratio = 1.f / ratio;
  return {
      {compute_min_base(facing, across, weight, cap, chord * ratio, half_inverse * inverse_ratio),
       base,
       compute_min_base(facing, across, weight, cap, chord * inverse_ratio, half_inverse * ratio)},
      chord,
      spread};
}

// The bounds on both exit edges of a cell, relative to `level`.
template <class V>
struct CellExits {
  ExitBound<V> along_b, along_a;
  V weight, level;
};

// `next_a` is the cell at the next edge of a, and `next_b` the cell at the next edge of b.
template <class V>
EC_FORCE_INLINE CellExits<V> compute_cell_exits(const CellBound<V>& next_a,
                                                const CellBound<V>& next_b, V weight) {
  const V level = max(next_a.level, next_b.level);
  return {{next_a.along_b, next_a.cap, next_a.level - level, weight},
          {next_b.along_a, next_b.cap, next_b.level - level, weight},
          weight,
          level};
}

template <class V>
EC_FORCE_INLINE CellBound<V> compute_cell_bound(const CellExits<V>& exits) {
  const auto& [exit_b, exit_a, weight, level] = exits;
  const V cap = max(exit_b.corner_gain, exit_a.corner_gain);
  CellBound<V> cell{compute_edge_bound(exit_b, exit_a, weight, cap),
                    compute_edge_bound(exit_a, exit_b, weight, cap), cap, level + cap};
  const V magnitude = weight + cell.along_b.chord * (1.f + cell.along_b.spread) +
                      cell.along_a.chord * (1.f + cell.along_a.spread);
  const V shift = kCellRounding * magnitude - (cell.level - level);
  cell.cap += shift;
  for (int k = 0; k < kLineCount; ++k)
    cell.along_b.bases[k] += shift, cell.along_a.bases[k] += shift;
  return cell;
}

template <class V>
EC_FORCE_INLINE CellBound<V> compute_cell_bound(const CellBound<V>& next_a,
                                                const CellBound<V>& next_b, V weight) {
  return compute_cell_bound(compute_cell_exits(next_a, next_b, weight));
}

// For a weight of 0, in a tenth of the operations: each entry edge keeps the slopes of the exit
// edge opposite it, and no base is below the other exit's cap. The breakpoints stay sorted.
template <class V>
EC_FORCE_INLINE CellBound<V> compute_empty_cell_bound(const CellBound<V>& next_a,
                                                      const CellBound<V>& next_b) {
  const V level = max(next_a.level, next_b.level);
  const V shift_a = next_a.level - level + 4 * kCellRounding * next_a.along_b.chord,
          shift_b = next_b.level - level + 4 * kCellRounding * next_b.along_a.chord;
  const V cap_a = next_a.cap + shift_a, cap_b = next_b.cap + shift_b;
  const auto raise_edge = [](const EdgeBound<V>& edge, V shift,
                             V minimum) __attribute__((always_inline)) {
    return EdgeBound<V>{{max(edge.bases[0] + shift, minimum), max(edge.bases[1] + shift, minimum),
                         max(edge.bases[2] + shift, minimum)},
                        edge.chord,
                        edge.spread};
  };
  return {raise_edge(next_a.along_b, shift_a, cap_b), raise_edge(next_b.along_a, shift_b, cap_a),
          max(cap_a, cap_b), level};
}

}  // namespace elasticurve::core
