// Branch and bound over the planar angle, the arc's length if scale is ignored, and its start if a
// limit on the length is active. Without these, one probe solves the problem.
// docs/algorithms/partial.md derives the bound.
#include "alignment/partial/arc_search.hpp"

#include <queue>

#include "alignment/partial/arc_probe.hpp"
#include "alignment/partial/arc_seeds.hpp"

namespace elasticurve::core {
namespace {

// The first boxes are as large as those that a bound can still exclude.
constexpr int kInitialAngleCount = 8;
constexpr double kInitialLengthRatio = 4;
// Limits a probe's potential, and with it the rounding error, to this many times the gain.
constexpr double kMaxStartRangePerLength = 256;
// The default tolerance, once the search has used kProofWork cells. A probe has a fixed cost too.
constexpr double kDefaultGap = 0.01, kProofWork = 4e5, kWorkPerProbe = 500;
// A larger gap would end the search before it has compared the local optima.
constexpr double kMaxGap = 0.05;
constexpr int kMaxProbeCount = 2000, kMaxCutoffProbeCount = 500;
constexpr int kSpatialSeedCount = 16, kSeedStepCount = 3, kFinalStepCount = 30;
// Rounding hides this difference of costs.
constexpr double kCostResolution = 1e-13;

struct SearchBox {
  double cost_bound;
  int variant;
  double angle, angle_radius;
  LengthRange starts, lengths;

  double get_central_length() const { return std::sqrt(lengths.lo * lengths.hi); }
  bool operator>(const SearchBox& other) const { return cost_bound > other.cost_bound; }
};

class BoxSearch {
 public:
  // It looks for costs below both that of `best` and `cutoff`. In space, the rotation is best's.
  BoxSearch(const PartialProblem& problem, ArcFit& best, double cutoff)
      : problem_(problem), best_(best), cutoff_(cutoff), fixed_pose_(best.pose) {
    const LengthRange lengths = problem.get_viable_lengths(get_incumbent_cost());
    if (lengths.lo > lengths.hi) return;
    const int count =
        problem.options.ignore_scale
            ? int(std::log(lengths.hi / lengths.lo) / std::log(kInitialLengthRatio)) + 1
            : 1;
    for (double lo = lengths.lo, hi, remaining = count; remaining > 0; lo = hi, --remaining) {
      hi = remaining > 1 ? lo * std::pow(lengths.hi / lo, 1 / remaining) : lengths.hi;
      add_initial_boxes({lo, hi});
    }
    initial_box_count_ = int(queue_.size());
  }

  bool has_boxes() const { return !queue_.empty() && queue_.top().cost_bound < get_target_cost(); }
  int get_refinement_count() const { return probe_count_ - initial_box_count_; }
  double get_work() const { return work_; }

  double get_cost_bound() const {
    return min(min(closed_cost_bound_, get_incumbent_cost()),
               queue_.empty() ? HUGE_VAL : queue_.top().cost_bound);
  }

  void process_next_box() {
    SearchBox box = queue_.top();
    queue_.pop();
    ++probe_count_;
    const LengthRange viable = problem_.get_viable_lengths(get_incumbent_cost());
    box.lengths = {max(box.lengths.lo, viable.lo), min(box.lengths.hi, viable.hi)};
    box.starts.hi = min(box.starts.hi, problem_.curve.get_max_start_offset(box.lengths.lo));
    if (box.lengths.lo <= box.lengths.hi && box.starts.lo <= box.starts.hi + 1e-15) probe_box(box);
  }

 private:
  bool has_angle() const { return problem_.has_rotation() && problem_.dim == 2; }
  double get_incumbent_cost() const { return min(best_.cost, cutoff_); }
  double get_target_cost() const {
    const bool has_free_pose = problem_.has_rotation() || problem_.options.ignore_scale;
    return get_incumbent_cost() * (1 - has_free_pose * kProvenGap) - kCostResolution;
  }

