// Converts the result of the search to the indices and coordinates of the input curves.
#include "alignment/partial/partial_alignment.hpp"

#include "alignment/partial/arc_search.hpp"
#include "alignment/summary.hpp"

namespace elasticurve::core {
namespace {

using OutputPath = std::vector<std::array<double, 2>>;

// Beyond this ratio of the sizes, the shorter curve changes no digit of the distance.
constexpr double kMaxSizeRatio = 1e100;

bool is_degenerate(const PreparedCurve& a, const PreparedCurve& b) {
  return a.size == 0 || b.size == 0 || b.size > kMaxSizeRatio * a.size ||
         a.size > kMaxSizeRatio * b.size;
}

// No path gains anything, so the shortest arc is the best.
double get_degenerate_distance(const PreparedCurve& a, const PreparedCurve& b,
                               const Options& options) {
  return std::hypot(a.size, b.size * std::sqrt(options.min_coverage));
}

// The position in the SRV of each input vertex from first_vertex on, for two periods if closed.
std::vector<double> unroll_knots(const PreparedCurve& curve, bool closed) {
  std::vector<double> knots(curve.knots, curve.knots + curve.edge_count + 1);
  for (int k = 1; closed && k <= curve.edge_count; ++k)
    knots.push_back(curve.srv.count + curve.knots[k]);
  return knots;
}

// The input vertices of an arc, with its two ends. It excludes zero-length edges at the ends.
struct ArcVertices {
  std::vector<double> indices;  // From the curve's first_vertex on.
  std::vector<double> knots;    // In the arc's piece.
};

ArcVertices find_arc_vertices(const PreparedCurve& b, bool closed, SubArc arc,
                              const std::vector<double>& piece_positions) {
  const std::vector<double> knots = unroll_knots(b, closed);
  // Within a merged edge, an end at an input vertex has a rounding error.
  const auto find_index = [&](double position) {
    const double index = find_fractional_index(knots, position), vertex = std::round(index);
    return std::fabs(index - vertex) < 1e-9 ? vertex : index;
  };
  const double start = find_index(arc.start);
  double end = max(find_index(arc.end), start);
  while (end - 1 >= start && end == int(end) && knots[int(end) - 1] == knots[int(end)]) --end;
  ArcVertices vertices{{start}, {0}};
  for (int k = int(start) + 1; k < end; ++k) {
    vertices.indices.push_back(k);
    vertices.knots.push_back(find_fractional_index(piece_positions, knots[k]));
  }
  vertices.indices.push_back(end);
  vertices.knots.push_back(double(piece_positions.size() - 1));
  return vertices;
}

// Along a as the variant traverses it, and b from its first_vertex on.
OutputPath map_to_input_path(const PreparedCurve& a, const PreparedCurve& b,
                             const PartialProblem& problem, ArcFit& fit) {
  const CurvePiece piece = problem.curve.cut_arc(fit.arc);
  const ArcVertices vertices =
      find_arc_vertices(b, problem.options.closed, fit.arc, piece.positions);
  PreparedCurve arc = b;
  arc.srv = piece.srv.get_view(), arc.knots = vertices.knots.data();
  arc.edge_count = int(vertices.knots.size()) - 1;
  std::vector<Point> points(fit.path.size() + 2 * (a.edge_count + arc.edge_count) + 2);
  PathWriter writer(points.data(), {0, 0});
  VertexIndexMap map_a(a, get_variant(fit.pose.variant).reversed, 0), map_b(arc, false, 0);
  if (!fit.path.empty())
    write_mapped_path({fit.path.data(), int(fit.path.size())}, map_a, map_b, writer);
  writer.add_line({double(a.edge_count), fit.path.empty() ? 0. : arc.edge_count});
  OutputPath path;
  for (int k = 0; k < writer.size(); ++k)
    path.push_back({points[k].x, interpolate_values(vertices.indices, points[k].y)});
  return path;
}

// Converts the result of map_to_input_path to the convention of Alignment::path.
void restore_direction(const PreparedCurve& a, const PreparedCurve& b, bool closed, bool reversed,
                       OutputPath& path) {
  if (reversed) std::ranges::reverse(path);
  for (auto& [x, y] : path) {
    y += b.first_vertex;
    if (reversed) x = a.edge_count - x, y = b.point_count - 1 - y;
  }
  const double shift = closed ? std::floor(path.front()[1] / b.edge_count) * b.edge_count : 0;
  for (auto& [x, y] : path) y -= shift;
}

// The inverse of the pose of a.
std::vector<double> make_output_rotation(const PartialPose& pose, int dim) {
  std::vector<double> rotation(std::size_t(dim) * dim);
  for (int row = 0; row < dim; ++row) {
    const double sign = get_variant(pose.variant).mirrored && row == dim - 1 ? -1 : 1;
    for (int column = 0; column < dim; ++column) {
      if (pose.rotation.empty() && row != column) continue;
      rotation[row * dim + column] =
          pose.rotation.empty() ? sign : sign * pose.rotation[column * dim + row];
    }
  }
  return rotation;
}

Alignment make_degenerate_alignment(const PreparedCurve& a, const PreparedCurve& b,
                                    const Options& options) {
  Alignment alignment;
  alignment.distance = alignment.lower_bound = get_degenerate_distance(a, b, options);
  alignment.angle = alignment.distance > 0 ? kPi / 2 : 0;
  alignment.rotation = make_output_rotation({}, a.srv.dim);
  alignment.proven = true;
  double end = 0;
  if (b.size > 0 && options.min_coverage > 0) {
    end = find_fractional_index(unroll_knots(b, false),
                                UnrolledCurve(b.srv, false).get_position(options.min_coverage));
  }
  std::vector<Point> points(a.edge_count + b.edge_count + 2);
  PathWriter writer(points.data(), {0, 0});
  writer.add_axis_moves({double(a.edge_count), end});
  for (int k = 0; k < writer.size(); ++k) alignment.path.push_back({points[k].x, points[k].y});
  restore_direction(a, b, options.closed, false, alignment.path);
  return alignment;
}

}  // namespace

double compute_partial_distance(cpu::CpuContext& context, const PreparedCurve& a,
                                const PreparedCurve& b, const Options& options) {
  if (is_degenerate(a, b)) return get_degenerate_distance(a, b, options);
  return a.size * std::sqrt(search_arcs({context, a, b, options}).fit.cost);
}

Alignment compute_partial_alignment(cpu::CpuContext& context, const PreparedCurve& a,
                                    const PreparedCurve& b, const Options& options) {
  if (is_degenerate(a, b)) return make_degenerate_alignment(a, b, options);
  const PartialProblem problem(context, a, b, options);
  auto [fit, cost_bound] = search_arcs(problem);
  Alignment alignment;
  alignment.distance = a.size * std::sqrt(fit.cost);
  alignment.lower_bound = a.size * std::sqrt(cost_bound);
  alignment.proven = cost_bound >= square(1 - kProvenGap) * fit.cost - 1e-12;
  alignment.angle = 2 * std::asin(min(std::sqrt(fit.shape_cost) / 2, 1.));
  alignment.rotation = make_output_rotation(fit.pose, problem.dim);
  alignment.reversed = get_variant(fit.pose.variant).reversed;
  alignment.path = map_to_input_path(a, b, problem, fit);
  restore_direction(a, b, options.closed, alignment.reversed, alignment.path);
  return alignment;
}

bool exceeds_partial_cutoff(cpu::CpuContext& context, const PreparedCurve& a,
                            const PreparedCurve& b, const Options& options, double cutoff) {
  return !is_degenerate(a, b) &&
         prove_cost_exceeds({context, a, b, options}, square(cutoff / a.size));
}

}  // namespace elasticurve::core
