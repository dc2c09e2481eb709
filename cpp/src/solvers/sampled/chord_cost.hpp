// The distance as geomstats defines it: edge by edge, from a to the polyline through the points of
// b at the warp's times.
#pragma once

#include "geometry/polyline.hpp"
#include "geometry/transforms.hpp"
#include "solvers/sampled/gauss_newton.hpp"

namespace elasticurve::sampled {

class ChordCost {
 public:
  // Both curves have uniform times, and a has one point per node.
  ChordCost(Curve a, Curve b) : a_(a, false), b_(b, false) {}

  QuadraticModel operator()(View warp) const {
    const int dim = b_.get_dim();
    QuadraticModel model(warp.size());
    Values start(dim), direction(dim);
    for (int edge = 0; edge < a_.get_edge_count(); ++edge) {
      const core::EdgePosition from = core::find_position_at_time(b_, warp[edge]),
                               to = core::find_position_at_time(b_, warp[edge + 1]);
      core::write_point(b_, from, start.data());
      core::write_point(b_, to, direction.data());
      const double length =
          core::compute_safe_norm(dim, [&](int k) { return direction[k] - start[k]; });
      const auto get_velocity = [&](core::EdgePosition position, int k) {
        return b_.get_displacement(position.edge, k) * b_.get_edge_count();
      };
      double speed_from = 0, speed_to = 0;  // Along the chord.
      for (int k = 0; k < dim; ++k) {
        direction[k] = length > 0 ? (direction[k] - start[k]) / length : 0;
        speed_from += direction[k] * get_velocity(from, k);
        speed_to += direction[k] * get_velocity(to, k);
      }
      const double scale = core::get_srv_scale(length),
                   scale_a = core::get_srv_scale(a_.get_length(edge));
      for (int k = 0; k < dim; ++k) {
        const double residual =
            direction[k] * length * scale - a_.get_displacement(edge, k) * scale_a;
        model.cost += residual * residual;
        model.add_derivatives(edge, residual,
                              {(direction[k] * speed_from / 2 - get_velocity(from, k)) * scale,
                               (get_velocity(to, k) - direction[k] * speed_to / 2) * scale});
      }
      model.cost -= kLengthPenalty * length;
      model.gradient[edge] += kLengthPenalty / 2 * speed_from;
      model.gradient[edge + 1] -= kLengthPenalty / 2 * speed_to;
    }
    return model;
  }

 private:
  // The resampled polyline appears closer where it skips the parts of b that match badly, so lost
  // length is penalized.
  static constexpr double kLengthPenalty = 0.5;

  core::Polyline<double> a_, b_;
};

}  // namespace elasticurve::sampled
