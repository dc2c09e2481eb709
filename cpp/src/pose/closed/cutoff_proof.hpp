// Proves that no cycle reaches a given gain, without a search. It covers the angles as Certificate
// does, with a linear potential, and tries the single-line bound first: most pairs are far below.
#pragma once

#include "arithmetic/single_line_bound.hpp"
#include "pose/closed/certificate_target.hpp"
#include "pose/closed/pose_box.hpp"
#include "pose/closed/strip_bound.hpp"

namespace elasticurve::core {

// Writes what StripBound::get_start_bound would return, with the single-line bound.
template <class Context>
EC_NOINLINE void write_single_line_bounds(Context& context, const Torus& torus, const Strip& strip,
                                          double* start_bounds) {
  ArenaScope scope(context);
  const int n = torus.u.count, m = torus.v.count, column_count = m + strip.start_count,
            dim = torus.u.dim;
  const DiagonalRanges diagonals =
      make_diagonal_ranges(context, make_strip_band(context, torus, strip), n, column_count);
  const FloatSrvView u = convert_to_float(context,
                                          unroll_srv(context, torus.u, 0, n, -strip.angle)),
                     v = convert_to_float(context, {torus.v[strip.first_start], column_count, dim},
                                          true);
  const int stride = round_up_to_lanes(n + 1) + 2 * kMaxLanes,
            row_size = SingleLineRow::kFieldCount * stride;
  float* memory = allocate<float>(context, 2 * row_size);
  context.for_each(2 * row_size, [&](int k) { memory[k] = 0; });
  const auto get_row = [&](int k) {
    return SingleLineRow{memory + k % 2 * row_size + kMaxLanes, stride};
  };
  const double margin = get_weight_rounding(dim) + kSingleLineRounding * diagonals.count;
  const double* potential = strip.potential;
  for (int k = diagonals.count - 1; k >= 0; --k) {
    const IndexRange range = diagonals.ranges[k];
    context.run_single([&] {
      const IndexRange next =
          k + 1 < diagonals.count ? diagonals.ranges[k + 1] : IndexRange{n, n - 1};
      if (range.first < next.first) get_row(k + 1).set_linear(range.first, 0, 0);
      if (range.last == next.last) {
        const bool is_end = range.last == n - 1;
        get_row(k + 1).set_linear(range.last + 1,
                                  is_end ? float(strip.get_end_value(k + 1 - n - m)) : 0,
                                  is_end ? float(strip.get_end_value(k + 2 - n - m)) : 0);
      }
    });
    context.compute_single_line_diagonal(
        {u, v, dim, column_count - 1 - k, range.first, range.last, get_row(k + 1), get_row(k)});
    if (k >= strip.start_count) continue;
    context.run_single([&] {
      const LineExit<float> edge(get_row(k).template get_line<float>(SingleLineRow::kAlongB, 0),
                                 get_row(k).data[0], 0);
      start_bounds[k] = edge.get_support(float(potential[k + 1] - potential[k])) +
                        potential[k + 1] - strip.get_end_value(0) + margin;
    });
  }
  context.check_cancellation(std::int64_t(n) * column_count / 4);
}

template <class Context>
class CutoffProof {
 public:
  EC_DEVICE CutoffProof(Context& context, const Torus& torus, RotationTarget target)
      : context_(context),
        torus_(torus),
        target_(target),
        multiplier_(kInitialMultiplier * target.gain) {}

