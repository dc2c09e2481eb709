// Checks of a curve's landmarks. They throw std::invalid_argument.
#pragma once

#include "validation/checks.hpp"

namespace elasticurve::cpu {

// They must increase on an open curve, and be in cyclic order, in either direction, on a closed
// one.
void check_landmarks(Curve curve, bool closed, CurveLabel label);

[[noreturn]] void throw_landmark_count_error(Curve curve, CurveLabel label, Curve other,
                                             CurveLabel other_label);

// Rejects the options that landmarks do not support.
void check_landmark_options(const Options& options);

}  // namespace elasticurve::cpu
