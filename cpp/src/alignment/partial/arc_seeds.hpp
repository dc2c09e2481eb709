// Initial arcs and poses, from rigid fits without warping.
#pragma once

#include "alignment/partial/partial_problem.hpp"

namespace elasticurve::core {

struct ArcSeed {
  double cost;  // An estimate.
  double offset, length;
  PartialPose pose;
};

// At most `count` seeds that differ from each other, best first. With scale ignored, their lengths
// are at least `min_scaled_length`.
std::vector<ArcSeed> find_arc_seeds(const PartialProblem& problem, int count,
                                    double min_scaled_length);

}  // namespace elasticurve::core
