// Bounds the gain of the cycles at one angle, by the cheapest method that is tight enough: the
// separable bound, the strip's bound, or value iteration. Better cycles that it meets replace the
// best.
#pragma once

#include "pose/closed/cycle_follower.hpp"
#include "pose/closed/pose_box.hpp"
#include "pose/closed/potential.hpp"
#include "pose/closed/radius_predictor.hpp"
#include "pose/closed/separable_bound.hpp"
#include "pose/closed/strip_walk.hpp"
#include "pose/closed/value_iteration.hpp"
#include "pose/start_vertices.hpp"

namespace elasticurve::core {

struct ProbeRequest {
  double angle;
  IndexRange groups;
  double radius;      // That it should exclude.
  double max_radius;  // More would not be useful.
  // It also finds the optimum at this angle, if that exceeds this gain.
  double search_threshold = HUGE_VAL;

  EC_DEVICE bool searches() const { return search_threshold < HUGE_VAL; }
};

// Work is counted in cells of the strip's bound.
template <class Context>
class AngleProber {
 public:
  EC_DEVICE AngleProber(Context& context, CycleSearch<Context>& search,
                        const CertificateTarget& target, std::int64_t max_work)
      : context_(context),
        search_(search),
        torus_(search.get_level(0)),
        target_(target),
        max_work_(max_work),
        best_(search.get_pool().cycles[0]),
        candidate_(search.get_pool().cycles[1]),
        follower_(context, search, search.get_pool().cycles + 2),
        predictor_(search.get_estimate(), target),
        increments_(allocate<double>(context, torus_.v.count)) {}

  EC_DEVICE std::int64_t get_work() const { return work_; }
  EC_DEVICE const RadiusPredictor& get_predictor() const { return predictor_; }

  EC_NOINLINE GroupBounds probe_angle(const ProbeRequest& request) {
    // With the work limit of fewer passes, their bound would be near 1.
    constexpr int kMinStripCount = 8;
    const bool allows_strip =
        2. * torus_.u.count * torus_.v.count * kMinStripCount <= double(max_work_);
    GroupBounds bounds;
    if (allows_strip && !predictor_.is_near_match(request.angle)) {
      if (!has_potential_)
        potential_ = DpPotential(context_, search_.get_level(search_.get_seed_level()),
                                 search_.get_estimate(), torus_.v.count);
      has_potential_ = true;
      potential_.write_increments(context_, request.angle, increments_);
      apply_strips(request, 0, bounds);
      return bounds;
    }
    const CyclePass pass = follower_.solve_at_angle(request.angle);
    work_ += follower_.get_work();
    if (!apply_separable_bound(request, pass, bounds) && allows_strip)
      apply_strips(request, pass.gain, bounds);
    predictor_.record_near_match(request.angle, bounds.get_maximum(request.groups), pass);
    return bounds;
  }

 private:
  // The fraction of the gap to the target that a bound must leave, to end a probe.
  static constexpr double kSearchShare = 0.97, kIterationShare = 0.6, kMinShare = 0.15;

  // Returns whether it is tight. Also writes the potential's increments.
  EC_DEVICE bool apply_separable_bound(const ProbeRequest& request, const CyclePass& pass,
                                       GroupBounds& bounds) {
    const TautCell* cells = search_.get_pool().get_workspace().cells;
    const double bound = compute_separable_bound(context_, torus_, cells, request.angle);
    bounds.include_bound({0, kStartGroupCount - 1}, bound);
    write_dual_increments(context_, torus_, cells, increments_);
    if (pass.fitted_gain > best_.gain) {
      context_.run_single(
          [&] { copy_cycle(follower_.get_cycle(), torus_.get_cycle_size(), candidate_); });
      try_candidate();
    }
    if (request.searches()) return target_.is_tight(bound, target_.get_known_gain(), kSearchShare);
    return target_.is_tight(bound, pass.gain, kMinShare) ||
           target_.get_target().get_excluded_angle(bound) >= request.radius;
  }

