// The candidates that a beam search retains.
#pragma once

#include "pose/alternation.hpp"
#include "pose/seeds.hpp"

namespace elasticurve::core {

// The mean offset of b's parameter from a's along the candidate's path, in periods.
EC_DEVICE double compute_mean_phase(const PoseCandidate& candidate, int n, int m) {
  double area = 0;
  for (int k = 1; k < candidate.path.size; ++k) {
    const Point from = candidate.path.points[k - 1], to = candidate.path.points[k];
    area += (to.x - from.x) * (from.y + to.y) / 2;
  }
  return area / n / m + double(candidate.start.j) / m - double(candidate.start.i) / n;
}

struct BeamLimits {
  int max_count = 1;
  double cost_margin = 0;  // Above the minimum cost.
};

template <class Context>
class Beam {
 public:
  EC_DEVICE Beam(Context& context, int count, int rotation_dim, int capacity)
      : candidates(allocate<PoseCandidate>(context, count)),
        count(count),
        context_(context),
        phases_(allocate<double>(context, count)) {
    for (int k = 0; k < count; ++k) {
      const PoseCandidate candidate = allocate_candidate(context, rotation_dim, capacity);
      context.run_single([&] { candidates[k] = candidate; });
    }
  }

  template <class Update>
  EC_DEVICE void update_candidates(Update update) {
    for (int k = 0; k < count; ++k) {
      PoseCandidate candidate = candidates[k];
      update(candidate);
      context_.run_single([&] { candidates[k] = candidate; });
    }
  }

  // Optimizes each candidate, then calls keep_best.
  EC_DEVICE void advance(const SrvPair& pair, const AlternationParameters& parameters,
                         BeamLimits limits) {
    update_candidates([&](PoseCandidate& candidate) {
      alternate_path_and_rotation(context_, pair, parameters, candidate);
    });
    keep_best(pair, limits);
  }

  // Keeps the best distinct candidates within `limits`, sorted by cost.
  EC_DEVICE void keep_best(const SrvPair& pair, BeamLimits limits) {
    count = context_.run_single([&] {
      sort_by_cost();
      int kept_count = 0;
      for (int k = 0; k < count && kept_count < limits.max_count; ++k) {
        if (candidates[k].cost > candidates[0].cost + limits.cost_margin) break;
        phases_[kept_count] = compute_mean_phase(candidates[k], pair.u.count, pair.v.count);
        candidates[kept_count] = candidates[k];
        kept_count += !is_duplicate(kept_count, pair.rotation_dim);
      }
      return kept_count;
    });
  }

  PoseCandidate* candidates;
  int count;

 private:
  // Candidates closer than both of these, in periods and in radians, are at the same optimum.
  static constexpr double kPhaseTolerance = 0.005, kAngleTolerance = 0.04;
  EC_DEVICE void sort_by_cost() {
    for (int k = 1; k < count; ++k) {
      const PoseCandidate inserted = candidates[k];
      int to = k;
      for (; to > 0 && candidates[to - 1].cost > inserted.cost; --to)
        candidates[to] = candidates[to - 1];
      candidates[to] = inserted;
    }
  }

  EC_DEVICE bool is_duplicate(int index, int dim) const {
    for (int k = 0; k < index; ++k) {
      const double phase_difference = phases_[index] - phases_[k];
      if (std::fabs(phase_difference - std::floor(phase_difference + 0.5)) < kPhaseTolerance &&
          get_squared_distance(candidates[index].rotation, candidates[k].rotation, dim) <
              2 * square(kAngleTolerance)) {
        return true;
      }
    }
    return false;
  }

  Context& context_;
  double* phases_;
};

}  // namespace elasticurve::core
