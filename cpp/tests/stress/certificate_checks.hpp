// Checks the bounds for closed curves against solving from every pair of start vertices.
#pragma once

#include "pose/closed/closed_alignment.hpp"
#include "pose/closed/cutoff_proof.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

// The best gain at `angle`. If `fits_rotation`, that of the same path at its best angle.
inline double solve_from_all_starts(CpuContext& context, const SrvPair& pair, double angle,
                                    bool fits_rotation) {
  ArenaScope scope(context);
  PoseCandidate candidate = allocate_candidate(context, pair);
  if (pair.rotation_dim) set_planar_rotation(candidate.rotation, std::cos(angle), std::sin(angle));
  try_all_start_vertices(context, pair, {Method::exact}, candidate);
  if (fits_rotation) fit_rotation(context, pair, candidate);
  return convert_cost_to_gain(candidate.cost);
}

// Any potential must give valid bounds, so this one is random.
inline void check_bounds_at_angle(CpuContext& context, const Torus& torus, double angle,
                                  double optimum, Generator& random) {
  ArenaScope scope(context);
  const int m = torus.v.count;
  std::vector<double> potential(m + 1), single_line_bounds(m);
  for (int j = 0; j < m; ++j)
    potential[j + 1] =
        potential[j] + random.draw_uniform() * dot(torus.v[j], torus.v[j], torus.v.dim);
  const double threshold = optimum - std::pow(10., -1 - 8 * random.draw_uniform());
  const Strip strip{angle, random.draw_integer(m), m, potential.data(), threshold};
  write_single_line_bounds(context, torus, strip, single_line_bounds.data());
  CHECK_GE(*std::max_element(single_line_bounds.begin(), single_line_bounds.end()), optimum);
  const StripBound bound(context, torus, strip);
  double strip_bound = 0;
  for (int j = 0; j < m; ++j) strip_bound = std::max(strip_bound, bound.get_start_bound(j));
  REQUIRE_GE(strip_bound, optimum);
  ValueIteration iteration(context, torus, bound, threshold);
  while (iteration.compare_next_period(1 << 22)) {
  }
  CHECK_GE(iteration.get_upper_bound(), optimum - 1e-12);
}

inline void check_certificate(Generator& random, int max_point_count) {
  CpuContext context({});
  const auto [curve_a, curve_b] = random.make_curve_pair(max_point_count);
  const bool rotates = curve_a.dim == 2 && !random.draw_one_in(4);
  const PreparationParameters preparation{
      .closed = true,
      .canonical_frame = rotates,
      .unit_length = true,
      .keep_times = false,
      .merge_collinear_edges = true,
      .penalty = random.draw_one_in(5) ? std::pow(10., 2 * random.draw_signed() - 1) : 0};
  const auto prepare = [&](const OwnedCurve& curve) {
    return prepare_curve(
        curve.get_view(), preparation,
        allocate<double>(context, get_prepared_storage_size(curve.count, curve.dim, preparation)));
  };
  const PreparedCurve a = prepare(curve_a), b = prepare(curve_b);
  if (a.spatial_norm == 0 || b.spatial_norm == 0) return;
  const SrvPair pair{a.srv, b.srv, rotates ? 2 : 0, true};
  const CertificateParameters parameters{random.draw_one_in(2) ? 1e-6 : 0.01, 0, kInfiniteCost,
                                         a.spatial_norm * b.spatial_norm, 1};
  PoseCandidate best = allocate_candidate(context, pair);
  const double cost_bound =
      std::min(align_closed_curves(context, pair, {Method::exact}, parameters, best), best.cost);
  if (preparation.penalty == 0)
    CHECK_GE(cost_bound, best.cost * square(1 - parameters.gap) - 1e-12);

  const Torus torus{make_periodic_srv(context, a.srv), make_periodic_srv(context, b.srv), rotates};
  const double best_angle = rotates ? std::atan2(best.rotation[2], best.rotation[0]) : 0;
  const int angle_count = rotates ? 12 : 1;
  for (int k = 0; k < angle_count; ++k) {
    const double gain =
        solve_from_all_starts(context, pair, best_angle + 2 * kPi * k / angle_count, true);
    CHECK_LE(gain, convert_cost_to_gain(cost_bound) + 1e-12);
  }
  const double angle = rotates ? kPi * random.draw_signed() : 0;
  check_bounds_at_angle(context, torus, angle, solve_from_all_starts(context, pair, angle, false),
                        random);
  const CertificateTarget target{parameters, nullptr};
  CHECK_FALSE(
      CutoffProof(context, torus, target.make_target(convert_cost_to_gain(best.cost) - 1e-9))
          .run());
}

}  // namespace elasticurve::tests