  // Value iteration converges slowly if paths drift between starts of nearly equal gain, as under a
  // large penalty. Narrower strips prevent that, and small grids are solved from every vertex.
  EC_DEVICE void apply_strips(ProbeRequest request, double attained_gain, GroupBounds& bounds) {
    constexpr double kMaxEnumeratedCellCount = 400;
    if (apply_strip_bound(request, attained_gain, bounds) || work_ > max_work_ / 2) return;
    if (double(torus_.u.count) * torus_.v.count <= kMaxEnumeratedCellCount)
      return bounds.include_bound({0, kStartGroupCount - 1}, try_all_cuts(request.angle));
    const IndexRange groups = request.groups;
    for (int group = groups.first; groups.size() > 1 && group <= groups.last; ++group) {
      request.groups = {group % kStartGroupCount, group % kStartGroupCount};
      if (request.searches())
        request.search_threshold = max(request.search_threshold, best_.gain - 1e-9);
      if (bounds.get_maximum(request.groups) >
          min(request.search_threshold, target_.get_target().get_required_bound(request.radius)))
        apply_strip_bound(request, attained_gain, bounds);
    }
  }

  // Returns the optimal gain at `angle`.
  EC_NOINLINE double try_all_cuts(double angle) {
    constexpr int kWorkPerCell = 4;
    ArenaScope scope(context_);
    const SrvPair pair{unroll_srv(context_, torus_.u, 0, torus_.u.count, -angle), torus_.v, 0,
                       true};
    PoseCandidate optimum = allocate_candidate(context_, pair);
    try_all_start_vertices(context_, pair, {Method::exact}, optimum);
    work_ += kWorkPerCell * square(std::int64_t(torus_.u.count) * torus_.v.count);
    convert_path_to_cycle(context_, torus_, optimum.path, {0, double(optimum.start.j)},
                          torus_.u.count, angle, &candidate_);
    context_.run_single(
        [&] { candidate_.row = (candidate_.row + optimum.start.i) % torus_.u.count; });
    try_candidate();
    return convert_cost_to_gain(optimum.cost) + 1e-14;
  }

  // Returns false if value iteration did not converge. `attained_gain` is that of a near-optimal
  // cycle at this angle, or 0.
  EC_NOINLINE bool apply_strip_bound(const ProbeRequest& request, double attained_gain,
                                     GroupBounds& bounds) {
    ArenaScope scope(context_);
    const int m = torus_.v.count;
    const IndexRange starts = get_group_starts(request.groups, m);
    const double min_gain =
        min(target_.get_target().get_required_bound(request.max_radius), request.search_threshold);
    const double* potential =
        accumulate_potential(context_, increments_, m, starts.first, starts.size());
    const StripBound strip(context_, torus_,
                           {request.angle, starts.first, starts.size(), potential, min_gain});
    work_ += strip.get_cell_count() + follower_.get_work() / 4;
    const double strip_bound = bounds.include_starts(
        request.groups, m, min_gain, [&](int start) { return strip.get_start_bound(start); });
    if (attained_gain == 0) predictor_.record_strip_bound(request.angle, strip_bound);
    const double expected_gain =
        attained_gain > 0 ? attained_gain + (target_.get_target().gain - attained_gain) / 8
                          : strip_bound - predictor_.get_slack();
    // A cycle that is better by less than the gap need not be found, but often is by this.
    constexpr double kMaxCostRatio = 1.01;
    if (!request.searches() && attained_gain == 0 &&
        1 - expected_gain < kMaxCostRatio * (1 - target_.get_known_gain())) {
      walk_strip(context_, torus_, strip, &candidate_);
      try_candidate();
    }
    const double threshold =
        max(request.searches() ? request.search_threshold
                               : select_threshold(request.radius, strip_bound, expected_gain),
            min_gain);
    return strip_bound <= threshold ||
           iterate_values(strip, request, threshold, attained_gain, bounds);
  }

