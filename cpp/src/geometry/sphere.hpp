// The unit sphere of any dimension. SRVs of curves of unit length lie on it, as flat vectors.
#pragma once

#include <span>

#include "base/math.hpp"

namespace elasticurve::cpu {

inline double compute_inner_product(std::span<const double> u, std::span<const double> v) {
  return core::dot(u.data(), v.data(), u.size());
}

inline double compute_norm(std::span<const double> values) {
  return std::sqrt(compute_inner_product(values, values));
}

inline void scale_values(std::span<double> values, double factor) {
  for (double& value : values) value *= factor;
}

// Scales `values` to unit norm, unless all are 0, and returns the previous norm.
inline double normalize_values(std::span<double> values) {
  const double norm = compute_norm(values);
  if (norm > 0) scale_values(values, 1 / norm);
  return norm;
}

// sin(angle) / angle, continued to 1 at 0.
inline double compute_sinc(double angle) { return angle == 0 ? 1 : std::sin(angle) / angle; }

// The point that the vector `tangent` at `base` leads to. `out` may alias either input.
inline void write_sphere_exp(std::span<const double> base, std::span<const double> tangent,
                             std::span<double> out) {
  const double angle = compute_norm(tangent), cosine = std::cos(angle), sinc = compute_sinc(angle);
  for (std::size_t k = 0; k < out.size(); ++k) out[k] = cosine * base[k] + sinc * tangent[k];
}

// The tangent vector at `base` that leads to `point`. `out` may alias either input.
inline void write_sphere_log(std::span<const double> base, std::span<const double> point,
                             std::span<double> out) {
  const double cosine = compute_inner_product(base, point);
  for (std::size_t k = 0; k < out.size(); ++k) out[k] = point[k] - cosine * base[k];
  scale_values(out, 1 / compute_sinc(std::atan2(compute_norm(out), cosine)));
}

// The angle between two unit vectors. Unlike the arc cosine, it is accurate near 0 and pi.
inline double compute_sphere_angle(std::span<const double> u, std::span<const double> v) {
  double squared_difference = 0, squared_sum = 0;
  for (std::size_t k = 0; k < u.size(); ++k) {
    squared_difference += core::square(u[k] - v[k]);
    squared_sum += core::square(u[k] + v[k]);
  }
  return 2 * std::atan2(std::sqrt(squared_difference), std::sqrt(squared_sum));
}

}  // namespace elasticurve::cpu
