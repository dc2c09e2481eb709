// One curve as a path traverses it. Edges and vertices are numbered from the start of the path.
// A segment joins two consecutive points of the path, and lies on one edge.
#pragma once

#include "geometry/path.hpp"
#include "geometry/polyline.hpp"

namespace elasticurve::core {

// The SRV vector of each edge, not normalized.
template <class Context>
EC_DEVICE SrvView compute_srv(Context& context, const Polyline<double>& line) {
  const int dim = line.get_dim();
  double* srv = allocate<double>(context, std::size_t(line.get_edge_count()) * dim);
  context.for_each(line.get_edge_count(), [&](int edge) {
    const double length = line.get_length(edge), scale = get_srv_scale(length);
    for (int k = 0; k < dim; ++k)
      srv[std::size_t(edge) * dim + k] = line.get_displacement(edge, k) * scale;
  });
  return {srv, line.get_edge_count(), dim};
}

class TraversedCurve {
 public:
  // `positions` is the curve's column of the path. A null `rotation` is the identity.
  template <class Context>
  EC_DEVICE TraversedCurve(Context& context, Curve curve, const Options& options,
                           const double* positions, bool reversed, const double* rotation)
      : line_(curve, options.closed),
        positions_(positions),
        rotation_(rotation),
        start_vertex_(int(positions[0])),
        reversed_(reversed),
        srv_(allocate<double>(context, std::size_t(get_edge_count()) * curve.dim)) {
    ArenaScope scope(context);
    const SrvView input = compute_srv(context, line_);
    const double length = context.reduce_sum(
        input.count, [&](int edge) { return dot(input[edge], input[edge], input.dim); });
    scale_ = options.ignore_scale ? 1 / std::sqrt(length) : 1;
    srv_norm_ = scale_ * std::sqrt(length);
    context.for_each(input.count, [&](int edge) {
      const double* q = input[get_point_index(edge + reversed)];
      for (int k = 0; k < input.dim; ++k) {
        const double value = rotation ? dot(rotation + k * input.dim, q, input.dim) : q[k];
        srv_[std::size_t(edge) * input.dim + k] = (reversed ? -scale_ : scale_) * value;
      }
    });
  }

  EC_DEVICE int get_edge_count() const { return line_.get_edge_count(); }
  // The factor from the input's SRV to get_srv().
  EC_DEVICE double get_scale() const { return scale_; }
  // As it is compared: reversed, rotated and scaled.
  EC_DEVICE SrvView get_srv() const { return {srv_, get_edge_count(), line_.get_dim()}; }
  EC_DEVICE double get_srv_norm() const { return srv_norm_; }

  // By the midpoint, since rounding may put an end of the segment just outside its edge.
  EC_DEVICE int get_edge(int segment) const {
    const double midpoint = (positions_[2 * segment] + positions_[2 * segment + 2]) / 2;
    return min(int(midpoint) - start_vertex_, get_edge_count() - 1);
  }

  // The square root of the fraction of its edge that the segment covers.
  EC_DEVICE double get_weight(int segment) const {
    return std::sqrt(positions_[2 * segment + 2] - positions_[2 * segment]);
  }

  // Edge k has the segments from offsets[k] up to offsets[k + 1]. The path is monotone, so exactly
  // one iteration writes each offset.
  template <class Context>
  EC_DEVICE const int* compute_segment_offsets(Context& context, int segment_count) const {
    int* offsets = allocate<int>(context, get_edge_count() + 1);
    context.for_each(segment_count + 1, [&](int segment) {
      const int first = segment > 0 ? get_edge(segment - 1) + 1 : 0;
      const int last = segment < segment_count ? get_edge(segment) : get_edge_count();
      for (int edge = first; edge <= last; ++edge) offsets[edge] = segment;
    });
    return offsets;
  }

  // Converts a gradient with respect to the traversed edges to one for the input's points.
  template <class Context>
  EC_DEVICE void write_point_gradient(Context& context, SrvView edge_gradient, double* out) const {
    const int dim = line_.get_dim(), edge_count = get_edge_count();
    const bool closed = line_.is_closed();
    context.for_each(get_vertex_count(), [&](int vertex) {
      const int previous_edge = closed && vertex == 0 ? edge_count - 1 : vertex - 1;
      const auto get_component = [&](int k) {
        return (previous_edge >= 0 ? edge_gradient[previous_edge][k] : 0) -
               (vertex < edge_count ? edge_gradient[vertex][k] : 0);
      };
      const int point = get_point_index(vertex);
      // Each copy of a repeated first point gets half, so that a descent step keeps them equal.
      const bool is_repeated = point == 0 && get_vertex_count() < line_.get_point_count();
      for (int k = 0; k < dim; ++k) {
        double value = rotation_ ? 0 : get_component(k);
        for (int j = 0; rotation_ && j < dim; ++j)
          value += rotation_[j * dim + k] * get_component(j);
        out[std::size_t(point) * dim + k] = is_repeated ? value / 2 : value;
        if (is_repeated) out[std::size_t(edge_count) * dim + k] = value / 2;
      }
    });
  }

 private:
  EC_DEVICE int get_vertex_count() const { return get_edge_count() + !line_.is_closed(); }

  EC_DEVICE int get_point_index(int vertex) const {
    const int vertex_count = get_vertex_count(), position = start_vertex_ + vertex;
    const int index = position - (position >= vertex_count ? vertex_count : 0);
    const int point = reversed_ ? line_.get_point_count() - 1 - index : index;
    return point == vertex_count ? 0 : point;  // The copy of a closed curve's first point.
  }

  Polyline<double> line_;
  const double *positions_, *rotation_;
  int start_vertex_;
  bool reversed_;
  double* srv_;
  double scale_, srv_norm_;
};

}  // namespace elasticurve::core
