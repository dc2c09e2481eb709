#include "validation/sphere_checks.hpp"

#include <cmath>
#include <stdexcept>

#include "base/math.hpp"

namespace elasticurve::cpu {
namespace {

// Accepts unit vectors that were rounded to four decimals.
constexpr double kNormTolerance = 1e-4;

}  // namespace

void check_sphere_curve(Curve curve, CurveLabel label) {
  check_curve(curve, label);
  const auto throw_error = [&](const std::string& cause) {
    throw std::invalid_argument(
        label.to_string() + " must consist of 3-D unit vectors to lie on the sphere, but " + cause);
  };
  if (curve.dim != 3) {
    throw_error("has dimension " + std::to_string(curve.dim) +
                "; convert longitudes and latitudes with Sphere.from_degrees");
  }
  for (int sample = 0; sample < curve.count; ++sample) {
    const double* point = curve.points + 3 * std::size_t(sample);
    const double square = core::dot(point, point, 3);
    if (std::fabs(square - 1) <= 2 * kNormTolerance) continue;
    throw_error("sample " + std::to_string(sample) + " has the norm " +
                std::to_string(std::sqrt(square)) + "; divide each point by its norm");
  }
}

void throw_singular_edge_error(SingularEdge edge, CurveLabel label) {
  const std::string samples =
      "samples " + std::to_string(edge.index) + " and " + std::to_string(edge.index + 1);
  if (edge.cause == SingularEdge::Cause::antipodal_ends) {
    throw std::invalid_argument(label.to_string() + " has antipodal points at " + samples +
                                ", which no unique arc joins; add a point between them");
  }
  throw std::invalid_argument(
      label.to_string() + " passes within " + std::to_string(kMinAntipodeDegrees) +
      " degrees of the antipode of the sphere's reference point, between " + samples +
      "; give the Sphere a reference= whose antipode is far from all curves, such as a pole");
}

void throw_no_mean_point_error() {
  throw std::invalid_argument(
      "the curves have no mean point on the sphere, since their points cancel; give the Sphere a "
      "reference= whose antipode is far from all curves, such as a pole");
}

}  // namespace elasticurve::cpu
