// Predicts the angles that a probe will exclude. It affects only the number of probes.
#pragma once

#include "pose/closed/certificate_target.hpp"
#include "pose/closed/gain_estimate.hpp"

namespace elasticurve::core {

class RadiusPredictor {
 public:
  EC_DEVICE RadiusPredictor(const GainEstimate& estimate, const CertificateTarget& target)
      : estimate_(estimate), target_(target) {}

  // The excess of a strip's bound over the optimum, at the best angle.
  EC_DEVICE double get_slack() const { return slack_; }

  // Whether the DP's error exceeds the differences in gain at this angle.
  EC_DEVICE bool is_near_match(double angle) const {
    constexpr double kMinGain = 0.95;
    return estimate_.get_best_gain() > kNearMatchGain &&
           estimate_.interpolate_gain(angle) > kMinGain;
  }

  EC_DEVICE void record_strip_bound(double angle, double bound) {
    const double excess = bound - estimate_.interpolate_gain(angle);
    if (!has_strip_bound_) slack_ = max(bound - target_.best->gain, 0.), bound_excess_ = excess;
    bound_excess_ = (bound_excess_ + excess) / 2, has_strip_bound_ = true;
  }

  EC_DEVICE void record_near_match(double angle, double bound, const CyclePass& pass) {
    trend_ = {angle, bound, pass.slope,
              max((pass.slope - trend_.slope) / (angle - trend_.angle), 0.)};
  }

  // The angle whose predicted arc, times `scale`, starts at `from`.
  EC_DEVICE double find_next_angle(double from, double scale) const {
    double angle = from + scale * predict_radius(from);
    for (int k = 0; k < 3; ++k) angle = (angle + from + scale * predict_radius(angle)) / 2;
    return angle;
  }

 private:
  // The bound at the latest probe of a near match, and the derivatives of the gain there.
  struct Trend {
    double angle = HUGE_VAL, bound = 0, slope = 0, curvature = 0;
  };

  EC_DEVICE double predict_radius(double angle) const {
    // Value iteration removes a small fraction of the slack in little time.
    constexpr double kSlackFraction = 0.2, kMinRadius = 0.03, kMinRadiusRatio = 0.3,
                     kMaxTrendAngle = 1;
    const RotationTarget target = target_.get_target();
    const double offset = angle - trend_.angle;
    if (is_near_match(angle) && std::fabs(offset) < kMaxTrendAngle) {
      const double bound = trend_.bound + offset * (trend_.slope + trend_.curvature * offset / 2);
      return max(target.get_excluded_angle(bound),
                 kMinRadiusRatio * target.get_excluded_angle(trend_.bound));
    }
    const double bound =
        estimate_.interpolate_gain(angle) + bound_excess_ - kSlackFraction * slack_;
    return max(target.get_excluded_angle(bound), kMinRadius);
  }

  const GainEstimate& estimate_;
  const CertificateTarget& target_;
  Trend trend_;
  double slack_ = 0, bound_excess_ = 0;  // The second is over the DP's gain, at recent probes.
  bool has_strip_bound_ = false;
};

}  // namespace elasticurve::core