  // For value iteration, or HUGE_VAL if more passes are faster. A threshold above the optimum ends
  // the iteration early, and more so the higher it is.
  EC_DEVICE double select_threshold(double radius, double strip_bound, double expected_gain) const {
    constexpr double kMinStripRadius = 0.08, kMinIterationRadius = 0.04, kMaxSurplus = 0.5;
    const RotationTarget target = target_.get_target();
    radius *= 1.001;
    const double required_bound = target.get_required_bound(radius);
    if (strip_bound <= required_bound) return HUGE_VAL;
    if (target.get_excluded_angle(strip_bound) > kMinStripRadius)
      return expected_gain < required_bound ? required_bound : HUGE_VAL;
    return clamp(expected_gain, required_bound - kMaxSurplus * (target.gain - required_bound),
                 target.get_required_bound(min(radius, kMinIterationRadius)));
  }

  // Returns the candidate's gain at its initial angle.
  EC_NOINLINE double try_candidate() {
    work_ += follower_.get_work();
    return context_.run_single([&] {
      const CycleWorkspace workspace = search_.get_pool().get_workspace();
      const double gain = follow_cycle(torus_, workspace, 3, candidate_).gain;
      optimize_cycle(torus_, workspace, 3, 1e-3, candidate_);
      if (candidate_.gain > best_.gain - 1e-3 * (1 - best_.gain))
        optimize_cycle(torus_, workspace, 100, min(1e-3 * target_.parameters.gap, 1e-6),
                       candidate_);
      if (candidate_.gain > best_.gain + 1e-15)
        copy_cycle(candidate_, torus_.get_cycle_size(), best_);
      return gain;
    });
  }

  // Returns false if its bound is useless, although it had the time to converge.
  EC_NOINLINE bool iterate_values(const StripBound& strip, const ProbeRequest& request,
                                  double threshold, double attained_gain, GroupBounds& bounds) {
    // On long, smooth curves the windows outnumber the cells by far, and the strip's bound is
    // tight.
    constexpr std::int64_t kMinOptionalWork = 4'000'000, kMinProbeCount = 16;
    ArenaScope scope(context_);
    ValueIteration iteration(context_, torus_, strip, threshold);
    attained_gain =
        max(attained_gain,
            target_.make_target(best_.gain).get_required_bound(request.angle - best_.angle));
    const auto is_useful = [&] {
      return target_.is_tight(bounds.get_maximum(request.groups), attained_gain, kMinShare);
    };
    const std::int64_t max_work =
        min(max_work_ - work_, is_useful() ? max(2 * strip.get_cell_count(), kMinOptionalWork)
                                           : max_work_ / (torus_.rotates ? kMinProbeCount : 2));
    bool is_tight = false;
    while (!is_tight && iteration.compare_next_period(max_work)) {
      if (iteration.get_upper_bound() > attained_gain + 1e-13 && iteration.trace_cycle(&candidate_))
        attained_gain = max(attained_gain, try_candidate());
      is_tight = target_.is_tight(iteration.get_upper_bound(), attained_gain,
                                  request.searches() ? kSearchShare : kIterationShare);
    }
    work_ += iteration.get_work();
    bounds.include_bound(request.groups, iteration.get_upper_bound());
    return iteration.get_upper_bound() <= threshold || is_useful() ||
           iteration.get_work() > max_work;
  }

  Context& context_;
  CycleSearch<Context>& search_;
  const Torus& torus_;
  const CertificateTarget& target_;
  std::int64_t max_work_, work_ = 0;
  Cycle &best_, &candidate_;
  CycleFollower<Context> follower_;
  RadiusPredictor predictor_;
  double* increments_;  // Of the potential, along each edge of b.
  DpPotential potential_;
  bool has_potential_ = false;
};

}  // namespace elasticurve::core
