// Bounds and maximizes gain - price * length at one pose, over ranges of starts and ends.
#pragma once

#include "alignment/partial/partial_problem.hpp"
#include "solvers/partial/free_end_sweep.hpp"

namespace elasticurve::core {

struct ScoredArc {
  SubArc arc;
  double score;
};

class ArcProbe {
 public:
  // `starts` and `ends` are offsets. No start may be after the last end.
  ArcProbe(const PartialProblem& problem, const PartialPose& pose, double price, LengthRange starts,
           LengthRange ends)
      : problem_(problem), scope_(problem.context), u_(problem.make_posed_srv(pose)) {
    const UnrolledCurve& curve = problem.curve;
    const double last_start = curve.get_position(starts.hi),
                 first_end = curve.get_position(ends.lo);
    piece_ = curve.cut_arc({curve.get_position(starts.lo), curve.get_position(ends.hi)},
                           {last_start, first_end});
    const SrvView v = piece_.srv.get_view();
    if (v.count == 0) return;
    double* potential = allocate<double>(problem.context, v.count + 1);
    potential[0] = 0;
    for (int j = 0; j < v.count; ++j)
      potential[j + 1] = potential[j] + price * dot(v[j], v[j], v.dim);
    grid_ = {u_.get_view(), v, potential, int(find_fractional_index(piece_.positions, last_start)),
             int(find_fractional_index(piece_.positions, first_end))};
    bound_.emplace(problem.context, grid_);
  }

  // True if the range is below the precision of a position. Only the first two methods then apply.
  bool is_empty() const { return !bound_; }
  double get_cell_count() const { return double(grid_.u.count) * grid_.v.count; }

  double get_upper_bound() const { return bound_->get_upper_bound(); }
  // A sweep's scores are differences of sums of this size.
  double get_rounding_error() const { return 4e-16 * grid_.potential[grid_.v.count]; }

  // The offsets of all starts from which a path may reach `min_score`, at most the upper bound.
  LengthRange find_viable_starts(double min_score) const {
    int first = 0, last = grid_.get_start_edge_count() - 1;
    while (bound_->get_start_bound(first) < min_score) ++first;
    while (bound_->get_start_bound(last) < min_score) --last;
    return {problem_.curve.get_offset(piece_.positions[first]),
            problem_.curve.get_offset(piece_.positions[min(last + 1, grid_.last_start)])};
  }

  std::optional<ScoredArc> find_best_arc(double min_score) {
    const std::optional<FreeEnds> ends =
        find_free_ends(problem_.context, grid_, *bound_, min_score);
    if (!ends) return std::nullopt;
    const auto get_position = [&](double index) {
      return snap_to_vertex(interpolate_values(piece_.positions, index));
    };
    return ScoredArc{{get_position(min(ends->start, ends->end)), get_position(ends->end)},
                     ends->score};
  }

 private:
  const PartialProblem& problem_;
  ArenaScope<cpu::CpuContext> scope_;
  OwnedSrv u_;
  CurvePiece piece_;
  FreeEndGrid grid_{};
  std::optional<FreeEndBound> bound_;
};

}  // namespace elasticurve::core
