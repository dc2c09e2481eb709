// The matching of a with one arc of b, and its local optimization.
#pragma once

#include "alignment/partial/partial_problem.hpp"

namespace elasticurve::core {

struct ArcFit {
  double cost = HUGE_VAL;
  double shape_cost = 2;  // With the arc scaled to the length of a.
  SubArc arc{};
  PartialPose pose{};
  std::vector<Point> path;  // Along the posed a and the arc's piece.
};

// The optimal path at `pose`, with the optimal rotation for that path. An infeasible arc is first
// resized about its centre. `expected_gain` is the optimum for `arc`, or 0 if it is unknown.
ArcFit fit_arc(const PartialProblem& problem, SubArc arc, PartialPose pose,
               double expected_gain = 0);

// Replaces `best` if `fit` is better by more than rounding, so that ties keep the first variant.
bool keep_better_fit(ArcFit fit, ArcFit& best);

// Alternates between the ends and the pose, at most `max_step_count` times.
void refine_fit(const PartialProblem& problem, int max_step_count, ArcFit& fit);

// If the arc has the minimum or maximum length, moves it along the curve to a local optimum.
void slide_constrained_arc(const PartialProblem& problem, ArcFit& fit);

}  // namespace elasticurve::core
