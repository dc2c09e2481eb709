// The projection of an SRV onto the SRVs of closed curves.
#pragma once

#include <span>

namespace elasticurve::cpu {

// Moves `srv`, row-major with `dim` values for each edge, to a nearby SRV of the same norm whose
// edges q |q| sum to zero. All edges have equal durations. If no closed curve is nearby, as for a
// straight segment, the result is finite but not closed.
void project_to_closed(std::span<double> srv, int dim);

}  // namespace elasticurve::cpu
