// On a GPU, the library's double-precision square root and division branch to a slow path for zeros
// and subnormals, and the branch keeps independent ones from overlapping. These refine the
// hardware's 20-bit estimate to about 80 bits without one. On the CPU they are the plain
// operations.
#pragma once

#include "base/math.hpp"

namespace elasticurve::core {

// For a root that is added to a gain: that of 0 may be 1e-145.
EC_FORCE_INLINE double compute_gain_root(double value) {
#if defined(__CUDACC__)
  value += 1e-290;
  double inverse;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(value));
  const double estimate = value * inverse, half_inverse = 0.5 * inverse;
  const double error = fma(-estimate, half_inverse, 0.5), root = fma(estimate, error, estimate);
  return fma(fma(-root, root, value), fma(half_inverse, error, half_inverse), root);
#else
  return std::sqrt(value);
#endif
}

// `divisor` is neither 0 nor subnormal.
EC_FORCE_INLINE double divide_by_normal(double dividend, double divisor) {
#if defined(__CUDACC__)
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(divisor));
  inverse = fma(inverse, fma(-divisor, inverse, 1.), inverse);
  const double quotient = dividend * inverse;
  return fma(fma(-divisor, quotient, dividend), inverse, quotient);
#else
  return dividend / divisor;
#endif
}

}  // namespace elasticurve::core
