// Matchings of curves with a template, and their local update after the template changes.
#pragma once

#include "elasticurve/elasticurve.hpp"
#include "geometry/path.hpp"
#include "statistics/path_solver.hpp"
#include "statistics/row_matrix.hpp"

namespace elasticurve::statistics {

struct Matching {
  RowMatrix polyline;  // Timed, in the pose that matches the template.
  RowMatrix srv;       // The timed SRV of `polyline`.
  // Fractional vertex indices: x into the template, y into `polyline`. On closed curves, each
  // coordinate covers one period from any start.
  std::vector<core::Point> path;
  double distance = 0;
};

// `alignment` is that of the template with `curve` under `options`.
Matching make_matching(Curve curve, const Alignment& alignment, const Options& options);

// Where closed curves are opened: a vertex of the new template, and the fractional vertex index of
// the same point on the template to which the previous paths refer.
struct TemplateCut {
  int vertex = 0;
  double previous_position = 0;
};

// One open solve and one Procrustes fit per curve, without a pose search.
std::vector<Matching> update_matchings(std::span<const Matching> matchings,
                                       const RowMatrix& template_polyline, TemplateCut cut,
                                       const Options& options, int workers, const Monitor& monitor,
                                       const PathSolver& solve_paths = {});

}  // namespace elasticurve::statistics
