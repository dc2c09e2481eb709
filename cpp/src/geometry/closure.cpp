// Newton's method on the gap g = sum(q |q|), with the SRV Q scaled to unit norm. The Jacobian of an
// edge is J = |q| I + q q' / |q|, and sum(J J') = I + 3 Q'Q. So the smallest change that cancels g
// to first order is -J m on each edge, where the multiplier m solves (I + 3 Q'Q) m = g.
#include "geometry/closure.hpp"

#include <limits>
#include <vector>

#include "geometry/sphere.hpp"

namespace elasticurve::cpu {
namespace {

using Vector = std::vector<double>;

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
// Convergence is quadratic; only an SRV with no closed curve nearby reaches this limit.
constexpr int kMaxNewtonSteps = 50;

void add_scaled(double* target, double factor, const double* values, int dim) {
  for (int k = 0; k < dim; ++k) target[k] += factor * values[k];
}

Vector compute_gap(std::span<const double> srv, int dim) {
  Vector gap(dim);
  for (const double* q = srv.data(); q != srv.data() + srv.size(); q += dim)
    add_scaled(gap.data(), std::sqrt(core::dot(q, q, dim)), q, dim);
  return gap;
}

// By conjugate gradients, which need no dim by dim matrix. The eigenvalues of I + 3 Q'Q lie in
// [1, 4], so each iteration divides the error bound by 3.
Vector solve_for_multiplier(std::span<const double> srv, int dim, Vector residual) {
  Vector multiplier(dim), direction = residual, product;
  double squared_residual = compute_inner_product(residual, residual);
  const double squared_tolerance = core::square(kEpsilon) * squared_residual;
  for (int iteration = 0; iteration < dim && squared_residual > squared_tolerance; ++iteration) {
    product = direction;
    for (const double* q = srv.data(); q != srv.data() + srv.size(); q += dim)
      add_scaled(product.data(), 3 * core::dot(q, direction.data(), dim), q, dim);
    const double step_size = squared_residual / compute_inner_product(direction, product);
    add_scaled(multiplier.data(), step_size, direction.data(), dim);
    add_scaled(residual.data(), -step_size, product.data(), dim);
    const double previous_squared_residual = squared_residual;
    squared_residual = compute_inner_product(residual, residual);
    scale_values(direction, squared_residual / previous_squared_residual);
    add_scaled(direction.data(), 1, residual.data(), dim);
  }
  return multiplier;
}

void apply_newton_step(std::span<double> srv, int dim, const Vector& multiplier) {
  for (double* q = srv.data(); q != srv.data() + srv.size(); q += dim) {
    const double norm = std::sqrt(core::dot(q, q, dim));
    if (norm == 0) continue;
    const double factor = 1 - core::dot(q, multiplier.data(), dim) / norm;
    for (int k = 0; k < dim; ++k) q[k] = factor * q[k] - norm * multiplier[k];
  }
}

}  // namespace

void project_to_closed(std::span<double> srv, int dim) {
  const double norm = normalize_values(srv);
  if (norm == 0) return;
  // The rounding error of the gap grows as the square root of the edge count.
  const double tolerance = kEpsilon * (4 + std::sqrt(double(srv.size()) / dim) / 4);
  for (int step = 0; step < kMaxNewtonSteps; ++step) {
    const Vector gap = compute_gap(srv, dim);
    if (compute_norm(gap) < tolerance) break;
    apply_newton_step(srv, dim, solve_for_multiplier(srv, dim, gap));
    normalize_values(srv);
  }
  scale_values(srv, norm);
}

}  // namespace elasticurve::cpu
