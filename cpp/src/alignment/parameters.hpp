// Derives the parameters of the lower layers from Options, which they do not see.
#pragma once

#include "geometry/prepared_curve.hpp"
#include "pose/pose_candidate.hpp"

namespace elasticurve::core {

constexpr bool uses_rotation(const Options& options, int dim) {
  return options.ignore_rotation && dim > 1;
}

constexpr PreparationParameters get_preparation_parameters(const Options& options, int dim) {
  return {.closed = options.closed,
          .canonical_frame = uses_rotation(options, dim),
          .unit_length = options.ignore_scale,
          .keep_times = options.method == Method::none || options.method == Method::resnet,
          .merge_collinear_edges = options.method == Method::exact,
          .penalty = options.penalty};
}

constexpr SearchParameters get_search_parameters(const Options& options) {
  return {.solver = {.method = options.method,
                     .neighbourhood = options.neighbourhood,
                     .band = options.band,
                     .prune = options.prune,
                     .subdivide = options.subdivide},
          .effort = options.effort,
          .tolerance = options.tolerance};
}

}  // namespace elasticurve::core
