// What the tests of the internal layers share.
#pragma once

#include <doctest/doctest.h>

#include "geometry/path.hpp"
#include "geometry/prepared_curve.hpp"
#include "runtime/cpu_context.hpp"
#include "support/random_curves.hpp"

namespace elasticurve::tests {

using namespace core;
using cpu::CpuContext;

// Equal within `tolerance` times 1 plus the larger magnitude.
inline doctest::Approx approximate(double expected, double tolerance = 1e-12) {
  return doctest::Approx(expected).epsilon(tolerance);
}

// The unit-norm SRV of an open curve, as the exact solver receives it.
inline SrvView prepare_srv(CpuContext& context, const OwnedCurve& curve) {
  PreparationParameters parameters{};
  parameters.merge_collinear_edges = true;
  double* storage =
      allocate<double>(context, get_prepared_storage_size(curve.count, curve.dim, parameters));
  return prepare_curve(curve.get_view(), parameters, storage).srv;
}

inline Path allocate_path(CpuContext& context, SrvView u, SrvView v) {
  return {allocate<Point>(context, get_path_capacity(u.count, v.count)), 0};
}

inline double compute_gain(CpuContext& context, Path path, SrvView u, SrvView v) {
  return convert_cost_to_gain(compute_path_cost(context, path, u, v));
}

}  // namespace elasticurve::tests
