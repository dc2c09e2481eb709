// Estimates of the best gain at each angle, and of the value of each start, from the cylinder DP.
#pragma once

#include "pose/closed/cylinder.hpp"

namespace elasticurve::core {

inline constexpr int kAngleCount = 32;
// Above this gain, the curves are smooth and alike, and their optimum survives resampling.
inline constexpr double kNearMatchGain = 0.975;

// The DP's cycles close after one period of b only if the multiplier is near half the optimal gain.
// This estimates it from a sample of SRV vectors, which unlike chords retain the curves' roughness.
template <class Context>
EC_NOINLINE double estimate_multiplier(Context& context, const Torus& torus) {
  constexpr int kSampleCount = 32;
  constexpr double kTrialMultiplier = 0.4;
  ArenaScope scope(context);
  const auto sample_edges = [&](const PeriodicSrv& srv) {
    double* data = allocate<double>(context, kSampleCount * srv.dim);
    context.run_single([&] {
      // The offset avoids the exact ties of regular polygons.
      for (int k = 0, edge = 0; k < kSampleCount; ++k) {
        while (srv.arc_lengths[edge + 1] < (k + 0.4993) / kSampleCount) ++edge;
        const double scale = 1 / std::sqrt(kSampleCount * dot(srv[edge], srv[edge], srv.dim));
        for (int axis = 0; axis < srv.dim; ++axis)
          data[k * srv.dim + axis] = scale * srv[edge][axis];
      }
    });
    return make_periodic_srv(context, {data, kSampleCount, srv.dim});
  };
  const PeriodicSrv u = sample_edges(torus.u), v = sample_edges(torus.v);
  const Cylinder cylinder(context, {u, v, true},
                          {kMaxLanes, 2 * kPi / kMaxLanes, kTrialMultiplier, 0},
                          kSampleCount * 3 / 2, CylinderMode::kForward);
  double growth = 1e-4;  // About gain^2 / (4 multiplier).
  for (int vertex = 0; vertex <= kSampleCount; vertex += 4) {
    for (int lane = 0; lane < kMaxLanes; ++lane)
      growth = max(growth, cylinder.estimate_gain(vertex, lane) - kTrialMultiplier);
  }
  return std::sqrt(kTrialMultiplier * growth);
}

// The two lanes around an angle.
struct LanePair {
  int first, second;
  double fraction;

  template <class GetValue>
  EC_DEVICE double interpolate(GetValue get_value) const {
    return (1 - fraction) * get_value(first) + fraction * get_value(second);
  }
};

// Its lanes are angles if the torus rotates, and otherwise multipliers.
class GainEstimate {
 public:
  GainEstimate() = default;

  template <class Context>
  EC_NOINLINE GainEstimate(Context& context, const Torus& torus, double multiplier)
      : rotates_(torus.rotates),
        gains_(allocate<double>(context, kAngleCount)),
        ends_(allocate<int>(context, kAngleCount)) {
    constexpr CylinderLanes kMultiplierLanes{kMaxLanes, 0, 0.125, 0.025};
    // One period to trace, and the rest for the paths to converge.
    constexpr double kPeriodCount = 1.7;
    cylinder_ = Cylinder(context, torus,
                         rotates_ ? CylinderLanes{kAngleCount, 2 * kPi / kAngleCount, multiplier, 0}
                                  : kMultiplierLanes,
                         int(kPeriodCount * torus.u.count), CylinderMode::kForwardWithSteps);
    context.for_each(get_lane_count(), [&](int lane) {
      ends_[lane] = cylinder_.find_best_end(torus, lane);
      gains_[lane] = cylinder_.estimate_gain(ends_[lane], lane);
    });
    // Every multiplier gives an upper estimate, so the least is the best.
    for (int lane = 1; lane < get_lane_count(); ++lane) {
      if (rotates_ ? gains_[lane] > gains_[best_lane_] : gains_[lane] < gains_[best_lane_])
        best_lane_ = lane;
    }
  }

  EC_DEVICE const Cylinder& get_cylinder() const { return cylinder_; }
  EC_DEVICE int get_lane_count() const { return cylinder_.get_lanes().count; }
  EC_DEVICE int get_best_lane() const { return best_lane_; }
  EC_DEVICE int get_end(int lane) const { return ends_[lane]; }
  EC_DEVICE double get_lane_gain(int lane) const { return gains_[lane]; }
  EC_DEVICE double get_best_gain() const { return gains_[best_lane_]; }

  EC_DEVICE LanePair find_lanes(double angle) const {
    if (!rotates_) return {best_lane_, best_lane_, 0};
    const double position = angle * (kAngleCount / (2 * kPi)), index = std::floor(position);
    return {wrap_index(int(index), kAngleCount), wrap_index(int(index) + 1, kAngleCount),
            position - index};
  }

  EC_DEVICE double interpolate_gain(double angle) const {
    return find_lanes(angle).interpolate([&](int lane) { return gains_[lane]; });
  }

 private:
  bool rotates_;
  Cylinder cylinder_;
  double* gains_;
  int* ends_;
  int best_lane_ = 0;
};

}  // namespace elasticurve::core
