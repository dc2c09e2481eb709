// The exact gain of one interval of a piecewise-linear warp, and its gradient. It is the gain of a
// feasible path, so an optimizer cannot reach a distance below the exact one.
#pragma once

#include "base/math.hpp"

namespace elasticurve::core {

// The dot product of a's SRV vector with b's SRV, over the interval of b's time that a warp matches
// with it.
template <class Real>
struct WeightIntegral {
  Real integral, first_value, last_value;
};

template <class Real>
struct IntervalGain {
  Real gain, start_gradient, end_gradient;
};

// The interval covers the fraction `extent` of a's edge, and `width` of b's time.
template <class Real>
EC_FORCE_INLINE IntervalGain<Real> compute_interval_gain(Real extent, Real width,
                                                         WeightIntegral<Real> weight) {
  const Real inverse_width = width > 0 ? 1 / width : 0, scale = std::sqrt(extent * inverse_width);
  const Real half_mean = weight.integral * inverse_width / 2;
  return {scale * weight.integral, scale * (half_mean - weight.first_value),
          scale * (weight.last_value - half_mean)};
}

}  // namespace elasticurve::core
