// The next template of a mean, from the averages over the intervals of the current one.
#pragma once

#include "statistics/averaging.hpp"

namespace elasticurve::statistics {

struct TemplateUpdate {
  RowMatrix
      polyline;  // Timed. Closed if options.closed, and of unit length if options.ignore_scale.
  // For the start vertex of each edge, its fractional vertex index on the current template.
  std::vector<double> previous_positions;
};

TemplateUpdate update_template(cpu::CpuContext& context, const RowMatrix& template_polyline,
                               const IntervalAverages& averages, int max_edge_count,
                               const Options& options);

}  // namespace elasticurve::statistics
