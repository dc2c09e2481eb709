// Proves that the distance between two curves exceeds a cutoff, at a fraction of a search's cost.
#pragma once

#include "alignment/pair_alignment.hpp"
#include "pose/closed/cutoff_proof.hpp"

namespace elasticurve::core {

// Whether the bounds at a few angles prove that no path of an open pair exceeds the target.
template <class Context>
EC_NOINLINE bool exclude_open_paths(Context& context, const SrvPair& pair, RotationTarget target) {
  // The limit is about the cost of the alignment that a proof avoids.
  constexpr int kMaxProbeCount = 20;
  constexpr double kMinRadius = 0.08;
  Arc arcs[kMaxProbeCount + 1] = {{-kPi, kPi}};
  for (int arc_count = 1, probe_count = 0; arc_count > 0; ++probe_count) {
    if (probe_count == kMaxProbeCount) return false;
    ArenaScope scope(context);
    const Arc arc = arcs[--arc_count];
    const double angle = (arc.from + arc.to) / 2;
    const BoundTable bounds(context, pair.u, unroll_srv(context, pair.v, 0, pair.v.count, angle),
                            make_diagonal_ranges(context, {}, pair.u.count, pair.v.count));
    if (pair.rotation_dim == 0) return bounds.get_upper_bound() < target.gain;
    const double radius = target.get_excluded_angle(bounds.get_upper_bound());
    if (radius >= angle - arc.from) continue;
    if (radius < kMinRadius) return false;
    arcs[arc_count++] = {arc.from, angle - radius};
    arcs[arc_count++] = {angle + radius, arc.to};
  }
  return true;
}

template <class Context>
EC_DEVICE bool exclude_all_paths(Context& context, const SrvPair& pair, RotationTarget target) {
  if (!pair.closed) return exclude_open_paths(context, pair, target);
  const PeriodicSrv u = make_periodic_srv(context, pair.u), v = make_periodic_srv(context, pair.v);
  return CutoffProof(context, {u, v, pair.rotation_dim > 0}, target).run();
}

// The squared cutoff minus the term of the size difference. The margin retains a pair that ties
// with the cutoff, despite rounding.
EC_DEVICE double get_remaining_squared_cutoff(const PreparedCurve& a, const PreparedCurve& b,
                                              double cutoff) {
  return square(cutoff) * (1 + 1e-9) - square(a.size - b.size);
}

EC_DEVICE bool size_difference_exceeds_cutoff(const PreparedCurve& a, const PreparedCurve& b,
                                              double cutoff) {
  return get_remaining_squared_cutoff(a, b, cutoff) < 0;
}

// Whether it is proven that the exact distance, and so that of every method, exceeds `cutoff`.
template <class Context>
EC_DEVICE bool exceeds_cutoff(Context& context, const PreparedCurve& a, const PreparedCurve& b,
                              int dim, const Options& options, double cutoff) {
  if (a.spatial_norm == 0 || b.spatial_norm == 0) return false;
  const double max_gain =
      convert_cost_to_gain(get_remaining_squared_cutoff(a, b, cutoff) / (a.size * b.size)) - 1e-9;
  // Open functions and the other methods are faster than the bounds, and above two dimensions there
  // are too many rotations to cover.
  const bool is_solver_slow =
      options.method == Method::resnet ||
      (options.method == Method::exact && (a.srv.dim > 1 || options.closed));
  if (!(max_gain > 0) || !is_solver_slow || (uses_rotation(options, dim) && dim > 2) ||
      double(a.srv.count) * b.srv.count > kMaxCells)
    return false;
  const RotationTarget target = make_rotation_target(max_gain, 2, a.spatial_norm * b.spatial_norm);
  const PairAlignment unposed{&a, &b, false, {}, {}, 0, {}};
  for (int index = 0; index < kVariantCount; ++index) {
    if (!is_variant_allowed(options, dim, get_variant(index))) continue;
    ArenaScope scope(context);
    if (!exclude_all_paths(
            context, make_srv_pair(context, unposed, get_variant(index), dim, options), target))
      return false;
  }
  return true;
}

}  // namespace elasticurve::core