  void add_initial_boxes(LengthRange lengths) {
    const UnrolledCurve& curve = problem_.curve;
    const int angle_count = has_angle() ? kInitialAngleCount : 1;
    const double max_start = curve.get_max_start_offset(lengths.lo);
    LengthRange starts{0, 0};
    for (double vertex = 0; vertex == 0 || starts.hi < max_start;) {
      const double limit = starts.hi + kMaxStartRangePerLength * lengths.hi;
      vertex = max(std::ceil(curve.get_position(limit)), vertex + 1);
      starts = {starts.hi, vertex < curve.get_edge_count()
                               ? min(curve.get_offset(vertex), max_start)
                               : max_start};
      for (const int variant : problem_.variants) {
        if (problem_.has_rotation() && !has_angle() && variant != fixed_pose_.variant) continue;
        for (int k = 0; k < angle_count; ++k) {
          // Negative bounds order the first boxes, so that ties keep the first variant and start.
          queue_.push({-1 / (queue_.size() + 1.), variant, 2 * kPi * k / angle_count,
                       has_angle() ? kPi / angle_count : 0, starts, lengths});
        }
      }
    }
  }

  PartialPose make_pose(const SearchBox& box) const {
    PartialPose pose{box.variant,
                     problem_.has_rotation() ? fixed_pose_.rotation : std::vector<double>{}};
    if (!has_angle()) return pose;
    pose.rotation.resize(4);
    set_planar_rotation(pose.rotation.data(), std::cos(box.angle), std::sin(box.angle));
    return pose;
  }

  // If no path scores more than `score` at one angle, this bounds the cost within `radius` of it.
  // The minimum over the lengths is at an end of their range.
  double get_cost_bound(double score, double price, LengthRange lengths, double radius) const {
    const auto get_cost = [&](double length) {
      return problem_.get_cost(max(score + price * length, 0.) / std::cos(radius), length);
    };
    return min(get_cost(lengths.lo), get_cost(lengths.hi));
  }

  // The inverse of get_cost_bound.
  double get_required_score(double cost, double price, LengthRange lengths, double radius) const {
    const auto get_score = [&](double length) {
      return problem_.get_gain(cost, length) * std::cos(radius) - price * length;
    };
    return min(get_score(lengths.lo), get_score(lengths.hi));
  }

  void probe_box(SearchBox box) {
    const double target = get_target_cost(), length = box.get_central_length();
    const double price = problem_.get_price(get_incumbent_cost(), length);
    const PartialPose pose = make_pose(box);
    ArcProbe probe(problem_, pose, price, box.starts,
                   {box.starts.lo + box.lengths.lo, box.starts.hi + box.lengths.hi});
    work_ += kWorkPerProbe + probe.get_cell_count();
    if (probe.is_empty()) return close_box(0);
    const double required_score = get_required_score(target, price, box.lengths, box.angle_radius);
    double score = probe.get_upper_bound(), infeasible_cost = HUGE_VAL;
    if (score < required_score) return close_box(target);
    box.starts = probe.find_viable_starts(required_score);
    close_box(target);  // For the other starts.
    // If the bound excludes the box's centre, smaller boxes are cheaper than a sweep.
    if (get_cost_bound(score, price, {length, length}, 0) < target) {
      const std::optional<ScoredArc> found = probe.find_best_arc(required_score);
      if (!found) return;
      score = found->score;
      infeasible_cost = offer_arc(*found, pose, price);
    }
    const double cost_bound = get_cost_bound(score, price, box.lengths, box.angle_radius);
    if (cost_bound >= get_target_cost()) {
      return close_box(
          get_cost_bound(score + probe.get_rounding_error(), price, box.lengths, box.angle_radius));
    }
    box.cost_bound = max(max(box.cost_bound, cost_bound), 0.);
    const double fixed_angle_bound = get_cost_bound(score, price, box.lengths, 0);
    const double central_bound = get_cost_bound(score, price, {length, length}, 0);
    split_box(box, fixed_angle_bound - cost_bound,
              problem_.options.ignore_scale ? central_bound - fixed_angle_bound : 0,
              get_incumbent_cost() - infeasible_cost);
  }

  // Fits the arc if it may be the best. Returns its cost if it is infeasible, or else infinity.
  double offer_arc(ScoredArc found, const PartialPose& pose, double price) {
    const double length = problem_.curve.get_length(found.arc), gain = found.score + price * length;
    const double cost = length > 0 || !problem_.options.ignore_scale
                            ? problem_.get_cost(gain, length)
                            : get_incumbent_cost();
    if (cost < get_incumbent_cost())
      keep_better_fit(fit_arc(problem_, found.arc, pose, gain), best_);
    return problem_.is_feasible(length) ? HUGE_VAL : cost;
  }

