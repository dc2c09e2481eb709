// Converts an alignment of prepared curves to the indices and coordinates of the input curves.
#pragma once

#include "alignment/pair_alignment.hpp"

namespace elasticurve::core {

// The first and last input index at one position. They differ across zero-length edges.
struct IndexInterval {
  double first, last;
};

// Maps positions in a prepared SRV, from a start vertex on, to fractional input vertex indices.
class VertexIndexMap {
 public:
  EC_DEVICE VertexIndexMap(const PreparedCurve& curve, bool reversed, int start)
      : curve_(curve), reversed_(reversed), start_(start) {
    while (get_knot(first_vertex_) < start) ++first_vertex_;
    edge_end_ = get_vertex_position(1);
  }

  // The index, into the input points or their reverse, at which the path starts.
  EC_DEVICE int get_start_index() const {
    const int first =
        reversed_ ? curve_.point_count - 1 - curve_.first_vertex : curve_.first_vertex;
    return (first + first_vertex_) % curve_.edge_count;
  }

  // The position in the SRV at which the current input edge ends.
  EC_DEVICE double get_edge_end() const { return edge_end_; }

  // Advances to `position`, at most get_edge_end(), and past any zero-length edges there.
  EC_DEVICE IndexInterval advance_to(double position) {
    if (!is_at_edge_end(position)) {
      const double index = position > edge_begin_
                               ? edge_ + (position - edge_begin_) / (edge_end_ - edge_begin_)
                               : edge_;
      return {index, index};
    }
    const int first = edge_ + 1;
    do {
      edge_begin_ = edge_end_;
      edge_end_ = ++edge_ < curve_.edge_count ? get_vertex_position(edge_ + 1) : HUGE_VAL;
    } while (is_at_edge_end(position));
    return {double(first), double(edge_)};
  }

 private:
  EC_DEVICE bool is_at_edge_end(double position) const {
    return edge_end_ <= position + 1e-15 * (position + start_);
  }

  EC_DEVICE double get_knot(int vertex) const {
    return reversed_ ? curve_.srv.count - curve_.knots[curve_.edge_count - vertex]
                     : curve_.knots[vertex];
  }

  EC_DEVICE double get_vertex_position(int offset) const {
    const int vertex = first_vertex_ + offset;
    return vertex <= curve_.edge_count
               ? get_knot(vertex) - start_
               : get_knot(vertex - curve_.edge_count) + (curve_.srv.count - start_);
  }

