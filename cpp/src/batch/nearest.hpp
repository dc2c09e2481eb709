// The nearest neighbours that the full matrix would give, without computing most of it.
#pragma once

#include "batch/prepared_collection.hpp"

namespace elasticurve::cpu {

// If `rows` and `columns` are the same object, no curve is its own neighbour. The result has `k`
// entries per row.
std::vector<Neighbour> find_nearest(const PreparedCollection& rows,
                                    const PreparedCollection& columns, int k,
                                    const Options& options, int workers, const Monitor& monitor);

}  // namespace elasticurve::cpu
