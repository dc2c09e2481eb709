// The poses that a certificate has yet to exclude: for each group of starts, arcs of angles.
#pragma once

#include "pose/rotation_probe.hpp"

namespace elasticurve::core {

inline constexpr int kStartGroupCount = 16;

// The edges of b in a range of groups, which may continue into the next period. Groups divide the m
// edges evenly, and share an edge where they meet within it.
EC_DEVICE IndexRange get_group_starts(IndexRange groups, int m) {
  const int first = int(std::int64_t(groups.first) * m / kStartGroupCount);
  const int last = int((std::int64_t(groups.last + 1) * m - 1) / kStartGroupCount);
  return {first, min(last, first + m - 1)};
}

// For each group, a bound on the gain at one angle of the cycles that start in it. Ranges are
// cyclic.
struct GroupBounds {
  double gains[kStartGroupCount];

  EC_DEVICE GroupBounds() {
    for (double& gain : gains) gain = 1;
  }

  EC_DEVICE double get_maximum(IndexRange groups) const {
    double maximum = 0;
    for (int group = groups.first; group <= groups.last; ++group)
      maximum = max(maximum, gains[group % kStartGroupCount]);
    return maximum;
  }

  EC_DEVICE void include_bound(IndexRange groups, double gain) {
    for (int group = groups.first; group <= groups.last; ++group)
      gains[group % kStartGroupCount] = min(gains[group % kStartGroupCount], gain);
  }

  // Includes the bounds of a strip over `groups`, and returns their maximum.
  template <class GetStartBound>
  EC_DEVICE double include_starts(IndexRange groups, int m, double min_gain,
                                  GetStartBound get_start_bound) {
    const int first = get_group_starts(groups, m).first;
    double maximum = 0;
    for (int group = groups.first; group <= groups.last; ++group) {
      const IndexRange starts = get_group_starts({group, group}, m);
      double gain = min_gain;
      for (int edge = starts.first; edge <= starts.last; ++edge)
        gain = max(gain, get_start_bound((edge - first) % m));
      include_bound({group, group}, gain);
      maximum = max(maximum, gain);
    }
    return maximum;
  }
};

struct Arc {
  double from, to;

  EC_DEVICE bool is_empty() const { return to <= from; }
};

// One arc for each group of starts, between two probed angles.
struct PoseBox {
  Arc arcs[kStartGroupCount];

  EC_DEVICE Arc get_hull() const {
    Arc hull{HUGE_VAL, -HUGE_VAL};
    for (const Arc& arc : arcs) {
      if (!arc.is_empty()) hull = {min(hull.from, arc.from), max(hull.to, arc.to)};
    }
    return hull;
  }

  // Removes what a probe at `angle` excludes, and moves the parts before that angle to `before`.
  EC_DEVICE void split_arcs(double angle, RotationTarget target, const GroupBounds& bounds,
                            PoseBox& before) {
    for (int group = 0; group < kStartGroupCount; ++group) {
      const double radius = target.get_excluded_angle(bounds.gains[group]);
      before.arcs[group] = {arcs[group].from, min(arcs[group].to, angle - radius)};
      arcs[group].from = max(arcs[group].from, angle + radius);
    }
  }

  // The shortest cyclic range of groups that includes all whose arc intersects `arc`. If that is
  // all of them, it starts at the one that is excluded furthest, away from the good cycles.
  EC_DEVICE IndexRange find_groups(Arc arc) const {
    const auto is_needed = [&](int group) {
      const Arc& own = arcs[group % kStartGroupCount];
      return !own.is_empty() && own.from <= arc.to && own.to >= arc.from;
    };
    int first = 0, max_skipped_count = 0;
    for (int group = 1; group < kStartGroupCount; ++group)
      first = arcs[group].from > arcs[first].from ? group : first;
    for (int group = 0, skipped_count = 0; group < 2 * kStartGroupCount; ++group) {
      skipped_count = is_needed(group) ? 0 : skipped_count + 1;
      if (skipped_count > max_skipped_count)
        max_skipped_count = skipped_count, first = (group + 1) % kStartGroupCount;
    }
    return {first, first + kStartGroupCount - 1 - min(max_skipped_count, kStartGroupCount)};
  }
};

}  // namespace elasticurve::core
