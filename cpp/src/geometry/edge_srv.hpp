// The SRV of one edge of unit duration, e / sqrt|e|, and its inverse q |q|. Both work in place.
#pragma once

#include "geometry/polyline.hpp"

namespace elasticurve::core {

EC_FORCE_INLINE double compute_vector_norm(const double* vector, int dim) {
  return dim == 1 ? std::fabs(vector[0]) : compute_safe_norm(dim, [&](int k) { return vector[k]; });
}

EC_FORCE_INLINE void convert_edge_to_srv(double* edge, int dim) {
  const double length = compute_vector_norm(edge, dim);
  const double scale = get_srv_scale(length);
  for (int k = 0; k < dim; ++k) edge[k] *= scale;
}

// `edges` is row-major. The loop for dim 1 is separate so that it vectorizes.
EC_DEVICE void convert_edges_to_srv(double* edges, std::size_t edge_count, int dim) {
  if (dim == 1) {
    for (std::size_t edge = 0; edge < edge_count; ++edge) convert_edge_to_srv(edges + edge, 1);
    return;
  }
  for (std::size_t edge = 0; edge < edge_count; ++edge)
    convert_edge_to_srv(edges + edge * dim, dim);
}

EC_FORCE_INLINE void convert_srv_to_edge(double* srv, int dim) {
  const double norm = compute_vector_norm(srv, dim);
  for (int k = 0; k < dim; ++k) srv[k] *= norm;
}

EC_DEVICE void convert_srv_to_edges(double* srv, std::size_t edge_count, int dim) {
  for (std::size_t edge = 0; edge < edge_count; ++edge) convert_srv_to_edge(srv + edge * dim, dim);
}

}  // namespace elasticurve::core
