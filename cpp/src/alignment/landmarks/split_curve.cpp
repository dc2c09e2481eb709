#include "alignment/landmarks/split_curve.hpp"

#include <algorithm>

namespace elasticurve::core {
namespace {

// The vertices that delimit the pieces, as offsets from `split.first_vertex`. Sets `split.order`.
std::vector<int> find_piece_boundaries(Curve curve, bool closed, SplitCurve& split) {
  std::vector<int> boundaries;
  boundaries.reserve(curve.landmark_count + 2);
  if (!closed) boundaries.push_back(0);
  for (int k = 0; k < curve.landmark_count; ++k) {
    const int offset = curve.landmarks[k] - split.first_vertex;
    boundaries.push_back(closed ? (offset + split.edge_count) % split.edge_count : offset);
  }
  if (closed && curve.landmark_count > 2)
    split.order = boundaries[1] < boundaries[2] ? LandmarkOrder::forward : LandmarkOrder::backward;
  std::ranges::sort(boundaries);
  boundaries.push_back(split.edge_count);
  return boundaries;
}

// The points, divided by `unit`, and the times of the open curve that starts at `first_vertex`.
void unroll_polyline(const Polyline<double>& line, int first_vertex, double unit, double* points,
                     double* times) {
  const int edge_count = line.get_edge_count(), dim = line.get_dim();
  const double period = line.get_time(edge_count) - line.get_time(0);
  for (int offset = 0; offset <= edge_count; ++offset) {
    const bool wraps = first_vertex + offset > edge_count;
    const int vertex = first_vertex + offset - (wraps ? edge_count : 0);
    for (int k = 0; k < dim; ++k)
      points[std::size_t(offset) * dim + k] = line.get_coordinate(vertex, k) / unit;
    times[offset] = line.get_time(vertex) + (wraps ? period : 0);
  }
}

double compute_length(const Polyline<double>& line) {
  double length = 0;
  for (int edge = 0; edge < line.get_edge_count(); ++edge) length += line.get_length(edge);
  return length;
}

}  // namespace

SplitCurve split_at_landmarks(Curve curve, const PreparationParameters& parameters) {
  const Polyline<double> line(curve, parameters.closed);
  SplitCurve split;
  split.point_count = curve.count;
  split.edge_count = line.get_edge_count();
  split.first_vertex = parameters.closed ? curve.landmarks[0] % split.edge_count : 0;
  const std::vector<int> boundaries = find_piece_boundaries(curve, parameters.closed, split);

  // A power of two scales the points without rounding. The rest of the length scales the sizes.
  int exponent = 0;
  const double length = parameters.unit_length ? std::frexp(compute_length(line), &exponent) : 1;
  const auto points =
      std::make_unique_for_overwrite<double[]>(std::size_t(split.edge_count + 1) * (curve.dim + 1));
  double* times = points.get() + std::size_t(split.edge_count + 1) * curve.dim;
  unroll_polyline(line, split.first_vertex, std::ldexp(1, exponent), points.get(), times);

  PreparationParameters piece_parameters = parameters;
  piece_parameters.closed = piece_parameters.canonical_frame = piece_parameters.unit_length = false;
  const auto get_storage_size = [&](std::size_t piece) {
    return get_prepared_storage_size(boundaries[piece + 1] - boundaries[piece] + 1, curve.dim,
                                     piece_parameters);
  };
  split.pieces.resize(boundaries.size() - 1);
  std::size_t storage_size = 0;
  for (std::size_t k = 0; k < split.pieces.size(); ++k) storage_size += get_storage_size(k);
  split.storage = std::make_unique_for_overwrite<double[]>(storage_size);

  double *storage = split.storage.get(), squared_size = 0, squared_spatial_size = 0;
  for (std::size_t k = 0; k < split.pieces.size(); storage += get_storage_size(k++)) {
    const int first = boundaries[k], last = boundaries[k + 1];
    if (first == last) continue;
    const double time_fraction =
        (times[last] - times[first]) / (times[split.edge_count] - times[0]);
    piece_parameters.penalty = parameters.penalty * length * time_fraction;
    const Curve piece_curve{points.get() + std::size_t(first) * curve.dim, last - first + 1,
                            curve.dim, curve.times ? times + first : nullptr};
    PreparedCurve& piece = split.pieces[k] = prepare_curve(piece_curve, piece_parameters, storage);
    piece.size /= std::sqrt(length);
    squared_size += square(piece.size);
    squared_spatial_size += square(piece.size * piece.spatial_norm);
  }
  split.size = std::sqrt(parameters.unit_length ? 1 + parameters.penalty : squared_size);
  split.spatial_norm = squared_size > 0 ? std::sqrt(squared_spatial_size / squared_size) : 0;
  return split;
}

int compare_split_curves(const SplitCurve& a, const SplitCurve& b) {
  for (std::size_t k = 0; k < a.pieces.size(); ++k) {
    const PreparedCurve &piece_a = a.pieces[k], &piece_b = b.pieces[k];
    if (piece_a.size != piece_b.size) return piece_a.size < piece_b.size ? -1 : 1;
    if (const int order = compare_prepared_curves(piece_a, piece_b)) return order;
  }
  return 0;
}

}  // namespace elasticurve::core
