#include "statistics/timed_polyline.hpp"

#include "geometry/edge_srv.hpp"

namespace elasticurve::statistics {

RowMatrix make_timed_polyline(Curve curve, const Options& options) {
  const core::Polyline<double> line(curve, options.closed);
  const int edge_count = line.get_edge_count(), dim = curve.dim;
  double length = 0;
  for (int edge = 0; options.ignore_scale && edge < edge_count; ++edge) {
    length += line.get_length(edge);
  }
  const double unit = length > 0 ? length : 1;
  const double start_time = line.get_time(0), duration = line.get_time(edge_count) - start_time;
  RowMatrix polyline(edge_count + 1, dim + 1);
  for (int vertex = 1; vertex <= edge_count; ++vertex) {
    for (int k = 0; k < dim; ++k) {
      polyline[vertex][k] = (line.get_coordinate(vertex, k) - line.get_coordinate(0, k)) / unit;
    }
    polyline[vertex][dim] = (line.get_time(vertex) - start_time) / duration;
  }
  return polyline;
}

RowMatrix compute_timed_edges(const RowMatrix& polyline) {
  RowMatrix edges(polyline.get_row_count() - 1, polyline.get_column_count());
  for (std::size_t edge = 0; edge < edges.get_row_count(); ++edge) {
    for (int k = 0; k < edges.get_column_count(); ++k) {
      edges[edge][k] = polyline[edge + 1][k] - polyline[edge][k];
    }
  }
  return edges;
}

RowMatrix compute_timed_srv(RowMatrix timed_edges) {
  const int dim = timed_edges.get_column_count() - 1;
  for (std::size_t edge = 0; edge < timed_edges.get_row_count(); ++edge) {
    double* row = timed_edges[edge];
    core::convert_edge_to_srv(row, dim);
    row[dim] = std::sqrt(row[dim]);
  }
  return timed_edges;
}

void make_strictly_increasing(std::span<double> times, double start, double end) {
  const double magnitude = std::max(std::fabs(start), std::fabs(end));
  const double ulp = std::nextafter(magnitude, HUGE_VAL) - magnitude;
  const double min_gap = std::max(1e-12, 4 * ulp / (end - start));
  const double total = times.back(), count = double(times.size());
  const double uniform_weight = total > 0 ? std::min(min_gap * count, 1.) : 1;
  const double uniform_step = uniform_weight / (count - 1);
  for (std::size_t k = 0; k + 1 < times.size(); ++k) {
    const double fraction = total > 0 ? (1 - uniform_weight) * times[k] / total : 0;
    times[k] = start + (end - start) * (fraction + double(k) * uniform_step);
  }
  times.back() = end;
}

}  // namespace elasticurve::statistics
