// The parameter values of a curve's vertices.
#pragma once

#include "base/macros.hpp"

namespace elasticurve::core {

// The times of a curve's vertices, in [0, 1].
struct VertexTimes {
  const double* times;
  int edge_count;
  bool reversed;

  // On a closed curve, `vertex` may extend into a second period.
  EC_DEVICE double get_time(int vertex) const {
    const int period = vertex > edge_count;
    vertex -= period * edge_count;
    return period + (reversed ? 1 - times[edge_count - vertex] : times[vertex]);
  }
};

}  // namespace elasticurve::core
