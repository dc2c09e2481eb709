// The weighted average of the SRVs that are matched with each part of a template. For fixed paths,
// it minimizes the weighted sum of squared distances.
#pragma once

#include "runtime/cpu_context.hpp"
#include "statistics/matching.hpp"

namespace elasticurve::statistics {

// Consecutive intervals of a template, each inside one of its edges.
struct IntervalAverages {
  std::vector<double> positions;  // The fractional vertex index at which each starts.
  // As fractions of an edge. Width 0 inserts what one curve does while the template is stationary.
  std::vector<double> widths;
  RowMatrix srv;  // Timed.
};

// One interval per template edge.
IntervalAverages average_over_edges(cpu::CpuContext& context, std::span<const Matching> matchings,
                                    std::span<const double> weights, int edge_count);

// One interval between each two consecutive breakpoints of all the paths.
IntervalAverages average_between_breakpoints(cpu::CpuContext& context,
                                             std::span<const Matching> matchings,
                                             std::span<const double> weights, int edge_count);

}  // namespace elasticurve::statistics
