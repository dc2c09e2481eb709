#pragma once

#include "alignment/pose_bound_search.hpp"
#include "batch/prepared_collection.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

// Whether the bounds of `nearest` prove that the distance exceeds `cutoff`.
inline bool is_pruned(Curve a, Curve b, const Options& options, double cutoff) {
  const Curve curves[] = {a, b};
  cpu::PreparedCollection collection(curves, "curves");
  collection.prepare(options, 1, {});
  CpuContext context({});
  return exceeds_cutoff(context, collection[0], collection[1], a.dim, options, cutoff);
}

}  // namespace elasticurve::tests
