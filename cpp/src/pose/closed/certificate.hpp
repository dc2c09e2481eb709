// Proves that no cycle, at any angle, gains more than a target near the best one's gain, by
// covering the angles with the arcs of probes. docs/algorithms/closed.md has the proof.
#pragma once

#include "pose/closed/angle_prober.hpp"
#include "pose/closed/symmetry.hpp"

namespace elasticurve::core {

template <class Context>
class Certificate {
 public:
  EC_DEVICE Certificate(Context& context, CycleSearch<Context>& search,
                        const CertificateParameters& parameters)
      : context_(context),
        torus_(search.get_level(0)),
        is_near_match_(search.is_near_match()),
        target_{parameters, search.get_pool().cycles},
        max_work_(parameters.effort *
                  std::int64_t(clamp(kMaxWorkPerCell * torus_.u.count * torus_.v.count, kMinMaxWork,
                                     kMaxMaxWork))),
        prober_(context, search, target_, max_work_),
        boxes_(allocate<PoseBox>(context, kMaxBoxCount)) {}

  // Returns a lower bound on the cost of every cycle, or on the incumbent's. May improve the best.
  EC_NOINLINE double prove_cost_bound() {
    constexpr double kTieMargin = 1e-9, kMaxSymmetryShare = 0.05;
    if (target_.get_target().gain >= 1) return 0;
    const double angle = target_.best->angle;
    // The strip's ends are then far from the best cycle.
    const int first_group = (find_start_group() + kStartGroupCount / 2) % kStartGroupCount;
    const IndexRange groups{first_group, first_group + kStartGroupCount - 1};
    const GroupBounds bounds =
        prober_.probe_angle({angle, groups, 0, torus_.rotates ? kMaxSearchRadius : 0,
                             target_.get_known_gain() - kTieMargin});
    if (!torus_.rotates) return max(2 - 2 * bounds.get_maximum(groups), 0.);

    const double max_error =
        kMaxSymmetryShare * target_.parameters.gap * std::sqrt(target_.get_known_cost());
    const RotationalSymmetry symmetry =
        context_.run_single([&] { return find_rotational_symmetry(torus_, max_error); });
    target_.symmetry_error = symmetry.error;
    const double period = 2 * kPi / symmetry.order;
    const RotationTarget target = target_.get_target();
    PoseBox box;
    for (int group = 0; group < kStartGroupCount; ++group) {
      // A symmetry moves the start, so one period later only the bound of all groups holds.
      const double end_bound =
          symmetry.order > 1 ? bounds.get_maximum(groups) : bounds.gains[group];
      box.arcs[group] = {angle + target.get_excluded_angle(bounds.gains[group]),
                         angle + period - target.get_excluded_angle(end_bound)};
    }
    if (!is_near_match_ && symmetry.order == 1 && target_.parameters.gap > kMaxUnsearchedGap &&
        target_.best->gain >= target_.get_known_gain() - kTieMargin) {
      search_nearby_angle(angle, 1, box);
      search_nearby_angle(angle + period, -1, box);
    }
    push_box(box);
    while (box_count_ > 0 && target_.get_target().gain < 1) split_box(boxes_[--box_count_]);
    return square(max(std::sqrt(target_.get_target().get_cost_bound()) - symmetry.error, 0.));
  }

 private:
  // The work limit, for each cell of the torus and in all. A unit takes about 10 ns.
  static constexpr double kMaxWorkPerCell = 2e4, kMinMaxWork = 1e8, kMaxMaxWork = 1e10;
  static constexpr int kMaxBoxCount = 32;
  static constexpr double kMaxSearchRadius = 0.4, kMinRadius = 1e-8, kMaxUnsearchedGap = 1e-3;

  // The group of the edge on which the best cycle enters the first row.
  EC_DEVICE int find_start_group() const {
    const Cycle& best = *target_.best;
    int column = best.column;
    for (int k = 0, row = best.row; row % torus_.u.count != 0; ++k)
      row += best.moves[k], column += 1 - best.moves[k];
    return int(std::int64_t(column % torus_.v.count) * kStartGroupCount / torus_.v.count);
  }

