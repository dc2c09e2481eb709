#include "alignment/partial/arc_fit.hpp"

#include "alignment/partial/arc_probe.hpp"

namespace elasticurve::core {
namespace {

// A refinement step that lowers the cost by a smaller fraction is the last.
constexpr double kConvergedImprovement = 1e-7;
// A refinement step moves each end by at most this fraction of the arc's length.
constexpr double kEndSearchRadius = 0.15;

void fit_rotation(const PartialProblem& problem, Path path, SrvView v, PartialPose& pose) {
  const int dim = problem.dim;
  const OwnedSrv u = problem.make_posed_srv({pose.variant, {}});
  std::vector<double> covariance(std::size_t(dim) * dim);
  for (int index = 0; index + 1 < path.size; ++index) {
    const PathSegment segment = get_segment(path, index, u.get_view(), v);
    const double share = std::sqrt(segment.dx * segment.dy);
    for (int p = 0; p < dim; ++p) {
      for (int q = 0; q < dim; ++q) covariance[p * dim + q] += share * segment.v[p] * segment.u[q];
    }
  }
  solve_procrustes(problem.context, covariance.data(), dim, pose.rotation.data());
}

void solve_path(const PartialProblem& problem, SrvView u, SrvView v, double expected_gain,
                Path& path) {
  const SolverParameters solver = get_search_parameters(problem.options).solver;
  const SolverHint hint{.threshold = expected_gain - 1e-9, .is_tight = true};
  if (hint.threshold > 0 && solve_optimal_path(problem.context, solver, u, v, hint, path).found &&
      convert_cost_to_gain(compute_path_cost(problem.context, path, u, v)) >= hint.threshold)
    return;
  solve_optimal_path(problem.context, solver, u, v, {}, path);
}

}  // namespace

ArcFit fit_arc(const PartialProblem& problem, SubArc arc, PartialPose pose, double expected_gain) {
  const UnrolledCurve& curve = problem.curve;
  if (const double length = curve.get_length(arc); !problem.is_feasible(length)) {
    const double feasible_length = clamp(length, problem.lengths.lo, problem.lengths.hi);
    arc = curve.make_arc(curve.get_offset(arc.start) + (length - feasible_length) / 2,
                         feasible_length);
    expected_gain = 0;
  }
  CurvePiece piece = curve.cut_arc(arc);
  const SrvView v = piece.srv.get_view();
  double length = 0;
  for (const double value : piece.srv.values) length += value * value;
  if (length == 0) {
    const double cost = problem.options.ignore_scale ? HUGE_VAL : 1;
    return {cost, 2, {arc.start, arc.start}, std::move(pose), {}};
  }
  const double norm = std::sqrt(length);
  for (double& value : piece.srv.values) value /= norm;
  OwnedSrv u = problem.make_posed_srv(pose);
  std::vector<Point> points(get_path_capacity(u.get_view().count, v.count));
  Path path{points.data(), 0};
  solve_path(problem, u.get_view(), v, expected_gain / norm, path);
  points.resize(path.size);
  if (problem.has_rotation()) {
    fit_rotation(problem, path, v, pose);
    u = problem.make_posed_srv(pose);
  }
  const double shape_cost = compute_path_cost(problem.context, path, u.get_view(), v);
  const double size = problem.options.ignore_scale ? 1 : problem.size_ratio * norm;
  return {square(1 - size) + size * shape_cost, shape_cost, arc, std::move(pose),
          std::move(points)};
}

bool keep_better_fit(ArcFit fit, ArcFit& best) {
  const bool is_better = fit.cost < best.cost * (1 - 1e-12) - 1e-28;
  if (is_better) best = std::move(fit);
  return is_better;
}

void refine_fit(const PartialProblem& problem, int max_step_count, ArcFit& fit) {
  const UnrolledCurve& curve = problem.curve;
  for (int step = 0; step < max_step_count; ++step) {
    const double length = curve.get_length(fit.arc), radius = kEndSearchRadius * length;
    if (length == 0) return;
    // On a closed curve, both ranges must lie within the two periods.
    double start = curve.get_offset(fit.arc.start);
    if (curve.is_closed()) start += start < radius && start + length + radius < 1 ? 1 : 0;
    const double cost = fit.cost, price = problem.get_price(cost, length), end = start + length;
    ArcProbe probe(problem, fit.pose, price, {start - radius, start + radius},
                   {end - radius, end + radius});
    if (probe.is_empty()) return;
    const std::optional<ScoredArc> found =
        probe.find_best_arc(problem.get_gain(cost, length) - price * length - 1e-12);
    if (!found) return;
    const double gain = found->score + price * curve.get_length(found->arc);
    if (!keep_better_fit(fit_arc(problem, found->arc, fit.pose, gain), fit)) return;
    if (fit.cost > cost * (1 - kConvergedImprovement)) return;
  }
}

void slide_constrained_arc(const PartialProblem& problem, ArcFit& fit) {
  const UnrolledCurve& curve = problem.curve;
  const double length = curve.get_length(fit.arc);
  if (length == 0 || (length > problem.lengths.lo * (1 + 1e-9) && length < 1 - 1e-9)) return;
  constexpr double kFirstStep = 1. / 64, kLastStep = 1e-6;
  constexpr int kMaxMoveCount = 64;
  double step = kFirstStep * length;
  for (int move = 0; move < kMaxMoveCount && std::fabs(step) > kLastStep * length; ++move) {
    const double start = curve.get_offset(fit.arc.start);
    const auto try_step = [&] {
      return keep_better_fit(fit_arc(problem, curve.make_arc(start + step, length), fit.pose), fit);
    };
    if (try_step()) continue;
    step = -step;
    if (!try_step()) step /= 4;
  }
}

}  // namespace elasticurve::core
