// The proven optimum over rotations of open planar curves. An upper bound on the gain at one angle
// excludes an arc around it, and probes are added until their arcs cover the circle.
#pragma once

#include "pose/rotation_probe.hpp"

namespace elasticurve::core {

// `Prober` has the interface of RotationProber.
template <class Context, class Prober>
class PlanarRotationProof {
 public:
  EC_DEVICE PlanarRotationProof(Context& context, Prober& prober, int effort)
      : context_(context),
        prober_(prober),
        capacity_(kMaxProbeCount * effort),
        probes_(allocate<Probe>(context, capacity_)) {}

  // Returns a lower bound on the cost. Its distance is within the fraction `max_gap` of the best
  // one, unless the gain varies so little with the angle that the probe limit is reached first.
  EC_DEVICE double run(double max_gap) {
    for (;; ++probe_count_) {
      const double* rotation = prober_.get_best().rotation;
      best_angle_ = std::atan2(rotation[2], rotation[0]);
      const RotationTarget target = prober_.get_target(max_gap);
      if (target.gain >= 1) return 0;
      const Gap gap = context_.run_single([&] { return find_next_gap(target); });
      if (gap.to <= gap.from) return target.get_cost_bound();
      if (probe_count_ == capacity_) return find_covered_target(target.gain).get_cost_bound();
      if (!is_restricted_ && gap.extent < kMaxRestrictedExtent) restrict_paths(gap.extent, target);
      const Probe probe = probe_gap(gap, target);
      context_.run_single([&] { probes_[probe_count_] = probe; });
    }
  }

 private:
  // Only nearly rotation-invariant shapes approach this limit.
  static constexpr int kMaxProbeCount = 512;
  // Up to this count, distant gaps go first, so that the paths can be restricted early. Beyond it
  // the widest do, so that the bound is good wherever the probes stop.
  static constexpr int kMaxUsualProbeCount = 64;
  static constexpr double kMaxRestrictedExtent = 0.3;
  static constexpr double kCoverageDiscount = 0.6, kMinCoverage = 0.3, kStepPerArc = 0.85;

  struct Probe {
    double angle, upper_bound;
    double centre = 0, half_arc = 0;  // The arc that it covers, relative to best_angle_.
  };
  struct Gap {
    double from, to;
    double half_arc_before, half_arc_after;  // Of the probes at its ends.
    double extent;                           // The largest distance from best_angle_ of any gap.
  };

  // The next uncovered arc to probe, relative to best_angle_. It is empty if there is none.
  EC_DEVICE Gap find_next_gap(RotationTarget target) {
    double covered = -kPi, end = kPi, half_arc = 0, end_half_arc = 0;
    for (int k = 0; k < probe_count_; ++k) {
      Probe probe = probes_[k];
      probe.centre = std::remainder(probe.angle - best_angle_, 2 * kPi);
      probe.half_arc = target.get_excluded_angle(probe.upper_bound);
      const double from = probe.centre - probe.half_arc, to = probe.centre + probe.half_arc;
      if (to - 2 * kPi > covered) covered = to - 2 * kPi, half_arc = probe.half_arc;
      if (from + 2 * kPi < end) end = from + 2 * kPi, end_half_arc = probe.half_arc;
      int index = k;
      for (; index > 0 && probes_[index - 1].centre - probes_[index - 1].half_arc > from; --index)
        probes_[index] = probes_[index - 1];
      probes_[index] = probe;
    }
    Gap selected{};
    double max_priority = 0, extent = 0;
    for (int k = 0; k <= probe_count_; ++k) {
      const Probe probe =
          k < probe_count_ ? probes_[k] : Probe{0, 0, end + end_half_arc, end_half_arc};
      const double next = min(probe.centre - probe.half_arc, end);
      if (next > covered) {
        const double distance = max(-covered, next);
        const bool delays_restriction =
            distance >= kMaxRestrictedExtent && probe_count_ < kMaxUsualProbeCount;
        const double priority = next - covered + (delays_restriction ? 2 * kPi : 0);
        if (priority > max_priority)
          max_priority = priority, selected = {covered, next, half_arc, probe.half_arc, 0};
        extent = max(extent, distance);
      }
      if (probe.centre + probe.half_arc > covered)
        covered = probe.centre + probe.half_arc, half_arc = probe.half_arc;
    }
    selected.extent = extent;
    return selected;
  }

  // Every angle that is not yet excluded is within `extent` of best_angle_, so a path that attains
  // the target there has a high gain at best_angle_ too, and lies in a narrow band.
  EC_DEVICE void restrict_paths(double extent, RotationTarget target) {
    set_probe_angle(best_angle_);
    prober_.restrict_paths(target.get_required_bound(extent));
    is_restricted_ = true;
  }

  EC_DEVICE void set_probe_angle(double angle) {
    context_.run_single(
        [&] { set_planar_rotation(prober_.get_rotation(), std::cos(angle), std::sin(angle)); });
  }

  // The lowest gain above `uncovered_gain` that the probes exclude at every angle, by bisection.
  EC_DEVICE RotationTarget find_covered_target(double uncovered_gain) {
    constexpr int kBisectionCount = 44;
    double covered_gain = 1;
    for (int step = 0; step < kBisectionCount; ++step) {
      const RotationTarget target = prober_.make_target((uncovered_gain + covered_gain) / 2);
      const Gap gap = context_.run_single([&] { return find_next_gap(target); });
      (gap.to <= gap.from ? covered_gain : uncovered_gain) = target.gain;
    }
    return prober_.make_target(covered_gain);
  }

  // Steps inwards from the end farther from best_angle_, so that the new arc just covers that end.
  // The choice of the angle and the threshold affects only the run time.
  EC_DEVICE Probe probe_gap(Gap gap, RotationTarget target) {
    const bool is_below = -gap.from > gap.to;
    const double far_distance = is_below ? -gap.from : gap.to, width = gap.to - gap.from;
    const double outer_arc = is_below ? gap.half_arc_before : gap.half_arc_after;
    const double min_arc = target.get_excluded_angle(convert_cost_to_gain(prober_.get_best().cost));
    // Near the optimum, an arc is proportional to its distance from best_angle_.
    const double coverage =
        max(kCoverageDiscount * outer_arc / (far_distance + outer_arc), kMinCoverage);
    const double stride = far_distance * coverage / (1 + coverage) + min_arc / 2;
    const double max_step = max(kStepPerArc * outer_arc, kMaxRequestedAngle / 2);
    const double step = probe_count_ == 0 ? 0 : min(min(stride, width / 2), max_step);
    const double angle = best_angle_ + (is_below ? gap.from + step : gap.to - step);
    set_probe_angle(angle);
    const double required_arc = max(min(width, far_distance) - step, step);
    return {angle, prober_.compute_upper_bound(target, 1.001 * required_arc)};
  }

  Context& context_;
  Prober& prober_;
  int capacity_, probe_count_ = 0;
  Probe* probes_;
  double best_angle_ = 0;
  bool is_restricted_ = false;
};

}  // namespace elasticurve::core
