// One antidiagonal of the bound, in the layout of a context's kernel.
#pragma once

#include "arithmetic/cell_bound.hpp"

namespace elasticurve::core {

// The bounds of an antidiagonal's cells, indexed by a's edge, with one row of floats per field.
struct BoundRow {
  static constexpr int kFieldCount = sizeof(CellBound<float>) / sizeof(float);
  float* data;
  int stride;

  template <class V>
  EC_FORCE_INLINE CellBound<V> get(int i) const {
    CellBound<V> cell;
    for_each_field(cell, [&](V& value, int field) __attribute__((always_inline)) {
      value = load<V>(data + field * stride + i);
    });
    return cell;
  }

  template <class V, class Mask>
  EC_FORCE_INLINE void set(int i, CellBound<V> cell, Mask is_inside) const {
    for_each_field(cell, [&](V& value, int field) __attribute__((always_inline)) {
      store(data + field * stride + i, is_inside ? value : V{});
    });
  }

 private:
  template <class V, class Visit>
  EC_FORCE_INLINE static void for_each_field(CellBound<V>& cell, Visit visit) {
    int field = 0;
    visit(cell.cap, field++);
    visit(cell.level, field++);
    for_each_field(cell.along_b, field, visit);
    for_each_field(cell.along_a, field, visit);
  }
  template <class V, class Visit>
  EC_FORCE_INLINE static void for_each_field(EdgeBound<V>& edge, int& field, Visit visit) {
    static_assert(kLineCount == 3);
    visit(edge.bases[0], field++);
    visit(edge.bases[1], field++);
    visit(edge.bases[2], field++);
    visit(edge.chord, field++);
    visit(edge.spread, field++);
  }
};

// The kernel also zeroes the cell on each side of [first, last], outside which there is no gain.
struct BoundDiagonal {
  FloatSrvView u, v_reversed;
  int dim;
  int v_offset;  // Cell i uses edge i + v_offset of v_reversed.
  int first, last;
  BoundRow next, out;
};

template <class V, class Diagonal>
EC_FORCE_INLINE V compute_diagonal_weights(const Diagonal& diagonal, int i) {
  V weight{};
  for (int k = 0; k < diagonal.dim; ++k) {
    weight += load<V>(diagonal.u.get_coordinate_row(k) + i) *
              load<V>(diagonal.v_reversed.get_coordinate_row(k) + i + diagonal.v_offset);
  }
  return max(weight, V{});
}

template <class V>
EC_FORCE_INLINE CellBound<V> compute_diagonal_bounds(const BoundDiagonal& diagonal, int i) {
  return compute_cell_bound(diagonal.next.get<V>(i + 1), diagonal.next.get<V>(i),
                            compute_diagonal_weights<V>(diagonal, i));
}

}  // namespace elasticurve::core
