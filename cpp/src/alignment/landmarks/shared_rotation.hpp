// The search for the one rotation of all the pieces, and its proofs.
#pragma once

#include "alignment/landmarks/piecewise_pair.hpp"

namespace elasticurve::core {

// Returns a bound: no rotation costs less than all of it, `best` and `incumbent_cost`.
double optimize_shared_rotation(cpu::CpuContext& context, const PiecewisePair& pair,
                                const SearchParameters& search, double incumbent_cost,
                                PiecewiseCandidate& best);

// Whether upper bounds alone show that no paths and rotation reach `gain`.
bool is_gain_excluded(cpu::CpuContext& context, const PiecewisePair& pair, double gain);

}  // namespace elasticurve::core