  // Whether it proved that no cycle, at any angle, exceeds the target.
  EC_NOINLINE bool run() {
    if (!torus_.rotates)
      return probe_angle(0, {0, kStartGroupCount - 1}, 0).get_maximum({0, kStartGroupCount - 1}) <
             target_.gain;
    PoseBox* boxes = allocate<PoseBox>(context_, kMaxBoxCount);
    PoseBox box, before;
    const GroupBounds first_bounds = probe_angle(0, {0, kStartGroupCount - 1}, kInitialRadius);
    for (int group = 0; group < kStartGroupCount; ++group) {
      const double radius = target_.get_excluded_angle(first_bounds.gains[group]);
      box.arcs[group] = {radius, 2 * kPi - radius};
    }
    for (int box_count = 0, probe_count = 1;; ++probe_count) {
      if (box.get_hull().is_empty()) {
        if (box_count == 0) return true;
        box = boxes[--box_count];
      }
      if (radius_ < kMinRadius || probe_count == kMaxProbeCount || box_count == kMaxBoxCount)
        return false;
      const Arc hull = box.get_hull();
      // Divides the arc evenly, in steps a little shorter than the last.
      const double width = hull.to - hull.from,
                   radius = width / (2 * std::ceil(width / (2 * kSafetyFactor * radius_)));
      const double angle = hull.from + radius;
      box.split_arcs(angle, target_,
                     probe_angle(angle, box.find_groups({hull.from, angle + radius}), radius),
                     before);
      if (before.get_hull().is_empty()) continue;
      if (!box.get_hull().is_empty()) {
        context_.run_single([&] { boxes[box_count] = box; });
        ++box_count;
      }
      box = before;
    }
  }

 private:
  // The limits are about the cost of the alignment that a proof avoids.
  static constexpr int kMaxProbeCount = 48, kMaxBoxCount = 8;
  static constexpr double kInitialRadius = 0.5, kMinRadius = 0.04, kMinSingleLineRadius = 0.15;
  static constexpr double kSafetyFactor = 0.95, kMaxRadiusRatio = 1.5;
  // The best multiplier is half the pair's gain, which is below the target and below its bounds.
  static constexpr double kInitialMultiplier = 0.4, kMultiplierPerBound = 0.47;

  EC_DEVICE GroupBounds probe_angle(double angle, IndexRange groups, double radius) {
    ArenaScope scope(context_);
    const int m = torus_.v.count;
    GroupBounds bounds;
    Strip strip = make_strip(angle, groups, radius);
    double* start_bounds = allocate<double>(context_, strip.start_count);
    write_single_line_bounds(context_, torus_, strip, start_bounds);
    bounds.include_starts(groups, m, strip.min_gain,
                          [&](int start) { return start_bounds[start]; });
    multiplier_ = kMultiplierPerBound * min(bounds.get_maximum(groups), target_.gain);
    if (bounds.get_maximum(groups) >=
        target_.get_required_bound(min(radius, kMinSingleLineRadius))) {
      PoseBox remaining;
      for (int group = 0; group < kStartGroupCount; ++group) remaining.arcs[group] = {0, 0};
      for (int group = groups.first; group <= groups.last; ++group)
        remaining.arcs[group % kStartGroupCount].to =
            bounds.gains[group % kStartGroupCount] >=
            target_.get_required_bound(min(radius, 2 * kMinSingleLineRadius));
      const IndexRange remaining_groups = remaining.find_groups({0, 1});
      const StripBound bound(context_, torus_, strip = make_strip(angle, remaining_groups, radius));
      bounds.include_starts(remaining_groups, m, strip.min_gain,
                            [&](int start) { return bound.get_start_bound(start); });
    }
    // A probe that was asked for little does not predict a small radius.
    const double excluded = target_.get_excluded_angle(bounds.get_maximum(groups));
    radius_ = excluded < radius ? excluded : max(excluded, min(radius_, 2 * kMinSingleLineRadius));
    return bounds;
  }

  EC_DEVICE Strip make_strip(double angle, IndexRange groups, double radius) {
    const IndexRange starts = get_group_starts(groups, torus_.v.count);
    const double* lengths = torus_.v.arc_lengths + starts.first;
    double* potential = allocate<double>(context_, starts.size() + 1);
    context_.for_each(starts.size() + 1,
                      [&](int j) { potential[j] = multiplier_ * (lengths[j] - lengths[0]); });
    const double max_radius = torus_.rotates ? kMaxRadiusRatio * radius + kMinSingleLineRadius : 0;
    return {angle, starts.first, starts.size(), potential,
            target_.get_required_bound(max_radius) - 1e-9};
  }

  Context& context_;
  Torus torus_;
  RotationTarget target_;
  double multiplier_, radius_ = kInitialRadius;
};

}  // namespace elasticurve::core
