// The best arc and pose of a partial matching, with a lower bound.
#pragma once

#include "alignment/partial/arc_fit.hpp"

namespace elasticurve::core {

struct ArcSearchResult {
  ArcFit fit;
  double cost_bound;  // No arc, path and pose costs less.
};

ArcSearchResult search_arcs(const PartialProblem& problem);

// True only if no arc, path and pose costs less than `cutoff`.
bool prove_cost_exceeds(const PartialProblem& problem, double cutoff);

}  // namespace elasticurve::core
