#include "geometry/transforms.hpp"

#include <vector>

namespace elasticurve::core {

void write_srvt(const Polyline<double>& line, double* out) {
  for (int edge = 0; edge < line.get_edge_count(); ++edge)
    write_edge_srvt(line, edge, out + std::size_t(edge) * line.get_dim());
}

void write_inverse_srvt(Curve srv, const double* start, double* out) {
  // Summed apart from `start`, which may be much larger than the edges.
  std::vector<double> displacement(srv.dim);
  out = std::copy_n(start, srv.dim, out);
  const double* value = srv.points;
  for (int edge = 0; edge < srv.count; ++edge) {
    const double scale = get_inverse_srvt_scale(srv, edge);
    for (int k = 0; k < srv.dim; ++k) *out++ = start[k] + (displacement[k] += scale * *value++);
  }
}

void write_resampled(const Polyline<double>& line, int count, double* out) {
  std::vector<double> arc_lengths(line.get_edge_count());
  double length = 0;
  for (int edge = 0; edge < line.get_edge_count(); ++edge)
    arc_lengths[edge] = length += line.get_length(edge);
  for (int sample = 0; sample < count; ++sample) {
    write_point(line, find_sample_position(line, arc_lengths.data(), sample, count),
                out + std::size_t(sample) * line.get_dim());
  }
}

}  // namespace elasticurve::core
