// Runs every solver on random pairs, and checks each against the others. Environment variables:
//   EC_STRESS_PAIR_COUNT, EC_STRESS_FIRST_SEED
//   EC_STRESS_POSE_INTERVAL  One pair in this many has a free pose; one in 10 times as many is
//                            long, and one in 30 times as many is large.
#include <cstdlib>

#include "stress/certificate_checks.hpp"
#include "stress/refined_bound_checks.hpp"
#include "stress/tie_checks.hpp"
#include "support/cutoff.hpp"

namespace elasticurve::tests {
namespace {

int read_environment_integer(const char* name, int default_value) {
  const char* text = std::getenv(name);
  return text ? std::stoi(text) : default_value;
}

// The SRV vector of the edge at a path index, with the penalty coordinate last.
std::vector<double> compute_edge_srv(const Polyline<double>& line, double index, bool reversed,
                                     double penalty) {
  int edge = int(index);
  if (!line.is_closed()) edge = std::min(edge, line.get_edge_count() - 1);
  if (reversed) edge = line.get_point_count() - 2 - edge + 2 * line.get_edge_count();
  edge %= line.get_edge_count();
  const double length = line.get_scaled_length(edge, 1);
  std::vector<double> srv;
  for (int k = 0; k < line.get_dim(); ++k) {
    srv.push_back(
        length > 0 ? (reversed ? -1 : 1) * line.get_displacement(edge, k) / std::sqrt(length) : 0);
  }
  srv.push_back(std::sqrt(penalty * line.get_time_fraction(edge)));
  return srv;
}

// Also checks that the path is monotone, has one cell per segment, and covers both curves.
double compute_reference_cost(const Polyline<double>& a, const Polyline<double>& b,
                              const Alignment& alignment, double penalty) {
  const auto& path = alignment.path;
  const int dim = a.get_dim();
  double cost = 0;
  for (std::size_t index = 1; index < path.size(); ++index) {
    const double dx = path[index][0] - path[index - 1][0], dy = path[index][1] - path[index - 1][1];
    REQUIRE((dx >= 0 && dy >= 0 && dx <= 1 && dy <= 1));
    const auto u = compute_edge_srv(a, path[index - 1][0], false, penalty);
    const auto v = compute_edge_srv(b, path[index - 1][1], alignment.reversed, penalty);
    for (int k = 0; k <= dim; ++k) {
      double rotated = k == dim ? v[k] : 0;
      for (int l = 0; k < dim && l < dim; ++l) rotated += alignment.rotation[k * dim + l] * v[l];
      cost += std::pow(u[k] * std::sqrt(dx) - rotated * std::sqrt(dy), 2);
    }
  }
  CHECK_EQ(path.back()[0] - path[0][0], a.get_edge_count());
  CHECK_EQ(path.back()[1] - path[0][1], b.get_edge_count());
  return cost;
}

void check_methods(Curve a, Curve b, Options options) {
  const Polyline line_a(a, options.closed), line_b(b, options.closed);
  double scale = 2 * options.penalty;
  for (const auto& line : {line_a, line_b}) {
    for (int edge = 0; edge < line.get_edge_count(); ++edge)
      scale += line.get_scaled_length(edge, 1);
  }
  // Returns the cost, and whether it is proven.
  const auto check_method = [&](Method method) {
    CAPTURE(int(method));
    options.method = method;
    const Alignment alignment = align(a, b, options);
    const double cost = alignment.distance * alignment.distance;
    CHECK_LE(std::fabs(compute_reference_cost(line_a, line_b, alignment, options.penalty) - cost),
             1e-10 * scale);
    CHECK_EQ(distance(b, a, options), alignment.distance);
    CHECK_GE(alignment.angle, 0);
    return std::pair(cost, alignment.proven);
  };
  const auto [exact, proven] = check_method(Method::exact);
  CHECK_FALSE(is_pruned(a, b, options, std::sqrt(exact)));
  const double dp = check_method(Method::dp).first, unwarped = check_method(Method::none).first;
  const double network = options.training.steps > 0 ? check_method(Method::resnet).first : unwarped;
  CHECK_LE(network, unwarped + 1e-10 * scale);
  if (!proven) return;
  const double tolerance = 1e-10 * scale + (options.ignore_rotation ? 2e-6 * exact : 0);
  CHECK_LE(exact, dp + tolerance);
  CHECK_LE(exact, network + tolerance);
  options.prune = false;
  CHECK_LE(std::fabs(check_method(Method::exact).first - exact), tolerance);
}

}  // namespace

TEST_SUITE_BEGIN("stress");

// Two seeds give a low degenerate window at an edge's end, and two a window below its first vertex.
TEST_CASE("rare ties do not hide the optimal path") {
  for (const int seed : {520, 1034, 3952, 19309}) {
    CAPTURE(seed);
    Generator random(seed);
    check_ties(random);
  }
}

TEST_CASE("the solvers agree on random pairs") {
  const int pair_count = read_environment_integer("EC_STRESS_PAIR_COUNT", 1500);
  const int first_seed = read_environment_integer("EC_STRESS_FIRST_SEED", 1);
  const int pose_interval = read_environment_integer("EC_STRESS_POSE_INTERVAL", 8);
  const std::vector<std::string> names = instruction_sets();
  for (int seed = first_seed; seed < first_seed + pair_count; ++seed) {
    CAPTURE(seed);
    Generator random(seed);
    use_instruction_set(names[seed % names.size()]);
    // Large pairs need the bound's strips and traceback compaction. Long ones fill each row of a
    // strip to its end.
    const int phase = seed % (30 * pose_interval);
    const auto [a, b] = phase == 0 ? random.make_curve_pair(500)
                        : phase % (10 * pose_interval) == 2
                            ? random.make_curve_pair(50, 1400)
                            : random.make_curve_pair(random.draw_one_in(2) ? 8 : 40);
    const Options options = random.make_options(a.dim, seed % pose_interval == 1);
    check_methods(a.get_view(), b.get_view(), options);
    check_refined_bound(a.get_view(), b.get_view(), options, random);
    check_ties(random);
    CpuContext context({});
    check_serial_solvers(prepare_srv(context, a), prepare_srv(context, b), random);
    if (seed % pose_interval == 3 % pose_interval) check_certificate(random, seed % 7 ? 7 : 24);
  }
  use_instruction_set(names.back());
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
