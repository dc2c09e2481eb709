#include "geometry/sphere_transport.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/math.hpp"

namespace elasticurve::cpu {
namespace {

// Below this norm, the direction of a mean of unit vectors is mostly rounding error.
constexpr double kMinMeanNorm = 1e-6;

Vector3 operator+(const Vector3& u, const Vector3& v) {
  return {u[0] + v[0], u[1] + v[1], u[2] + v[2]};
}
Vector3 operator-(const Vector3& u, const Vector3& v) {
  return {u[0] - v[0], u[1] - v[1], u[2] - v[2]};
}
Vector3 operator*(double factor, const Vector3& v) {
  return {factor * v[0], factor * v[1], factor * v[2]};
}

double compute_dot(const Vector3& u, const Vector3& v) { return core::dot(u.data(), v.data(), 3); }
double compute_length(const Vector3& v) { return std::sqrt(compute_dot(v, v)); }
Vector3 normalize_vector(const Vector3& v) { return (1 / compute_length(v)) * v; }

Vector3 get_point(Curve curve, int index) {
  const double* point = curve.points + 3 * std::size_t(index);
  return {point[0], point[1], point[2]};
}

// The greatest inner product of `target` with a point of the arc whose midpoint and unit tangent
// are given, with the cosine and sine of half its length.
double compute_max_cosine(const Vector3& target, const Vector3& midpoint, const Vector3& tangent,
                          double cosine, double sine) {
  const double x = compute_dot(target, midpoint), y = std::fabs(compute_dot(target, tangent));
  return y * cosine < x * sine ? std::sqrt(x * x + y * y) : x * cosine + y * sine;
}

}  // namespace

SphereTransport::SphereTransport(const Vector3& reference) : reference_(reference) {
  const auto [x, y, z] = reference;
  const double radius = std::hypot(x, y);
  east_ = radius > 0 ? Vector3{-y / radius, x / radius, 0} : Vector3{0, 1, 0};
  north_ = {-z * east_[1], z * east_[0], radius};
}

std::optional<SingularEdge> SphereTransport::flatten_curve(Curve curve,
                                                           double* planar_points) const {
  static const double cosine_limit = std::cos(kMinAntipodeDegrees * std::numbers::pi / 180);
  const Vector3 antipode = -1 * reference_;
  Vector3 end = normalize_vector(get_point(curve, 0));
  double* out = planar_points;
  out[0] = out[1] = 0;
  for (int edge = 0; edge + 1 < curve.count; ++edge, out += 2) {
    const Vector3 start = end;
    end = normalize_vector(get_point(curve, edge + 1));
    const double sine = compute_length(end - start) / 2, cosine = compute_length(end + start) / 2;
    if (cosine < kMinMeanNorm) return SingularEdge{edge, SingularEdge::Cause::antipodal_ends};
    const Vector3 midpoint = (0.5 / cosine) * (end + start);
    const Vector3 tangent = (sine > 0 ? 0.5 / sine : 0) * (end - start);
    if (compute_max_cosine(antipode, midpoint, tangent, cosine, sine) > cosine_limit)
      return SingularEdge{edge, SingularEdge::Cause::near_antipode};
    const double factor =
        compute_dot(tangent, reference_) / (1 + compute_dot(midpoint, reference_));
    // The transported vector also has a multiple of the reference, which the projection removes.
    const Vector3 step = 2 * std::atan(sine / cosine) * (tangent - factor * midpoint);
    out[2] = out[0] + compute_dot(step, east_);
    out[3] = out[1] + compute_dot(step, north_);
  }
  return std::nullopt;
}

// Transport from an arc's midpoint m is the reflection that exchanges m and the antipode -c. It
// maps the arc's ends to -cos(h) c -+ sin(h) u, for the half length h and the planar direction u.
// The start and its image determine that reflection, which then gives the end without iteration.
void SphereTransport::integrate_curve(Curve planar, const Vector3& start, double* points) const {
  Vector3 point = normalize_vector(start);
  std::ranges::copy(point, points);
  for (std::size_t edge = 0; edge + 1 < std::size_t(planar.count); ++edge) {
    const double* ends = planar.points + 2 * edge;
    const Vector3 step = (ends[2] - ends[0]) * east_ + (ends[3] - ends[1]) * north_;
    if (const double length = compute_length(step); length > 0) {
      const Vector3 half_chord = (std::sin(length / 2) / length) * step;
      const Vector3 normal = point + std::cos(length / 2) * reference_ + half_chord;
      const double square = compute_dot(normal, normal);
      const double factor = square > 0 ? 2 * compute_dot(half_chord, normal) / square : 0;
      point = normalize_vector(point + 2 * (half_chord - factor * normal));
    }
    std::ranges::copy(point, points + 3 * (edge + 1));
  }
}

std::optional<Vector3> compute_mean_point(std::span<const Curve> curves) {
  std::vector<Vector3> sums(curves.size());
  double point_count = 0;
  for (std::size_t k = 0; k < curves.size(); ++k) {
    for (int index = 0; index < curves[k].count; ++index)
      sums[k] = sums[k] + get_point(curves[k], index);
    point_count += curves[k].count;
  }
  std::ranges::sort(sums);
  Vector3 total{};
  for (const Vector3& sum : sums) total = total + sum;
  if (compute_length(total) <= kMinMeanNorm * point_count) return std::nullopt;
  return normalize_vector(total);
}

}  // namespace elasticurve::cpu
