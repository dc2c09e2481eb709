// The start and end of the path with the highest score, exactly.
#pragma once

#include <optional>

#include "solvers/partial/free_end_bound.hpp"

namespace elasticurve::core {

struct FreeEnds {
  double score;
  double start, end;  // Fractional vertex indices of v.
};

// Empty if no path reaches `min_score`, which must be finite.
std::optional<FreeEnds> find_free_ends(cpu::CpuContext& context, const FreeEndGrid& grid,
                                       FreeEndBound& bound, double min_score);

}  // namespace elasticurve::core
