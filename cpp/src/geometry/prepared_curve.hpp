// A curve converted to the solvers' form, once for all the pairs that contain it.
#pragma once

#include "geometry/canonical_pose.hpp"
#include "geometry/srv.hpp"

namespace elasticurve::core {

struct PreparedCurve {
  SrvView srv;          // With a penalty, it has one more coordinate than the curve.
  double size;          // The divisor of `srv`: sqrt(length + penalty).
  double spatial_norm;  // Of `srv` without that coordinate; 0 for a zero-length curve.
  double order_key;     // Invariant to the pose.

  int point_count, edge_count;  // Of the input, including a closing edge.
  int first_vertex;             // The input vertex at which `srv` starts.
  const double* knots;          // Position in `srv` of each input vertex, from first_vertex on.
  const double* times;          // Of the same vertices, in [0, 1]. Null unless keep_times is set.
  const double* frame;          // The rotation applied to `srv`, or null.
};

struct PreparationParameters {
  bool closed;
  bool canonical_frame;  // Rotates the curve into the frame of canonical_pose.hpp.
  bool unit_length;
  bool keep_times;
  bool merge_collinear_edges;
  double penalty;
};

// The number of doubles that prepare_curve needs in `storage`.
constexpr std::size_t get_prepared_storage_size(int point_count, int dim,
                                                const PreparationParameters& parameters) {
  const std::size_t frame = parameters.canonical_frame ? std::size_t(dim) * dim : 0;
  return std::size_t(point_count + 1) * (dim + 3) + 2 * std::size_t(dim) + frame;
}

// Whether `edge` is so nearly parallel to `chord` that merging them changes no distance by more
// than 1e-12 of the curves' size.
template <class Real>
EC_DEVICE bool is_collinear(const Polyline<Real>& line, int edge, double length,
                            double inverse_unit, const double* chord, double chord_length) {
  double squared_deviation = 0;
  for (int k = 0; k < line.get_dim(); ++k) {
    squared_deviation +=
        square(line.get_displacement(edge, k) * inverse_unit * chord_length - chord[k] * length);
  }
  return squared_deviation < square(1e-12 * length * chord_length);
}

// Writes the edges that the solver needs, scaled by `inverse_unit`, and returns their count.
// Zero-length edges have no gain, and vertices between collinear edges do not affect the exact
// optimum; with a penalty, both matter.
template <class Real>
EC_DEVICE int collect_edges(const Polyline<Real>& line, int first_vertex, double inverse_unit,
                            const PreparationParameters& parameters, int srv_dim, double* edges,
                            double* knots) {
  const bool keep_all = parameters.penalty > 0 || parameters.keep_times;
  const bool merge = !keep_all && parameters.merge_collinear_edges;
  int count = 0, run_start = 0;
  double run_length = 0;
  const auto finish_run = [&](int end) {
    for (int knot = run_start; knot < end; ++knot) {
      knots[knot] = count > 0 ? count - 1 + (run_length > 0 ? knots[knot] / run_length : 0) : 0;
    }
    run_start = end;
    run_length = 0;
  };
  for (int offset = 0; offset < line.get_edge_count(); ++offset) {
    const int edge = first_vertex + offset -
                     (first_vertex + offset < line.get_edge_count() ? 0 : line.get_edge_count());
    const double length = line.get_scaled_length(edge, inverse_unit);
    if (length > 0 || keep_all) {
      double* chord = edges + std::size_t(max(count - 1, 0)) * srv_dim;
      if (!merge || count == 0 ||
          !is_collinear(line, edge, length, inverse_unit, chord, run_length)) {
        finish_run(offset);
        chord = edges + std::size_t(count++) * srv_dim;
        for (int k = 0; k < line.get_dim(); ++k) chord[k] = 0;
        if (srv_dim > line.get_dim()) chord[line.get_dim()] = line.get_time_fraction(edge);
      }
      for (int k = 0; k < line.get_dim(); ++k)
        chord[k] += line.get_displacement(edge, k) * inverse_unit;
    }
    knots[offset] = run_length;
    run_length += length;
  }
  finish_run(line.get_edge_count());
  knots[line.get_edge_count()] = count;
  return count;
}

// Converts `edges` to SRV vectors in place, and returns their total length.
EC_DEVICE double convert_edges_to_srv(double* edges, int count, int dim, int srv_dim,
                                      const double* frame, double* workspace) {
  double total_length = 0;
  for (int index = 0; index < count; ++index) {
    double* edge = edges + std::size_t(index) * srv_dim;
    const double length = dim == 1 ? std::fabs(edge[0]) : std::sqrt(dot(edge, edge, dim));
    const double scale = get_srv_scale(length);
    total_length += length;
    for (int k = 0; k < dim; ++k) workspace[k] = edge[k] * scale;
    for (int k = 0; k < dim; ++k)
      edge[k] = frame ? dot(frame + k * dim, workspace, dim) : workspace[k];
  }
  return total_length;
}

// The variance of the edges' midpoints, which differs for almost any two shapes.
EC_DEVICE double compute_midpoint_variance(SrvView srv, int dim, double* workspace) {
  double *position = workspace, *mean = workspace + dim, moment = 0;
  for (int k = 0; k < dim; ++k) position[k] = mean[k] = 0;
  for (int edge = 0; edge < srv.count; ++edge) {
    const double length = dot(srv[edge], srv[edge], srv.dim), norm = std::sqrt(length);
    for (int k = 0; k < dim; ++k) {
      const double midpoint = position[k] + srv[edge][k] * norm / 2;
      position[k] += srv[edge][k] * norm;
      mean[k] += length * midpoint;
      moment += length * midpoint * midpoint;
    }
  }
  return moment - dot(mean, mean, dim);
}

template <class Real>
EC_DEVICE PreparedCurve prepare_curve(BasicCurve<Real> curve,
                                      const PreparationParameters& parameters, double* storage) {
  const Polyline<Real> line(curve, parameters.closed);
  const int dim = curve.dim, srv_dim = dim + (parameters.penalty > 0),
            edge_count = line.get_edge_count();
  double* srv = storage;
  double* knots = srv + std::size_t(edge_count) * srv_dim;
  double* times = knots + edge_count + 1;
  double* workspace = times + edge_count + 1;
  double* frame = parameters.canonical_frame ? workspace + 2 * dim : nullptr;

  const double unit = line.get_max_displacement(), inverse_unit = 1 / unit;
  const bool has_free_pose = parameters.closed || frame;
  const int start =
      has_free_pose ? find_canonical_pose(line, inverse_unit, frame, knots, workspace) : 0;
  const int first_vertex = parameters.closed ? start : 0;
  const int count =
      collect_edges(line, first_vertex, inverse_unit, parameters, srv_dim, srv, knots);
  const double total_length = convert_edges_to_srv(srv, count, dim, srv_dim, frame, workspace);

  const double length = total_length == 0 ? 0 : parameters.unit_length ? 1 : total_length * unit;
  const double size = std::sqrt(length + parameters.penalty);
  const double spatial_norm = length > 0 ? std::sqrt(length) / size : 0;
  const double scale = total_length > 0 ? spatial_norm / std::sqrt(total_length) : 0;
  for (int index = 0; index < count; ++index) {
    double* vector = srv + std::size_t(index) * srv_dim;
    for (int k = 0; k < dim; ++k) vector[k] *= scale;
    if (srv_dim > dim) vector[dim] = std::sqrt(parameters.penalty * vector[dim]) / size;
  }
  if (parameters.keep_times) {
    times[0] = 0;
    for (int k = 0; k < edge_count; ++k)
      times[k + 1] = times[k] + line.get_time_fraction((first_vertex + k) % edge_count);
    times[edge_count] = 1;
  }
  const SrvView view{srv, count, srv_dim};
  return {.srv = view,
          .size = size,
          .spatial_norm = spatial_norm,
          .order_key = has_free_pose ? compute_midpoint_variance(view, dim, workspace) : 0,
          .point_count = curve.count,
          .edge_count = edge_count,
          .first_vertex = first_vertex,
          .knots = knots,
          .times = parameters.keep_times ? times : nullptr,
          .frame = frame};
}

// Three-way comparison. Solving each pair in this order makes distances exactly symmetric. Curves
// that compare equal differ at most in size.
EC_DEVICE int compare_prepared_curves(const PreparedCurve& a, const PreparedCurve& b) {
  const auto compare_arrays = [](const double* p, const double* q, std::size_t count) {
    for (std::size_t k = 0; k < count; ++k) {
      if (p[k] != q[k]) return p[k] < q[k] ? -1 : 1;
    }
    return 0;
  };
  // The shorter curve first: the DP runs its vectors along the second.
  if (a.srv.count != b.srv.count) return a.srv.count - b.srv.count;
  if (const int order = compare_arrays(&a.order_key, &b.order_key, 1)) return order;
  if (const int order =
          compare_arrays(a.srv.data, b.srv.data, std::size_t(a.srv.count) * a.srv.dim))
    return order;
  return a.times ? compare_arrays(a.times, b.times, a.edge_count) : 0;
}

}  // namespace elasticurve::core
