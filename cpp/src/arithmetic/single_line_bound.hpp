// The bound of cell_bound.hpp with one line per edge and no level. It is about four times as fast,
// and exceeds the optimum by about 4% instead of 0.5%.
#pragma once

#include "arithmetic/bound_row.hpp"

namespace elasticurve::core {

// The rounding error that one cell adds to a bound below 2.
inline constexpr double kSingleLineRounding = 1e-6;

template <class V>
struct LineBound {
  V base, slope, half_inverse;  // The last is 0.5 / slope.
};

template <class V>
struct LineExit {
  V base, cap, breakpoint, corner_root, corner_gain;  // As in ExitBound.

  LineExit() = default;

  EC_FORCE_INLINE LineExit(const LineBound<V>& line, V next_cap, V weight)
      : base(line.base), cap(next_cap) {
    const V one = broadcast<V>(1.f);
    breakpoint = clamp(2.f * (cap - base) * line.half_inverse, V{}, one);
    corner_root = max(square_root(1.f - breakpoint), min(weight * line.half_inverse, one));
    corner_gain =
        min(cap, base + line.slope * (1.f - corner_root * corner_root)) + weight * corner_root;
  }

  EC_FORCE_INLINE V get_support(V slope) const { return max(base, cap - slope * breakpoint); }
};

template <class V>
EC_FORCE_INLINE LineBound<V> compute_line_bound(const LineExit<V>& facing,
                                                const LineExit<V>& across, V weight, V cap) {
  const V slope = max(cap - max(across.cap, facing.base), broadcast<V>(kMinSlope)),
          half_inverse = 0.5f / slope;
  return {compute_min_base(facing, across, weight, cap, slope, half_inverse), slope, half_inverse};
}

// An antidiagonal, indexed by a's edge, with one row of floats per field.
struct SingleLineRow {
  enum Field { kCap = 0, kAlongB = 1, kAlongA = 4, kFieldCount = 7 };
  float* data;
  int stride;

  template <class V>
  EC_FORCE_INLINE LineBound<V> get_line(Field field, int i) const {
    const float* first = data + field * stride + i;
    return {load<V>(first), load<V>(first + stride), load<V>(first + 2 * stride)};
  }

  template <class V>
  EC_FORCE_INLINE void set(int i, V cap, const LineBound<V>& along_b,
                           const LineBound<V>& along_a) const {
    const V fields[] = {cap,          along_b.base,  along_b.slope,       along_b.half_inverse,
                        along_a.base, along_a.slope, along_a.half_inverse};
    for (int field = 0; field < kFieldCount; ++field)
      store(data + field * stride + i, fields[field]);
  }

  // A gain that decreases linearly along b.
  EC_FORCE_INLINE void set_linear(int i, float first, float last) const {
    const float slope = max(first - last, kMinSlope);
    set<float>(i, first, {last, slope, 0.5f / slope}, {0, kMinSlope, 0.5f / kMinSlope});
  }
};

// As BoundDiagonal. The kernel may overwrite a vector after `last`, and zeroes no cell.
struct SingleLineDiagonal {
  FloatSrvView u, v_reversed;
  int dim, v_offset, first, last;
  SingleLineRow next, out;
};

template <class V>
struct LineExits {
  LineExit<V> along_b, along_a;
  V weight;
};

template <class V>
EC_FORCE_INLINE LineExits<V> compute_line_exits(const SingleLineDiagonal& diagonal, int i) {
  const V weight = compute_diagonal_weights<V>(diagonal, i);
  const SingleLineRow next = diagonal.next;
  return {{next.get_line<V>(SingleLineRow::kAlongB, i + 1), load<V>(next.data + i + 1), weight},
          {next.get_line<V>(SingleLineRow::kAlongA, i), load<V>(next.data + i), weight},
          weight};
}

template <class V>
EC_FORCE_INLINE void write_line_bounds(const LineExits<V>& exits, SingleLineRow out, int i) {
  const V cap = max(exits.along_b.corner_gain, exits.along_a.corner_gain);
  out.set(i, cap, compute_line_bound(exits.along_b, exits.along_a, exits.weight, cap),
          compute_line_bound(exits.along_a, exits.along_b, exits.weight, cap));
}

}  // namespace elasticurve::core
