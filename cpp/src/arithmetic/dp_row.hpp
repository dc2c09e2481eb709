// One row of the DP, in the layout of a context's kernel.
#pragma once

#include "arithmetic/dp_steps.hpp"
#include "geometry/search_band.hpp"

namespace elasticurve::core {

struct DpRow {
  FloatSrvView u, v;
  int dim;
  int neighbourhood;
  int index;  // The row of vertices; the cells that end on it belong to edge index - 1 of a.
  // The latest rows, newest first, indexed by vertex column. Columns from -kMaxLanes on are valid.
  float* gains[kMaxNeighbourhood + 1];
  float* weights[kMaxNeighbourhood + 1];
  IndexRange allowed;   // The vertices that a path may use.
  IndexRange retained;  // The columns of this row that later rows read.
  std::uint8_t* steps;  // The step into each allowed vertex, starting at allowed.first.
};

// The weights of the cells that end at `column` and the columns after it.
template <class V>
EC_FORCE_INLINE V compute_row_weights(const DpRow& row, int column) {
  V sum{};
  for (int k = 0; k < row.dim; ++k) {
    sum += row.u.get_coordinate_row(k)[row.index - 1] *
           load<V>(row.v.get_coordinate_row(k) + column - 1);
  }
  return max(sum, V{});
}

template <class V>
struct RowGrid {
  float* const* gains;
  float* const* weights;
  int column;

  EC_FORCE_INLINE V gain(int rows, int columns) const {
    return load<V>(gains[rows] + column - columns);
  }
  EC_FORCE_INLINE V weight(int rows, int columns) const {
    return load<V>(weights[rows] + column - columns);
  }
};

}  // namespace elasticurve::core
