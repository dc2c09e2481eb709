// One iteration of the Karcher mean: the optimal template for the current matchings, then the
// optimal matchings near the current ones.
#pragma once

#include <optional>

#include "statistics/matching.hpp"

namespace elasticurve::statistics {

struct MeanState {
  RowMatrix template_polyline;  // Timed.
  std::vector<Matching> matchings;
};

struct MeanStepParameters {
  int max_edge_count;
  // Whether template edges are split at the paths' breakpoints before simplification.
  bool split_edges;
  // In [0, 1): selects the vertex of the new template at which closed curves are opened.
  double cut_fraction;
  PathSolver solve_paths = {};
};

// alignments[k] is that of `template_curve` with curves[k] under `options`.
MeanState make_mean_state(Curve template_curve, std::span<const Curve> curves,
                          std::span<const Alignment> alignments, const Options& options);

// `weights` has one entry per matching. Returns nothing if scale is ignored and the new template
// has zero length. The result does not depend on `workers`.
std::optional<MeanState> step_mean(const MeanState& state, std::span<const double> weights,
                                   const MeanStepParameters& parameters, const Options& options,
                                   int workers, const Monitor& monitor);

}  // namespace elasticurve::statistics
