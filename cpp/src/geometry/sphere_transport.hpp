// The transported SRV of curves on the unit sphere (Su, Kurtek, Klassen and Srivastava, 2014).
#pragma once

#include <array>
#include <optional>
#include <span>

#include "elasticurve/options.hpp"

namespace elasticurve::cpu {

using Vector3 = std::array<double, 3>;

// Transport is undefined at the reference's antipode, and amplifies errors 23 times at this angle.
inline constexpr int kMinAntipodeDegrees = 5;

// An edge that cannot be transported.
struct SingularEdge {
  enum class Cause { antipodal_ends, near_antipode };
  int index;
  Cause cause;
};

// Parallel transport along shortest arcs to the tangent plane at one reference point.
class SphereTransport {
 public:
  // `reference` is a unit vector.
  explicit SphereTransport(const Vector3& reference);

  // The rows are east, north and the reference. At a pole, they are those of longitude 0.
  std::array<Vector3, 3> get_frame() const { return {east_, north_, reference_}; }

  // Writes the `curve.count` planar points, from the origin, whose edges are the tangents at the
  // midpoints of the curve's arcs, transported to the reference. It normalizes the curve's points,
  // and stops at a singular edge.
  std::optional<SingularEdge> flatten_curve(Curve curve, double* planar_points) const;

  // The inverse: writes `planar.count` unit vectors from `start`. Edges must be shorter than pi.
  void integrate_curve(Curve planar, const Vector3& start, double* points) const;

 private:
  Vector3 reference_, east_, north_;
};

// The normalized mean of all points, whatever the order of the curves. Empty if they cancel.
std::optional<Vector3> compute_mean_point(std::span<const Curve> curves);

}  // namespace elasticurve::cpu
