// Reduces a timed polyline to a bounded edge count by merging adjacent edges.
#pragma once

#include <span>

#include "elasticurve/options.hpp"
#include "runtime/cpu_context.hpp"
#include "statistics/row_matrix.hpp"

namespace elasticurve::statistics {

// The first edge of each run to merge, so that at most `max_edge_count` runs remain. Each pass
// merges the pairs that change the SRV least. Collinear edges are merged whatever the count.
std::vector<std::size_t> simplify_polyline(cpu::CpuContext& context, RowMatrix timed_edges,
                                           int max_edge_count, const Options& options);

// Replaces the rows by the sum of each run. `run_starts` strictly increases from 0.
void merge_runs(RowMatrix& rows, std::span<const std::size_t> run_starts);

}  // namespace elasticurve::statistics
