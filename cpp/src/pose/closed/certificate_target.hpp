// The gain that a certificate excludes. It only rises, so what was excluded stays excluded.
#pragma once

#include "pose/closed/cycle.hpp"
#include "pose/rotation_probe.hpp"

namespace elasticurve::core {

struct CertificateParameters {
  double gap;               // Relative, of the distance sqrt(cost_offset + cost).
  double cost_offset;       // From the difference of the curves' sizes.
  double incumbent_cost;    // Of a path that is known from elsewhere.
  double max_rotated_gain;  // Of the coordinates that rotate, which excludes the penalty's.
  int effort;               // Multiplies the number of candidates and the work limit.
};

struct CertificateTarget {
  CertificateParameters parameters;
  const Cycle* best;
  double symmetry_error = 0;
  double min_gain = 0;  // Raised where the gap is out of reach.

  EC_DEVICE double get_known_cost() const {
    return clamp(2 - 2 * best->gain, 0., parameters.incumbent_cost);
  }
  EC_DEVICE double get_known_gain() const { return convert_cost_to_gain(get_known_cost()); }

  EC_DEVICE RotationTarget make_target(double gain) const {
    return make_rotation_target(gain, 2, parameters.max_rotated_gain);
  }

  EC_DEVICE RotationTarget get_target() const {
    // The factor absorbs the rounding of the final cost, and smaller gains are not resolved.
    constexpr double kGapFactor = 0.99, kMinGainGap = 4e-13;
    const double cost = get_known_cost(), gap = kGapFactor * parameters.gap;
    const double required_cost = max(cost - gap * (2 - gap) * (cost + parameters.cost_offset), 0.);
    const double gain = convert_cost_to_gain(square(std::sqrt(required_cost) + symmetry_error));
    return make_target(max(max(gain, min_gain), get_known_gain() + kMinGainGap));
  }

  // Raises the target until `upper_bound` excludes it within `radius`.
  EC_DEVICE void raise_to_exclude(double upper_bound, double radius) {
    const double cosine = std::cos(radius);
    const double gain =
        min(upper_bound / cosine, upper_bound + parameters.max_rotated_gain * (1 - cosine));
    min_gain = max(min_gain, radius < kPi / 2 ? gain + 1e-15 : 1);
  }

  // Whether `upper_bound` leaves the fraction `share` of the gap above an attained gain.
  EC_DEVICE bool is_tight(double upper_bound, double attained_gain, double share) const {
    const double target = get_target().gain;
    return upper_bound < target && target - upper_bound >= share * (target - attained_gain);
  }
};

}  // namespace elasticurve::core
