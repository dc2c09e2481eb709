// What the proofs over rotations of open curves share: the gain to exclude, an upper bound on the
// gain at one rotation, and the rotations that this bound excludes. docs/algorithms/rotation.md has
// the proofs.
#pragma once

#include "pose/alternation.hpp"
#include "pose/feasible_band.hpp"

namespace elasticurve::core {

// The gain to exclude.
struct RotationTarget {
  double gain;
  // A path with this gain at its best rotation loses at most loss_scale sin^2(angle / 2) elsewhere.
  double loss_scale;

  // sin^2(angle / 2) of the largest angle within which `upper_bound` excludes the gain.
  EC_DEVICE double get_squared_half_sine(double upper_bound) const {
    return clamp((gain - upper_bound) / loss_scale, 0., 0.5);
  }

  EC_DEVICE double get_excluded_angle(double upper_bound) const {
    return 2 * std::asin(std::sqrt(get_squared_half_sine(upper_bound)));
  }

  EC_DEVICE double get_required_bound(double angle) const {
    return gain - loss_scale * square(std::sin(angle / 2));
  }

  EC_DEVICE double get_cost_bound() const { return max(2 - 2 * gain, 0.); }
};

// `max_rotated_gain` bounds the part of a gain that the rotation changes.
EC_DEVICE RotationTarget make_rotation_target(double gain, int rotation_dim,
                                              double max_rotated_gain) {
  const double max_loss_ratio = rotation_dim == 2 ? 1 : 3;
  return {gain,
          max(min(gain, max_rotated_gain) + min(max_loss_ratio * gain, max_rotated_gain), 1e-100)};
}

// The gain of a distance that is lower than that of `cost` by the fraction `gap`.
EC_DEVICE double get_target_gain(double cost, double gap, Method method) {
  gap *= 0.999;  // The conversion between gain and cost rounds.
  // Above the rounding error of a gain. The DP selects its path in single precision.
  const double min_margin = method == Method::exact ? 1e-13 : 1e-6;
  return convert_cost_to_gain(cost) + max(cost * gap * (1 - gap / 2), min_margin);
}

// In radians. The solver's single-precision bound is about this much looser than the optimum, so
// it either excludes a larger angle at no further cost, or the exact solver has to run.
inline constexpr double kMaxRequestedAngle = 0.1;

template <class Context>
class RotationProber {
 public:
  // Improves `best` whenever a probe finds a lower cost.
  EC_DEVICE RotationProber(Context& context, const SrvPair& pair, const SolverParameters& solver,
                           double incumbent_cost, PoseCandidate& best)
      : context_(context),
        pair_(pair),
        solver_(solver),
        incumbent_cost_(incumbent_cost),
        max_rotated_gain_(compute_rotated_norm(pair.u) * compute_rotated_norm(pair.v)),
        best_(best),
        candidate_(allocate_candidate(context, pair)) {
    converge_locally(context, pair, solver, best);
  }

  EC_DEVICE const PoseCandidate& get_best() const { return best_; }

  // The gain of a distance that is lower than the best one by the fraction `gap`.
  EC_DEVICE RotationTarget get_target(double gap) const {
    return make_target(get_target_gain(min(best_.cost, incumbent_cost_), gap, solver_.method));
  }

  EC_DEVICE RotationTarget make_target(double gain) const {
    return make_rotation_target(gain, pair_.rotation_dim, max_rotated_gain_);
  }

  // The rotation of the next probe, which the caller writes.
  EC_DEVICE double* get_rotation() const { return candidate_.rotation; }

  // An upper bound on the gain at that rotation. It is the optimum there, or else it excludes the
  // target within `angle`.
  EC_DEVICE double compute_upper_bound(RotationTarget target, double angle) {
    // A higher threshold prunes more, and the best path is known to reach its own gain.
    const double threshold =
        max(target.get_required_bound(min(angle, kMaxRequestedAngle)), compute_best_path_gain());
    const SolverResult result =
        fit_path(context_, pair_, solver_, {.band = band_, .threshold = threshold}, candidate_);
    if (!result.found) return result.upper_bound;
    const double gain = convert_cost_to_gain(candidate_.cost);
    fit_rotation(context_, pair_, candidate_);
    if (candidate_.cost < best_.cost) {
      copy_candidate(context_, candidate_, pair_.rotation_dim, best_);
      converge_locally(context_, pair_, solver_, best_);
    }
    // A path below the threshold need not be optimal, unless the solver did not prune.
    return max(gain, min(result.upper_bound, threshold));
  }

  // Restricts later probes to the paths that gain `min_gain` at that rotation. Their bounds then
  // hold only for those paths.
  EC_DEVICE void restrict_paths(double min_gain) {
    if (solver_.method != Method::exact || !solver_.prune) return;
    IndexRange* rows = allocate<IndexRange>(context_, pair_.u.count);
    ArenaScope scope(context_);
    band_ = find_feasible_band(context_, pair_.u, apply_candidate_pose(context_, pair_, candidate_),
                               min_gain, rows);
  }

 private:
  EC_DEVICE double compute_best_path_gain() {
    ArenaScope scope(context_);
    const SrvView v = apply_candidate_pose(context_, pair_, candidate_);
    return convert_cost_to_gain(compute_path_cost(context_, best_.path, pair_.u, v));
  }

  EC_DEVICE double compute_rotated_norm(SrvView srv) const {
    return std::sqrt(context_.reduce_sum(
        srv.count, [&](int edge) { return dot(srv[edge], srv[edge], pair_.rotation_dim); }));
  }

  Context& context_;
  SrvPair pair_;
  SolverParameters solver_;
  double incumbent_cost_, max_rotated_gain_;
  PoseCandidate& best_;
  PoseCandidate candidate_;
  SearchBand band_;
};

}  // namespace elasticurve::core