  void close_box(double cost_bound) { closed_cost_bound_ = min(closed_cost_bound_, cost_bound); }

  // Halves the range that loosens the bound most.
  void split_box(SearchBox box, double angle_slack, double length_slack, double start_slack) {
    const double max_slack = max(max(angle_slack, length_slack), start_slack);
    if (max_slack <= kCostResolution) return close_box(box.cost_bound);
    SearchBox other = box;
    if (angle_slack == max_slack) {
      other.angle_radius = box.angle_radius /= 2;
      box.angle -= box.angle_radius, other.angle += box.angle_radius;
    } else if (length_slack == max_slack) {
      box.lengths.hi = other.lengths.lo = box.get_central_length();
    } else {
      box.starts.hi = other.starts.lo = (box.starts.lo + box.starts.hi) / 2;
    }
    queue_.push(box);
    queue_.push(other);
  }

  const PartialProblem& problem_;
  ArcFit& best_;
  const double cutoff_;
  const PartialPose fixed_pose_;
  std::priority_queue<SearchBox, std::vector<SearchBox>, std::greater<>> queue_;
  double closed_cost_bound_ = HUGE_VAL, work_ = 0;
  int probe_count_ = 0, initial_box_count_ = 0;
};

bool has_spatial_rotation(const PartialProblem& problem) {
  return problem.has_rotation() && problem.dim > 2;
}

ArcFit find_initial_fit(const PartialProblem& problem) {
  // The empty arc costs nothing to fit, and the first probe finds the optimum.
  if (!problem.has_rotation() && problem.lengths.lo == 0) return fit_arc(problem, {0, 0}, {});
  // In the plane, the seeds only make the search faster. In space, they select the rotation.
  const bool is_spatial = has_spatial_rotation(problem);
  ArcFit best;
  for (const ArcSeed& seed :
       find_arc_seeds(problem, is_spatial ? kSpatialSeedCount * problem.options.effort : 1,
                      is_spatial ? 1. / problem.curve.get_edge_count() : 1. / 8)) {
    ArcFit fit = fit_arc(problem, problem.curve.make_arc(seed.offset, seed.length), seed.pose);
    refine_fit(problem, kSeedStepCount, fit);
    keep_better_fit(std::move(fit), best);
  }
  if (is_spatial) refine_fit(problem, kFinalStepCount, best);
  return best;
}

}  // namespace

ArcSearchResult search_arcs(const PartialProblem& problem) {
  const Options& options = problem.options;
  ArcFit best = find_initial_fit(problem);
  BoxSearch search(problem, best, HUGE_VAL);
  const bool is_default = options.tolerance == kAutoTolerance;
  const double max_gap = is_default ? kDefaultGap : min(options.tolerance, kMaxGap);
  while (search.has_boxes() && search.get_refinement_count() < kMaxProbeCount * options.effort) {
    const double gap = is_default && search.get_work() < kProofWork ? kProvenGap / 2 : max_gap;
    if (search.get_cost_bound() >= square(1 - gap) * best.cost) break;
    search.process_next_box();
  }
  const double cost_bound = has_spatial_rotation(problem) ? 0 : max(search.get_cost_bound(), 0.);
  if (problem.has_rotation() || options.ignore_scale) refine_fit(problem, kFinalStepCount, best);
  if (search.has_boxes()) slide_constrained_arc(problem, best);
  return {best, min(cost_bound, best.cost)};
}

bool prove_cost_exceeds(const PartialProblem& problem, double cutoff) {
  if (has_spatial_rotation(problem) || !(cutoff < HUGE_VAL)) return false;
  // The margin covers the gap at which the search closes a box.
  const double raised_cutoff = cutoff * (1 + 4 * kProvenGap) + 16 * kCostResolution;
  if (raised_cutoff >= problem.get_cost(0, problem.lengths.lo)) return false;
  ArcFit best;
  BoxSearch search(problem, best, raised_cutoff);
  while (search.has_boxes() && best.cost > raised_cutoff &&
         search.get_refinement_count() < kMaxCutoffProbeCount)
    search.process_next_box();
  return search.get_cost_bound() > cutoff;
}

}  // namespace elasticurve::core
