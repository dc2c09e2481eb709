// A copy of a curve with edges of about equal length, for the early stages of a pose search.
#pragma once

#include "geometry/path.hpp"

namespace elasticurve::core {

struct CoarseCurve {
  SrvView srv;
  const double* positions;  // Of each vertex, as a fractional vertex index of the source.

  // On a closed curve, `position` may extend into a second period.
  EC_DEVICE double map_to_source(double position) const {
    const int period = position >= srv.count;
    position -= period * srv.count;
    const int edge = min(int(position), srv.count - 1);
    return period * positions[srv.count] + positions[edge] +
           (position - edge) * (positions[edge + 1] - positions[edge]);
  }

  // The vertex nearest to a vertex of the closed source.
  EC_DEVICE int find_nearest_vertex(int source_vertex) const {
    int vertex = 0;
    while (vertex < srv.count && positions[vertex] + positions[vertex + 1] < 2 * source_vertex)
      ++vertex;
    return vertex % srv.count;
  }
};

// Any two consecutive edges are together longer than the target length.
constexpr int get_max_coarse_edge_count(int target_count) { return 2 * target_count + 4; }

// Splits long edges and merges short ones. An edge is never split in order to merge a part of it.
template <class Context>
EC_NOINLINE CoarseCurve coarsen_curve(Context& context, SrvView source, int target_count) {
  const int dim = source.dim, capacity = get_max_coarse_edge_count(target_count);
  double* data = allocate<double>(context, std::size_t(capacity) * dim);
  double* positions = allocate<double>(context, capacity + 1);
  const int count = context.run_single([&] {
    // Slightly above 1 / target_count, to avoid the exact ties of regular polygons.
    const double target_length = 1.0007 / target_count;
    int edge_count = 0;
    for (int edge = 0; edge < source.count;) {
      double* vector = data + std::size_t(edge_count) * dim;
      double length = dot(source[edge], source[edge], dim);
      const int part_count = max(round_to_int(length / target_length), 1);
      if (part_count > 1) {
        for (int part = 0; part < part_count; ++part) {
          for (int k = 0; k < dim; ++k)
            vector[part * dim + k] = source[edge][k] / std::sqrt(double(part_count));
          positions[edge_count++] = edge + double(part) / part_count;
        }
        ++edge;
        continue;
      }
      positions[edge_count++] = edge;
      for (int k = 0; k < dim; ++k) vector[k] = 0;
      double merged_length = 0;
      do {
        for (int k = 0; k < dim; ++k) vector[k] += source[edge][k] * std::sqrt(length);
        merged_length += length;
        if (++edge < source.count) length = dot(source[edge], source[edge], dim);
      } while (edge < source.count && merged_length + length / 2 < target_length &&
               length < 1.5 * target_length);
      // The SRV vector of the chord.
      const double chord = std::sqrt(dot(vector, vector, dim));
      for (int k = 0; k < dim; ++k) vector[k] = chord > 0 ? vector[k] / std::sqrt(chord) : 0;
    }
    positions[edge_count] = source.count;
    return edge_count;
  });
  // After quantization, copies of one shape in different poses are bit-identical, so the search
  // breaks near ties identically on them.
  context.for_each(count * dim,
                   [&](int k) { data[k] = std::floor(data[k] * 0x1p20 + 0.5) * 0x1p-20; });
  return {{data, count, dim}, positions};
}

}  // namespace elasticurve::core
