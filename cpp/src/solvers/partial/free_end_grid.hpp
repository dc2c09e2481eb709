// A grid whose paths cover all of u, and start and end anywhere in two ranges of v.
#pragma once

#include "geometry/srv.hpp"

namespace elasticurve::core {

// A path's score is its gain + potential(start) - potential(end).
struct FreeEndGrid {
  SrvView u, v;
  const double* potential;  // Increasing from 0, at the vertices of v, and linear between them.
  int last_start;           // Paths start at or before this vertex of v,
  int first_end;            // and end at or after this one.

  // If last_start is 0, the first vertex is the only start on its edge.
  int get_start_edge_count() const { return max(last_start, 1); }
  double get_start_slope(int j) const {
    return j < last_start ? potential[j + 1] - potential[j] : 0;
  }
  // The potential that a path pays after it has reached vertex j on the last grid line.
  double get_end_potential(int j) const { return potential[max(j, first_end)]; }
};

}  // namespace elasticurve::core
