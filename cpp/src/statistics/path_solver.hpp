// Lets the caller solve the alignments of one iteration as a batch, as a GPU needs them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "elasticurve/options.hpp"
#include "geometry/path.hpp"

namespace elasticurve::statistics {

using OwnedPath = std::vector<core::Point>;

// Returns the optimal path of an open template with each open curve, at their given pose and scale,
// in fractional vertex indices. If it is empty, the CPU's threads solve the pairs.
using PathSolver =
    std::function<std::vector<OwnedPath>(Curve template_curve, std::span<const Curve> curves)>;

}  // namespace elasticurve::statistics
