// A curve that is split at its landmarks into open pieces, each prepared for the solvers.
#pragma once

#include <memory>
#include <vector>

#include "geometry/prepared_curve.hpp"

namespace elasticurve::core {

// The direction in which the landmarks of a closed curve are numbered. It takes three to define it.
enum class LandmarkOrder { undefined, forward, backward };

struct SplitCurve {
  // In the order of the points; a closed curve starts at its landmark 0. A landmark at an end of an
  // open curve gives a piece without edges. Their squared sizes sum to the square of `size`.
  std::vector<PreparedCurve> pieces;
  double size = 0, spatial_norm = 0;  // As in PreparedCurve.
  int point_count = 0, edge_count = 0, first_vertex = 0;
  LandmarkOrder order = LandmarkOrder::undefined;
  std::unique_ptr<double[]> storage;

  // The norm of a piece's part of the whole curve's unit-norm SRV.
  double get_relative_size(const PreparedCurve& piece) const {
    return size > 0 ? piece.size / size : 0;
  }
};

// `curve` has at least one landmark, and has passed check_landmarks.
SplitCurve split_at_landmarks(Curve curve, const PreparationParameters& parameters);

// Three-way comparison, for the same purpose as compare_prepared_curves.
int compare_split_curves(const SplitCurve& a, const SplitCurve& b);

}  // namespace elasticurve::core
