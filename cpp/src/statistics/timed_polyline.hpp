// A timed polyline has one row per vertex: dim coordinates relative to the first vertex, then the
// time in [0, 1]. A closed one repeats its first vertex at time 1. Timed edges and timed SRVs have
// the same columns; the last column of a timed SRV is the square root of the edge's duration.
#pragma once

#include <span>

#include "elasticurve/options.hpp"
#include "statistics/row_matrix.hpp"

namespace elasticurve::statistics {

// Scaled to unit length if options.ignore_scale.
RowMatrix make_timed_polyline(Curve curve, const Options& options);

RowMatrix compute_timed_edges(const RowMatrix& polyline);
RowMatrix compute_timed_srv(RowMatrix timed_edges);

// Maps non-decreasing `times`, which start at 0, onto [start, end]. Blends in just enough of a
// uniform grid that consecutive results differ after rounding.
void make_strictly_increasing(std::span<double> times, double start, double end);

}  // namespace elasticurve::statistics
