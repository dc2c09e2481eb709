// A start vertex and a frame that depend only on a curve's shape. A search that begins from them is
// invariant to the input's rotation and start vertex.
#pragma once

#include "base/matrix.hpp"
#include "geometry/polyline.hpp"

namespace elasticurve::core {

template <class Real>
EC_DEVICE void find_centroid(const Polyline<Real>& line, double inverse_unit, double* centroid) {
  double total_length = 0;
  for (int k = 0; k < line.get_dim(); ++k) centroid[k] = 0;
  for (int edge = 0; edge < line.get_edge_count(); ++edge) {
    const double length = line.get_scaled_length(edge, inverse_unit);
    total_length += length;
    for (int k = 0; k < line.get_dim(); ++k) {
      centroid[k] += length * (line.get_coordinate(edge, k) - line.get_coordinate(0, k) +
                               line.get_displacement(edge, k) / 2);
    }
  }
  for (int k = 0; k < line.get_dim(); ++k) {
    centroid[k] = line.get_coordinate(0, k) + (total_length > 0 ? centroid[k] / total_length : 0);
  }
}

// The first index wins near ties, so that rounding does not select among symmetric vertices.
EC_DEVICE int find_farthest_vertex(const double* squared_radii, int count) {
  int best = 0;
  for (int vertex = 1; vertex < count; ++vertex) {
    if (squared_radii[vertex] > squared_radii[best] + 1e-9 * std::fabs(squared_radii[best]))
      best = vertex;
  }
  return best;
}

// Returns the vertex farthest from the centroid. Unless `frame` is null, fills it with a rotation
// whose rows each point at the vertex farthest from the span of the previous rows.
// `squared_radii` has capacity for one value per vertex, and `workspace` for two points.
template <class Real>
EC_DEVICE int find_canonical_pose(const Polyline<Real>& line, double inverse_unit, double* frame,
                                  double* squared_radii, double* workspace) {
  const int dim = line.get_dim(), vertex_count = line.get_edge_count() + !line.is_closed();
  double *centroid = workspace, *point = workspace + dim;
  find_centroid(line, inverse_unit, centroid);
  const auto get_centred_coordinate = [&](int vertex, int k) {
    return (line.get_coordinate(vertex, k) - centroid[k]) * inverse_unit;
  };
  const auto project_onto_axis = [&](int vertex, int axis) {
    double sum = 0;
    for (int k = 0; k < dim; ++k) sum += frame[axis * dim + k] * get_centred_coordinate(vertex, k);
    return sum;
  };
  for (int vertex = 0; vertex < vertex_count; ++vertex) {
    squared_radii[vertex] = 0;
    for (int k = 0; k < dim; ++k)
      squared_radii[vertex] += square(get_centred_coordinate(vertex, k));
  }
  const int start = find_farthest_vertex(squared_radii, vertex_count);
  if (!frame) return start;
  set_identity(frame, dim);
  for (int axis = 0; axis < min(dim - 1, vertex_count); ++axis) {
    const int pivot = find_farthest_vertex(squared_radii, vertex_count);
    for (int k = axis; k < dim; ++k) point[k] = project_onto_axis(pivot, k);
    rotate_onto_axis(frame, point, axis, dim);
    for (int vertex = 0; vertex < vertex_count; ++vertex)
      squared_radii[vertex] -= square(project_onto_axis(vertex, axis));
  }
  return start;
}

}  // namespace elasticurve::core
