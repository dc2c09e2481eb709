// Validation of curves on the unit sphere.
#pragma once

#include "geometry/sphere_transport.hpp"
#include "validation/checks.hpp"

namespace elasticurve::cpu {

// As check_curve, and the points must be unit vectors in three dimensions.
void check_sphere_curve(Curve curve, CurveLabel label);

[[noreturn]] void throw_singular_edge_error(SingularEdge edge, CurveLabel label);
[[noreturn]] void throw_no_mean_point_error();

}  // namespace elasticurve::cpu
