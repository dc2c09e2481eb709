// The exact integral of |q1 - q2(warp) sqrt(warp')|^2, for SRVs that are linear between the nodes,
// plus kSampledWeight times the same integral as fdasrsf discretizes it.
#pragma once

#include <cmath>

#include "elasticurve/options.hpp"
#include "solvers/sampled/gauss_newton.hpp"

namespace elasticurve::sampled {

class NodeCost {
 public:
  // q1 and q2 have one row per node of `grid`.
  NodeCost(Curve q1, Curve q2, View grid) : q1_(q1), grid_(grid) {
    for (int k = 0; k < q2.dim; ++k) {
      Sample start{0, get_value(q2, 0, k), 0, 0};
      for (int edge = 0; edge + 1 < q2.count; ++edge) {
        start.slope = (get_value(q2, edge + 1, k) - get_value(q2, edge, k)) / get_spacing(edge);
        edge_starts_.push_back(start);
        start = start.extrapolate(get_spacing(edge));
      }
    }
  }

  QuadraticModel operator()(View warp) const {
    const int edge_count = q1_.count - 1;
    QuadraticModel model(warp.size());
    std::vector<Sample> samples(warp.size());
    for (int k = 0; k < q1_.dim; ++k) {
      for (int node = 0, edge = 0; node <= edge_count; ++node) {
        while (edge + 1 < edge_count && grid_[edge + 1] <= warp[node]) ++edge;
        samples[node] =
            edge_starts_[std::size_t(k) * edge_count + edge].extrapolate(warp[node] - grid_[edge]);
        add_sampled_term(model, warp, node, get_value(q1_, node, k), samples[node]);
      }
      for (int edge = 0; edge < edge_count; ++edge)
        add_exact_term(model, warp, edge, k, samples[edge], samples[edge + 1]);
    }
    return model;
  }

 private:
  // Trades the exact cost against the one that fdasrsf reports.
  static constexpr double kSampledWeight = 0.25;

  // One coordinate of q2 at one time: its slope, its value and its first two integrals.
  struct Sample {
    double slope, value, first_integral, second_integral;

    Sample extrapolate(double offset) const {
      const double end = value + offset * slope;
      return {slope, end, first_integral + offset * (value + end) / 2,
              second_integral + offset * (first_integral + offset * (2 * value + end) / 6)};
    }
  };

  static double get_value(Curve q, int node, int k) {
    return q.points[std::size_t(node) * q.dim + k];
  }
  double get_spacing(int edge) const { return grid_[edge + 1] - grid_[edge]; }

  // Warping preserves the norm of q2, so only its inner product with q1 matters. On an edge, q1 is
  // its mean plus its increment times a ramp from -1/2 to 1/2; these two terms select the mean and
  // the first moment of the matched interval of q2.
  void add_exact_term(QuadraticModel& model, View warp, int edge, int k, Sample from,
                      Sample to) const {
    const double q1_mean = (get_value(q1_, edge + 1, k) + get_value(q1_, edge, k)) / 2;
    const double q1_increment = get_value(q1_, edge + 1, k) - get_value(q1_, edge, k);
    const double width = warp[edge + 1] - warp[edge],
                 mean = (to.first_integral - from.first_integral) / width;
    const double moment = ((to.first_integral + from.first_integral) / 2 -
                           (to.second_integral - from.second_integral) / width) /
                          width;
    const double root_step = std::sqrt(get_spacing(edge)), root_width = std::sqrt(width);
    model.cost -= 2 * (q1_mean * mean + q1_increment * moment) * root_width * root_step;
    model.add_derivatives(
        edge, -q1_mean * root_step,
        {(mean / 2 - from.value) / root_width, (to.value - mean / 2) / root_width});
    const double scale = std::sqrt(3.) / root_width;  // The ramp's mean square is 1/12.
    model.add_derivatives(
        edge, -q1_increment * root_step / std::sqrt(12.),
        {(from.value - mean + 3 * moment) * scale, (to.value - mean - 3 * moment) * scale});
  }

  // By central differences and the trapezoid rule.
  void add_sampled_term(QuadraticModel& model, View warp, int node, double q1, Sample q2) const {
    const int previous = std::max(node - 1, 0), next = std::min(node + 1, q1_.count - 1);
    const double span = grid_[next] - grid_[previous];
    const double root_speed = std::sqrt((warp[next] - warp[previous]) / span);
    const double weight = std::sqrt(kSampledWeight / 2 * span);
    const double residual = (q2.value * root_speed - q1) * weight;
    model.cost += residual * residual;
    const double gradient_node = q2.slope * root_speed * weight;
    const double gradient_next = q2.value * weight / (2 * span * root_speed);
    if (node == previous) {
      model.add_derivatives(node, residual, {gradient_node - gradient_next, gradient_next});
    } else if (node == next) {
      model.add_derivatives(previous, residual, {-gradient_next, gradient_node + gradient_next});
    } else {
      model.add_derivatives(previous, residual, {-gradient_next, gradient_node, gradient_next});
    }
  }

  Curve q1_;
  View grid_;
  std::vector<Sample> edge_starts_;  // [coordinate, edge]
};

}  // namespace elasticurve::sampled
