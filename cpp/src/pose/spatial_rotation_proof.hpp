// The proven optimum over rotations of open curves in three dimensions. An upper bound on the gain
// at one rotation excludes a ball around it, and probes are added until their balls cover SO(3).
#pragma once

#include "pose/rotation_cover.hpp"

namespace elasticurve::core {

// Limits the time and the memory. Fewer probes than the minimum seldom cover the rotations at all.
EC_DEVICE int get_max_spatial_probe_count(const SrvPair& pair, int effort) {
  constexpr double kMaxTotalCellCount = 1 << 30, kMinCount = 512, kMaxCount = 1 << 16;
  constexpr double kMaxCountAtAnyEffort = 1 << 20;
  const double count = kMaxTotalCellCount / pair.u.count / pair.v.count;
  return int(min(effort * clamp(count, kMinCount, kMaxCount), kMaxCountAtAnyEffort));
}

// Returns a lower bound on the cost. Its distance is within the fraction `max_gap` of the best one,
// unless the probe limit is reached first. It proves a decreasing sequence of gaps with the same
// probes, so that the last complete one remains valid.
template <class Context, class Prober>
EC_NOINLINE double prove_spatial_rotation(Context& context, Prober& prober, double max_gap,
                                          int max_probe_count) {
  constexpr double kFirstGap = 0.5, kGapRatio = 0.4, kMinGap = 1e-13;
  ArenaScope scope(context);
  RotationCover* cover = allocate<RotationCover>(context, 1);
  const RotationCover empty_cover(context, max_probe_count);
  context.run_single([&] { *cover = empty_cover; });
  double cost_bound = 0;
  for (double gap = kFirstGap;; gap *= kGapRatio) {
    const bool is_last = gap * std::sqrt(kGapRatio) <= max(max_gap, kMinGap);
    if (is_last) gap = max_gap;
    RotationTarget target = prober.get_target(gap);
    context.run_single([&] { cover->set_target(target), cover->restart_search(); });
    while (target.gain < 1 && context.run_single([&] { return cover->find_next_probe(); })) {
      if (cover->is_full() || cover->is_at_max_depth()) return cost_bound;
      context.run_single(
          [&] { set_quaternion_rotation(prober.get_rotation(), cover->get_next_probe().values); });
      const double upper_bound = prober.compute_upper_bound(target, kMaxRequestedAngle);
      const bool has_improved = prober.get_target(gap).gain > target.gain;
      if (has_improved) target = prober.get_target(gap);
      context.run_single([&] {
        if (has_improved) cover->set_target(target);
        cover->add_ball(upper_bound);
      });
      context.check_cancellation(4096);
    }
    cost_bound = target.get_cost_bound();
    if (is_last) return cost_bound;
  }
}

}  // namespace elasticurve::core
