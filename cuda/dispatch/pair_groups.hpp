// Groups pairs by size, so that tables are sized for their own pairs and a warp's pairs end
// together.
#pragma once

#include "dispatch/collection.hpp"

namespace elasticurve::cuda {

struct PairGroup {
  PairSet pairs;
  std::int64_t count;
  int max_n, max_m;  // The edge counts of each pair's shorter and longer curve.
};

struct IndexRange {
  int first, count;
};

// Both give the largest pairs first, in indices that last until the session's next upload.

// A `triangle` is the pairs within `row_range`.
std::vector<PairGroup> group_tile_pairs(Session& session, const Collection& rows,
                                        IndexRange row_range, const Collection& columns,
                                        IndexRange column_range, bool triangle);

std::vector<PairGroup> group_listed_pairs(Session& session, const Collection& rows,
                                          const Collection& columns, std::vector<CurvePair> pairs);

}  // namespace elasticurve::cuda
