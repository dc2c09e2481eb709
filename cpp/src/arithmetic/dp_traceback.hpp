// Converts the step codes of a DP table into a path.
#pragma once

#include "arithmetic/dp_steps.hpp"
#include "geometry/path.hpp"

namespace elasticurve::core {

// Traces back from the last vertex, writes the path and returns its size. get_step(i, j) is the
// code of the step into a vertex; `codes` has capacity for u.count + v.count of them.
template <class GetStep>
EC_FORCE_INLINE int write_dp_path(GetStep get_step, SrvView u, SrvView v, std::uint8_t* codes,
                                  Point* points) {
  int count = 0, i = u.count, j = v.count;
  while (i > 0) {
    const DpStep step = kSteps.steps[codes[count++] = get_step(i, j)];
    i -= step.dx;
    j -= step.dy;
  }
  PathWriter writer(points, {0, 0});
  writer.add_axis_moves({0, double(j)});
  // The kernel clamps negative weights to 0, so the path must bypass those cells.
  const auto has_negative_weight = [&](int x, int y) { return dot(u[x], v[y], u.dim) < 0; };
  while (count > 0) {
    const DpStep step = kSteps.steps[codes[--count]];
    writer.add_line({double(i += step.dx), double(j += step.dy)}, has_negative_weight);
  }
  return writer.size();
}

}  // namespace elasticurve::core