  const PreparedCurve& curve_;
  bool reversed_;
  int start_, first_vertex_ = 0, edge_ = 0;
  double edge_begin_ = 0, edge_end_;
};

// Restores the vertices that preparation removed. Coincident zero-length edges of a and b are
// crossed together.
EC_DEVICE void write_mapped_path(Path path, VertexIndexMap& a, VertexIndexMap& b,
                                 PathWriter& writer) {
  writer.add_line({a.advance_to(0).last, b.advance_to(0).last});
  for (int k = 1; k < path.size; ++k) {
    const Point from = path.points[k - 1], to = path.points[k];
    const double dx = to.x - from.x, dy = to.y - from.y;
    const double y_per_x = dx > 0 ? dy / dx : 0, x_per_y = dy > 0 ? dx / dy : 0;
    for (bool done = false; !done;) {
      const double end_a = a.get_edge_end(), end_b = b.get_edge_end();
      const bool a_ends_inside = end_a < to.x, b_ends_inside = end_b < to.y;
      const double cross_product =
          a_ends_inside && b_ends_inside ? (end_a - from.x) * dy - (end_b - from.y) * dx : 0;
      Point point = to;
      if (a_ends_inside && cross_product <= 0) {
        point = {end_a, min(from.y + (end_a - from.x) * y_per_x, min(end_b, to.y))};
      } else if (b_ends_inside) {
        point = {min(from.x + (end_b - from.y) * x_per_y, min(end_a, to.x)), end_b};
      }
      done = !a_ends_inside && !b_ends_inside;
      const IndexInterval indices_a = a.advance_to(point.x), indices_b = b.advance_to(point.y);
      writer.add_point({indices_a.first, indices_b.first});
      if (indices_a.last > indices_a.first || indices_b.last > indices_b.first) {
        writer.add_line({indices_a.last, indices_b.last});
      }
    }
  }
}

// Converts a path along the first curve and the reversed second into one along the reversed first
// curve and the second.
EC_DEVICE void reverse_candidate(PoseCandidate& candidate, int n, int m) {
  Point* points = candidate.path.points;
  for (int low = 0, high = candidate.path.size - 1; low <= high; ++low, --high) {
    const Point front = points[low], back = points[high];
    points[low] = {n - back.x, m - back.y};
    points[high] = {n - front.x, m - front.y};
  }
  candidate.start = {(n - candidate.start.i) % n, (m - candidate.start.j) % m};
}

constexpr int get_output_path_capacity(int point_count_a, int point_count_b,
                                       const Options& options) {
  return get_alignment_path_capacity(point_count_a, point_count_b, options) + point_count_a +
         point_count_b;
}

// Writes the path in indices of the caller's a and b, and returns its size. Invalidates the path of
// `alignment`.
EC_DEVICE int write_output_path(PairAlignment alignment, Point* points) {
  const PreparedCurve &first = *alignment.first, &second = *alignment.second;
  const bool first_reversed = alignment.variant.reversed && alignment.swapped;
  if (first_reversed) reverse_candidate(alignment.candidate, first.srv.count, second.srv.count);
  VertexIndexMap a(first, first_reversed, alignment.candidate.start.i);
  VertexIndexMap b(second, alignment.variant.reversed && !alignment.swapped,
                   alignment.candidate.start.j);
  PathWriter writer(points, {0, 0});
  if (first.srv.count > 0) write_mapped_path(alignment.candidate.path, a, b, writer);
  writer.add_line({double(first.edge_count), double(second.edge_count)});
  for (int k = 0; k < writer.size(); ++k) {
    const Point point{points[k].x + a.get_start_index(), points[k].y + b.get_start_index()};
    points[k] = alignment.swapped ? Point{point.y, point.x} : point;
  }
  return writer.size();
}

// The orthogonal matrix that aligns the caller's b with a.
template <class Context>
EC_DEVICE void write_output_rotation(Context& context, const PairAlignment& alignment, int dim,
                                     double* out) {
  const double *frame_a = alignment.first->frame, *frame_b = alignment.second->frame;
  const auto get_sign = [&](int k) {
    return alignment.variant.mirrored && k == dim - 1 ? -1. : 1.;
  };
  if (!frame_a) {
    return context.for_each(
        dim * dim, [&](int entry) { out[entry] = entry % (dim + 1) ? 0 : get_sign(entry / dim); });
  }
  ArenaScope scope(context);
  double* product = allocate<double>(context, dim * dim);
  context.for_each(dim * dim, [&](int entry) {
    double sum = 0;
    for (int k = 0; k < dim; ++k) {
      sum += alignment.candidate.rotation[entry / dim * dim + k] * get_sign(k) *
             frame_b[k * dim + entry % dim];
    }
    product[entry] = sum;
  });
  context.for_each(dim * dim, [&](int entry) {
    const int row = alignment.swapped ? entry % dim : entry / dim,
              column = alignment.swapped ? entry / dim : entry % dim;
    double sum = 0;
    for (int k = 0; k < dim; ++k) sum += frame_a[k * dim + row] * product[k * dim + column];
    out[entry] = sum;
  });
}

// The angle between the two aligned SRVs, excluding the penalty coordinate.
template <class Context>
EC_DEVICE double compute_aligned_angle(Context& context, const PairAlignment& alignment, int dim,
                                       const Options& options) {
  const double norm_a = alignment.first->spatial_norm, norm_b = alignment.second->spatial_norm;
  if (norm_a == 0 || norm_b == 0) return norm_a == norm_b ? 0 : kPi / 2;
  double squared_chord = alignment.candidate.cost;
  if (options.penalty > 0) {
    ArenaScope scope(context);
    const SrvPair pair = make_srv_pair(context, alignment, alignment.variant, dim, options);
    const SrvView u = apply_pose(context, pair.u, alignment.candidate.start.i),
                  v = apply_candidate_pose(context, pair, alignment.candidate);
    squared_chord =
        sum_squared_residuals(context, alignment.candidate.path, u, v, dim, 1 / norm_a, 1 / norm_b);
  }
  return 2 * std::asin(min(std::sqrt(squared_chord) / 2, 1.));
}

struct AlignmentSummary {
  double distance, lower_bound, angle;
  int path_size, history_size;
  bool reversed, proven, converged;
};

// `path` has capacity for get_output_path_capacity points, `rotation` for dim * dim values, and
// `history` for get_history_capacity.
template <class Context>
EC_DEVICE AlignmentSummary summarize_alignment(Context& context, const PairAlignment& alignment,
                                               int dim, const Options& options, Point* path,
                                               double* rotation, double* history) {
  const double angle = compute_aligned_angle(context, alignment, dim, options);
  write_output_rotation(context, alignment, dim, rotation);
  const int size = context.run_single([&] { return write_output_path(alignment, path); });
  context.for_each(alignment.history.count, [&](int step) {
    history[step] = alignment.convert_cost_to_distance(alignment.history.costs[step]);
  });
  return {.distance = alignment.get_distance(),
          .lower_bound = alignment.get_lower_bound(),
          .angle = angle,
          .path_size = size,
          .history_size = alignment.history.count,
          .reversed = alignment.variant.reversed,
          .proven = options.method == Method::exact && alignment.is_gap_closed(),
          .converged = alignment.history.converged};
}

}  // namespace elasticurve::core
