#include "statistics/matching.hpp"

#include "runtime/parallel_for.hpp"
#include "statistics/template_aligner.hpp"
#include "statistics/timed_polyline.hpp"

namespace elasticurve::statistics {
namespace {

// In edges. A cut closer than this to a vertex snaps to it, so that times strictly increase.
constexpr double kCutSnapDistance = 1e-5;

// One period of a timed polyline as an open curve. A cut inside an edge adds a vertex.
class OpenedPolyline {
 public:
  OpenedPolyline(const RowMatrix& polyline, double cut_position) {
    const int edge_count = int(polyline.get_row_count()) - 1, dim = polyline.get_column_count() - 1;
    const double nearest_vertex = std::round(cut_position);
    if (std::fabs(cut_position - nearest_vertex) < kCutSnapDistance) cut_position = nearest_vertex;
    cut_position = std::fmod(cut_position, edge_count);
    const int first_vertex = int(cut_position);
    const double fraction = cut_position - first_vertex;
    const int count = edge_count + 1 + (fraction > 0);

    points_ = RowMatrix(count, dim);
    times_.resize(count);
    positions_.resize(count);
    const double* period = polyline[edge_count];
    for (int index = 0; index < count; ++index) {
      const int vertex = first_vertex + index;
      const bool wraps = vertex > edge_count;
      const double* row = polyline[wraps ? vertex - edge_count : vertex];
      for (int k = 0; k < dim; ++k) points_[index][k] = wraps ? row[k] + period[k] : row[k];
      times_[index] = wraps ? row[dim] + period[dim] : row[dim];
      positions_[index] = vertex;
    }
    if (fraction > 0) {
      move_vertex(0, 1, fraction);
      move_vertex(count - 1, count - 2, 1 - fraction);
    }
  }

  Curve get_curve() const {
    return {points_[0], int(times_.size()), points_.get_column_count(), times_.data()};
  }

  // From a fractional vertex index of the open curve to one of the polyline.
  double map_to_source(double position) const {
    const std::size_t vertex = std::size_t(position);
    if (vertex + 1 >= positions_.size()) return positions_.back();
    const double edge_width = positions_[vertex + 1] - positions_[vertex];
    return positions_[vertex] + (position - double(vertex)) * edge_width;
  }

 private:
  void move_vertex(int vertex, int target, double fraction) {
    const auto move = [&](double& value, double goal) { value += fraction * (goal - value); };
    for (int k = 0; k < points_.get_column_count(); ++k) {
      move(points_[vertex][k], points_[target][k]);
    }
    move(times_[vertex], times_[target]);
    move(positions_[vertex], positions_[target]);
  }

  RowMatrix points_;
  std::vector<double> times_, positions_;
};

// The y of a closed path at a template position, taken modulo the period.
double find_matched_position(const std::vector<core::Point>& path, double template_position) {
  const double start = path.front().x, period = path.back().x - start;
  const double offset = std::fmod(template_position - start, period);
  const double x = start + (offset < 0 ? offset + period : offset);
  const auto next = std::ranges::upper_bound(path, x, {}, &core::Point::x);
  if (next == path.end()) return path.back().y;
  const core::Point from = next[-1], to = *next;
  return from.y + (to.y - from.y) / (to.x - from.x) * (x - from.x);
}

RowMatrix reverse_polyline(const RowMatrix& polyline) {
  const std::size_t last = polyline.get_row_count() - 1;
  const int dim = polyline.get_column_count() - 1;
  RowMatrix reversed(last + 1, dim + 1);
  for (std::size_t vertex = 0; vertex <= last; ++vertex) {
    const double* row = polyline[last - vertex];
    for (int k = 0; k < dim; ++k) reversed[vertex][k] = row[k] - polyline[last][k];
    reversed[vertex][dim] = polyline[last][dim] - row[dim];
  }
  return reversed;
}

RowMatrix rotate_polyline(const RowMatrix& polyline, const double* rotation) {
  RowMatrix rotated = polyline;
  const int dim = polyline.get_column_count() - 1;
  for (std::size_t vertex = 0; rotation && vertex < polyline.get_row_count(); ++vertex) {
    for (int k = 0; k < dim; ++k) {
      rotated[vertex][k] = core::dot(rotation + k * dim, polyline[vertex], dim);
    }
  }
  return rotated;
}

Matching make_rotated_matching(const RowMatrix& polyline, const double* rotation,
                               std::vector<core::Point> path, double distance) {
  RowMatrix rotated = rotate_polyline(polyline, rotation);
  RowMatrix srv = compute_timed_srv(compute_timed_edges(rotated));
  return {std::move(rotated), std::move(srv), std::move(path), distance};
}

}  // namespace

Matching make_matching(Curve curve, const Alignment& alignment, const Options& options) {
  RowMatrix polyline = make_timed_polyline(curve, options);
  if (alignment.reversed) polyline = reverse_polyline(polyline);
  // A reversed path counts from the last input point; the polyline, from its repeated first one.
  const double offset = alignment.reversed ? double(polyline.get_row_count()) - curve.count : 0;
  std::vector<core::Point> path;
  path.reserve(alignment.path.size());
  for (const auto& [x, y] : alignment.path) path.push_back({x, y + offset});
  return make_rotated_matching(polyline, alignment.rotation.data(), std::move(path),
                               alignment.distance);
}

std::vector<Matching> update_matchings(std::span<const Matching> matchings,
                                       const RowMatrix& template_polyline, TemplateCut cut,
                                       const Options& options, int workers, const Monitor& monitor,
                                       const PathSolver& solve_paths) {
  const int first_vertex = options.closed ? cut.vertex : 0;
  const OpenedPolyline opened_template(template_polyline, first_vertex);
  const TemplateAligner aligner(opened_template.get_curve(), options);
  const auto open_polyline = [&](const Matching& previous) {
    return OpenedPolyline(
        previous.polyline,
        options.closed ? find_matched_position(previous.path, cut.previous_position) : 0);
  };
  std::vector<OwnedPath> paths;
  if (solve_paths) {
    std::vector<OpenedPolyline> polylines;
    std::vector<Curve> curves;
    for (const Matching& previous : matchings) polylines.push_back(open_polyline(previous));
    for (const OpenedPolyline& polyline : polylines) curves.push_back(polyline.get_curve());
    paths = solve_paths(opened_template.get_curve(), curves);
  }
  std::vector<Matching> updated(matchings.size());
  const auto update_matching = [&](cpu::CpuContext& context, std::int64_t index) {
    const Matching& previous = matchings[index];
    const OpenedPolyline opened = open_polyline(previous);
    const TemplateAlignment alignment =
        solve_paths ? score_path(context, opened_template.get_curve(), opened.get_curve(),
                                 {paths.at(index).data(), int(paths[index].size())}, options)
                    : aligner.align(context, opened.get_curve());
    std::vector<core::Point> path(alignment.path.points,
                                  alignment.path.points + alignment.path.size);
    for (core::Point& point : path) point = {point.x + first_vertex, opened.map_to_source(point.y)};
    updated[index] = make_rotated_matching(previous.polyline, alignment.rotation, std::move(path),
                                           alignment.distance);
  };
  cpu::parallel_for(matchings.size(), workers, monitor, update_matching);
  return updated;
}

}  // namespace elasticurve::statistics
