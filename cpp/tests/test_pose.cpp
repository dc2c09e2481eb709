#include <array>

#include "pose/pose_search.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("pose");

TEST_CASE("alternation from the best seed recovers a rotation and a start vertex") {
  CpuContext context({});
  const int edge_count = 16, shift = 5;
  const double angle = 2;
  const SrvView u = prepare_srv(context, Generator(5).make_curve(edge_count + 1, 2, kRandomWalk));
  double rotation[4];
  set_planar_rotation(rotation, std::cos(angle), std::sin(angle));
  const SrvPair pair{
      .u = u, .v = apply_pose(context, u, shift, rotation, 2), .rotation_dim = 2, .closed = true};

  PoseCandidate candidate = allocate_candidate(context, pair);
  REQUIRE(find_seeds(context, pair, &candidate, 1, 1) == 1);
  alternate_path_and_rotation(context, pair,
                              {.solver = {.method = Method::dp, .neighbourhood = 3},
                               .max_rounds = 10,
                               .band_radius = kFullGrid},
                              candidate);
  CHECK(candidate.cost < 1e-20);
  CHECK(std::atan2(candidate.rotation[2], candidate.rotation[0]) == approximate(-angle));
  CHECK((candidate.start.i - candidate.start.j + edge_count) % edge_count == shift);
}

TEST_CASE("set_uniform_rotation gives orthonormal rows") {
  double matrix[9];
  for (int index = 0; index < 10; ++index) {
    set_uniform_rotation(matrix, index, 10);
    for (int entry = 0; entry < 9; ++entry)
      CHECK(dot(matrix + entry / 3 * 3, matrix + entry % 3 * 3, 3) == approximate(entry % 4 == 0));
  }
}

TEST_CASE("correlate_all_shifts equals the direct sum") {
  CpuContext context({});
  const int size = 14, dim = 3;
  const IndexRange window{2, 11};
  const SrvView u = prepare_srv(context, Generator(1).make_curve(size + 1, dim, kRandomWalk)),
                v = prepare_srv(context, Generator(2).make_curve(size + 1, dim, kRandomWalk));
  const double* scores = correlate_all_shifts(context, u, window, v);
  for (int shift = 0; shift < size; ++shift) {
    // The transforms have 32 points, and do not normalize.
    double covariance[dim * dim] = {};
    for (int k = window.first; k <= window.last; ++k)
      add_outer_product(32, u[k], v[(k + shift) % size], dim, covariance);
    CHECK(scores[shift] == approximate(dot(covariance, covariance, dim * dim)));
  }
}

TEST_CASE("find_feasible_band contains the optimal path of every nearby angle") {
  CpuContext context({});
  const SolverParameters solver{.method = Method::exact};
  // The second grid is too large for a full bound table.
  for (const int edge_count : {40, 300}) {
    ArenaScope scope(context);
    const SrvPair pair{
        .u = prepare_srv(context, Generator(3).make_curve(edge_count, 2, kRandomWalk)),
        .v = prepare_srv(context, Generator(4).make_curve(edge_count + 7, 2, kRandomWalk)),
        .rotation_dim = 2,
        .closed = false};
    PoseCandidate candidate = allocate_candidate(context, pair);
    IndexRange* rows = allocate<IndexRange>(context, pair.u.count);
    for (const double angle : {0., 0.1, -0.3}) {
      set_planar_rotation(candidate.rotation, std::cos(angle), std::sin(angle));
      fit_path(context, pair, solver, {}, candidate);
      const double cost = candidate.cost;
      const double gain =
          convert_cost_to_gain(compute_path_cost(context, candidate.path, pair.u, pair.v));
      const SearchBand band = find_feasible_band(context, pair.u, pair.v, gain, rows);
      REQUIRE(band.rows);
      CHECK(rows[pair.u.count / 2].size() < pair.v.count);
      REQUIRE(fit_path(context, pair, solver, {.band = band}, candidate).found);
      CHECK(candidate.cost == approximate(cost));
    }
  }
}

TEST_CASE("RotationCover leaves no rotation outside its balls") {
  CpuContext context({});
  const RotationTarget target{.gain = 0.9, .loss_scale = 1.9};
  RotationCover cover(context, 4000);
  cover.set_target(target);
  cover.restart_search();
  std::vector<std::array<double, 10>> balls;  // A rotation matrix and an angle.
  while (cover.find_next_probe()) {
    REQUIRE(!cover.is_full());
    const double upper_bound = 0.8 + 0.07 * std::sin(double(balls.size()));
    set_quaternion_rotation(balls.emplace_back().data(), cover.get_next_probe().values);
    balls.back()[9] = target.get_excluded_angle(upper_bound);
    cover.add_ball(upper_bound);
  }
  const int sample_count = 5000;
  int covered_count = 0;
  for (int index = 0; index < sample_count; ++index) {
    double rotation[9];
    set_uniform_rotation(rotation, index, sample_count);
    covered_count += std::any_of(balls.begin(), balls.end(), [&](const auto& ball) {
      return dot(rotation, ball.data(), 9) >= 1 + 2 * std::cos(ball[9]);
    });
  }
  CHECK(covered_count == sample_count);
}

TEST_CASE("prove_spatial_rotation returns the last proven bound at its probe limit") {
  CpuContext context({});
  // Every rotation about the segment u is optimal, so small gaps need very many probes.
  const SrvPair pair{.u = prepare_srv(context, Generator(1).make_curve(2, 3, kRandomWalk)),
                     .v = prepare_srv(context, Generator(2).make_curve(5, 3, kRandomWalk)),
                     .rotation_dim = 3,
                     .closed = false};
  const SearchParameters search{.solver = {.method = Method::exact}, .effort = 1};
  PoseCandidate best = allocate_candidate(context, pair);
  search_rotations(context, pair, search, select_search_widths(context, pair), best);
  RotationProber prober(context, pair, search.solver, kInfiniteCost, best);
  CHECK(prove_spatial_rotation(context, prober, 1e-9, 1) == 0);
  const double cost_bound = prove_spatial_rotation(context, prober, 1e-9, 2000);
  CHECK(cost_bound > 0.98 * best.cost);
  CHECK(cost_bound < (1 - 1e-6) * best.cost);
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