  // Most cycles that are better by less than the gap are within the first probe's arc. This finds
  // those on one side of it, at `end` of the box, and removes what it excludes from that end.
  EC_DEVICE void search_nearby_angle(double end, int side, PoseBox& box) {
    constexpr double kOffset = 0.07, kSearchRadius = 0.05, kGroupRadius = 0.2;
    const IndexRange groups = box.find_groups({end - kGroupRadius, end + kGroupRadius});
    if (groups.size() == 0) return;
    const double angle = end + side * kOffset;
    const double threshold =
        target_.make_target(target_.best->gain).get_required_bound(kSearchRadius);
    const GroupBounds bounds = prober_.probe_angle({angle, groups, 0, kMaxSearchRadius, threshold});
    for (int group = 0; group < kStartGroupCount; ++group) {
      const double radius = target_.get_target().get_excluded_angle(bounds.gains[group]);
      Arc& arc = box.arcs[group];
      if (side > 0 && angle - radius <= arc.from) arc.from = max(arc.from, angle + radius);
      if (side < 0 && angle + radius >= arc.to) arc.to = min(arc.to, angle - radius);
    }
  }

  EC_DEVICE void push_box(const PoseBox& box) {
    if (box.get_hull().is_empty()) return;
    context_.run_single([&] { boxes_[box_count_] = box; });
    ++box_count_;
  }

  // Sweeps the arc from its start, and spreads the last probes so that each has the same margin.
  EC_DEVICE double select_angle(Arc arc) const {
    constexpr double kSafetyFactor = 0.9;
    const RadiusPredictor& predictor = prober_.get_predictor();
    double end = arc.from;
    for (int k = 0; k < 3 && end < arc.to; ++k)
      end = 2 * predictor.find_next_angle(end, kSafetyFactor) - end;
    const double scale = end > arc.to ? (arc.to - arc.from) / (end - arc.from) : 1;
    const double angle =
        max(predictor.find_next_angle(arc.from, kSafetyFactor * scale), arc.from + forced_radius_);
    const double middle = (arc.from + arc.to) / 2;
    return angle > arc.from + kMinRadius ? min(angle, middle) : middle;
  }

  EC_DEVICE void split_box(PoseBox box) {
    // Groups whose bound is far below the target can skip the next probe.
    constexpr double kMaxRadiusRatio = 2.5, kMinMaxRadius = 0.05;
    const Arc hull = box.get_hull();
    // Past half the work limit, as many probes again must cover the rest, at a larger gap if need
    // be.
    if (forced_radius_ == 0 && prober_.get_work() > max_work_ / 2) {
      // Boxes are stacked in order of decreasing angle.
      const double end = box_count_ > 0 ? boxes_[0].get_hull().to : hull.to;
      forced_radius_ = max(end - hull.from, hull.to - hull.from) / (2 * max(probe_count_, 4));
    }
    ++probe_count_;
    const bool must_finish = box_count_ + 2 > kMaxBoxCount || hull.to - hull.from < 2 * kMinRadius;
    const bool is_forced = must_finish || forced_radius_ > 0;
    const double angle = must_finish ? (hull.from + hull.to) / 2 : select_angle(hull),
                 radius = angle - hull.from;
    const IndexRange groups = box.find_groups({hull.from, is_forced ? hull.to : angle + radius});
    const double max_radius =
        min(kMaxRadiusRatio * radius + kMinMaxRadius, 1.01 * (hull.to - angle));
    const GroupBounds bounds = prober_.probe_angle({angle, groups, radius, max_radius});
    if (is_forced) {
      const double required_radius = 1.001 * (must_finish ? radius : min(radius, forced_radius_));
      target_.raise_to_exclude(bounds.get_maximum(groups), required_radius);
    }
    if (must_finish) return;
    PoseBox before;
    box.split_arcs(angle, target_.get_target(), bounds, before);
    push_box(box);
    push_box(before);
  }

  Context& context_;
  const Torus& torus_;
  bool is_near_match_;
  CertificateTarget target_;
  std::int64_t max_work_;
  AngleProber<Context> prober_;
  PoseBox* boxes_;
  int box_count_ = 0, probe_count_ = 1;
  double forced_radius_ = 0;
};

}  // namespace elasticurve::core
