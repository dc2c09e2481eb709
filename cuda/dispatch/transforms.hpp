// The kernels of each transform, in order, on the caller's stream.
#pragma once

#include <optional>

#include "dispatch/session.hpp"
#include "kernels/transform_tasks.hpp"

namespace elasticurve::cuda {

// Returns the first curve whose input is invalid, if any.
template <class Real>
std::optional<int> run_transform(Session& session, Operation operation,
                                 const TransformArrays<Real>& arrays);

}  // namespace elasticurve::cuda
