// Potentials for StripBound. They affect only how tight the bound is.
#pragma once

#include "pose/closed/gain_estimate.hpp"

namespace elasticurve::core {

// Half the value of reaching a start, minus half the value of continuing from it. A path that
// starts or ends off the best cycle then loses half of what a cycle would.
class DpPotential {
 public:
  DpPotential() = default;

  template <class Context>
  EC_NOINLINE DpPotential(Context& context, const ResampledTorus& torus,
                          const GainEstimate& estimate, int source_count)
      : estimate_(&estimate),
        seed_count_(torus.v.count),
        source_count_(source_count),
        positions_(allocate<double>(context, source_count + 1)),
        backward_(context, torus, estimate.get_cylinder().get_lanes(), torus.u.count / 2,
                  CylinderMode::kBackward) {
    context.run_single([&] {
      const double* sources = torus.columns.positions;
      for (int vertex = 0, edge = 0; vertex <= source_count; ++vertex) {
        while (edge + 1 < seed_count_ && sources[edge + 1] <= vertex) ++edge;
        positions_[vertex] = edge + (vertex - sources[edge]) / (sources[edge + 1] - sources[edge]);
      }
    });
  }

  // Writes its increase along each edge of b, which may be negative.
  template <class Context>
  EC_DEVICE void write_increments(Context& context, double angle, double* increments) const {
    const LanePair lanes = estimate_->find_lanes(angle);
    const auto get_seed_value = [&](int vertex) {
      return lanes.interpolate([&](int lane) {
        return (estimate_->get_cylinder().get_value(vertex, lane) -
                backward_.get_value(seed_count_ - vertex, lane)) /
               2;
      });
    };
    const auto get_value = [&](int vertex) {
      const int edge = min(int(positions_[vertex]), seed_count_ - 1);
      const double fraction = positions_[vertex] - edge;
      return fraction == 0
                 ? get_seed_value(edge)
                 : (1 - fraction) * get_seed_value(edge) + fraction * get_seed_value(edge + 1);
    };
    context.for_each(source_count_,
                     [&](int edge) { increments[edge] = get_value(edge + 1) - get_value(edge); });
  }

 private:
  const GainEstimate* estimate_;
  int seed_count_, source_count_;
  double* positions_;  // Of the source's vertices, on the DP's copy of b.
  Cylinder backward_;
};

// The increments for which the cycle that solve_cycle wrote to `cells` is stationary. For near
// matches, they are more accurate than the DP's.
template <class Context>
EC_DEVICE void write_dual_increments(Context& context, const Torus& torus, const TautCell* cells,
                                     double* increments) {
  context.for_each(torus.get_cycle_size() - 1, [&](int k) {
    if (is_first_in_column(cells, k))
      increments[cells[k].column % torus.v.count] = cells[k].get_column_dual() / 2;
  });
}

// Sums `count` increments from edge `first` on, and makes the result nondecreasing.
template <class Context>
EC_DEVICE const double* accumulate_potential(Context& context, const double* increments, int m,
                                             int first, int count) {
  double* potential = allocate<double>(context, count + 1);
  context.run_single([&] {
    double sum = potential[0] = 0;
    for (int j = 0; j < count; ++j) {
      sum += increments[first + j - (first + j < m ? 0 : m)];
      potential[j + 1] = max(potential[j], sum);
    }
  });
  return potential;
}

}  // namespace elasticurve::core
