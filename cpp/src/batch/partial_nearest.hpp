// Nearest neighbours under Options::partial, whose distance is asymmetric.
#pragma once

#include "batch/prepared_collection.hpp"

namespace elasticurve::cpu {

// If `excludes_diagonal`, both collections hold the same curves, and none is its own neighbour.
std::vector<Neighbour> find_partial_nearest(const PreparedCollection& rows,
                                            const PreparedCollection& columns,
                                            bool excludes_diagonal, int k, const Options& options,
                                            int workers, const Monitor& monitor);

}  // namespace elasticurve::cpu
