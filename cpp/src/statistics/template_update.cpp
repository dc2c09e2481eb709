#include "statistics/template_update.hpp"

#include "geometry/closure.hpp"
#include "geometry/edge_srv.hpp"
#include "geometry/sphere.hpp"
#include "statistics/simplification.hpp"
#include "statistics/timed_polyline.hpp"

namespace elasticurve::statistics {
namespace {

// Row-major, without the time column.
std::vector<double> get_spatial_columns(const RowMatrix& timed_rows) {
  const int dim = timed_rows.get_column_count() - 1;
  std::vector<double> values(timed_rows.get_row_count() * dim);
  for (std::size_t row = 0; row < timed_rows.get_row_count(); ++row) {
    for (int k = 0; k < dim; ++k) values[row * dim + k] = timed_rows[row][k];
  }
  return values;
}

// Overwrites the spatial columns of `timed_edges` with the edges of `srv`.
void set_edges_from_srv(RowMatrix& timed_edges, std::span<const double> srv) {
  const int dim = timed_edges.get_column_count() - 1;
  for (std::size_t edge = 0; edge < timed_edges.get_row_count(); ++edge) {
    for (int k = 0; k < dim; ++k) timed_edges[edge][k] = srv[edge * dim + k];
    core::convert_srv_to_edge(timed_edges[edge], dim);
  }
}

// Projects the average onto the tangent space at the template, and applies the exponential map.
void map_onto_sphere(std::span<double> srv, const RowMatrix& template_polyline,
                     const IntervalAverages& averages) {
  const RowMatrix template_srv = compute_timed_srv(compute_timed_edges(template_polyline));
  const int dim = template_srv.get_column_count() - 1;
  const std::size_t last_edge = template_srv.get_row_count() - 1;
  std::vector<double> base(srv.size());
  for (std::size_t row = 0; row < averages.positions.size(); ++row) {
    const double* edge_srv =
        template_srv[std::min(std::size_t(averages.positions[row]), last_edge)];
    const double scale = std::sqrt(averages.widths[row]);
    for (int k = 0; k < dim; ++k) base[row * dim + k] = edge_srv[k] * scale;
  }
  const double cosine = cpu::compute_inner_product(srv, base);
  for (std::size_t k = 0; k < srv.size(); ++k) srv[k] -= cosine * base[k];
  cpu::write_sphere_exp(base, srv, srv);
}

// One timed edge per interval. The durations sum to 1, or are all 0.
RowMatrix compute_average_edges(const RowMatrix& template_polyline,
                                const IntervalAverages& averages, const Options& options) {
  std::vector<double> srv = get_spatial_columns(averages.srv);
  if (options.ignore_scale) map_onto_sphere(srv, template_polyline, averages);
  RowMatrix edges = averages.srv;
  set_edges_from_srv(edges, srv);
  const int dim = edges.get_column_count() - 1;
  double duration = 0;
  for (std::size_t edge = 0; edge < edges.get_row_count(); ++edge) {
    duration += edges[edge][dim] = core::square(edges[edge][dim]);
  }
  for (std::size_t edge = 0; duration > 0 && edge < edges.get_row_count(); ++edge) {
    edges[edge][dim] /= duration;
  }
  return edges;
}

// Restores closure and unit length, where the options require them.
void apply_shape_constraints(RowMatrix& edges, const Options& options) {
  if (!options.closed && !options.ignore_scale) return;
  std::vector<double> srv = get_spatial_columns(compute_timed_srv(edges));
  if (options.closed) {
    std::vector<double> closed = srv;
    cpu::project_to_closed(closed, edges.get_column_count() - 1);
    // The optimal scale of the closed shape is that of the orthogonal projection onto it.
    cpu::normalize_values(closed);
    cpu::scale_values(closed, cpu::compute_inner_product(srv, closed));
    srv = std::move(closed);
  }
  if (options.ignore_scale) cpu::normalize_values(srv);
  set_edges_from_srv(edges, srv);
}

RowMatrix integrate_edges(const RowMatrix& edges, bool closed) {
  const std::size_t edge_count = edges.get_row_count();
  const int dim = edges.get_column_count() - 1;
  RowMatrix polyline(edge_count + 1, dim + 1);
  std::vector<double> times(edge_count + 1);
  for (std::size_t edge = 0; edge < edge_count; ++edge) {
    for (int k = 0; k < dim; ++k) polyline[edge + 1][k] = polyline[edge][k] + edges[edge][k];
    times[edge + 1] = times[edge] + edges[edge][dim];
  }
  if (closed) std::fill_n(polyline[edge_count], dim, 0.);
  make_strictly_increasing(times, 0, 1);
  for (std::size_t vertex = 0; vertex <= edge_count; ++vertex)
    polyline[vertex][dim] = times[vertex];
  return polyline;
}

}  // namespace

TemplateUpdate update_template(cpu::CpuContext& context, const RowMatrix& template_polyline,
                               const IntervalAverages& averages, int max_edge_count,
                               const Options& options) {
  RowMatrix edges = compute_average_edges(template_polyline, averages, options);
  const std::vector<std::size_t> run_starts =
      simplify_polyline(context, edges, max_edge_count, options);
  merge_runs(edges, run_starts);
  apply_shape_constraints(edges, options);
  TemplateUpdate update{integrate_edges(edges, options.closed), {}};
  for (const std::size_t row : run_starts) {
    update.previous_positions.push_back(averages.positions[row]);
  }
  return update;
}

}  // namespace elasticurve::statistics
