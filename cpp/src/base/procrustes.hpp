// The orthogonal Procrustes problem: the rotation R that maximizes the sum of R[p, q] M[p, q].
// Matrices are row-major.
#pragma once

#include "base/arena_scope.hpp"
#include "base/matrix.hpp"

namespace elasticurve::core {

// One-sided Jacobi: makes row `p` of `matrix` orthogonal to each later row, and applies the same
// rotations to `left`. Returns whether it rotated any row.
EC_DEVICE bool orthogonalize_row(double* matrix, double* left, int p, int dim,
                                 double min_squared_norm) {
  bool rotated = false;
  for (int q = p + 1; q < dim; ++q) {
    double *a = matrix + p * dim, *b = matrix + q * dim;
    const double aa = dot(a, a, dim), bb = dot(b, b, dim), ab = dot(a, b, dim);
    if (ab * ab <= 1e-28 * aa * bb || min(aa, bb) <= min_squared_norm) continue;
    // Selects the rotation that puts the longer row first, so that the rows end sorted by norm.
    const double half = (aa - bb) / 2, radius = std::sqrt(half * half + ab * ab);
    const double major = std::sqrt((radius + std::fabs(half)) / (2 * radius));
    const double minor = ab / (2 * radius * major);
    const double cosine = half >= 0 ? major : minor, sine = half >= 0 ? minor : major;
    rotate_rows(a, b, dim, cosine, sine);
    rotate_rows(left + p * dim, left + q * dim, dim, cosine, sine);
    rotated = true;
  }
  return rotated;
}

// Finds the rotation `right` whose rows are parallel to the orthogonal rows of `matrix`, longest
// first. Only the shortest row can be antiparallel, which minimizes the loss from det = +1.
EC_DEVICE void find_right_rotation(double* matrix, double* left, double* right, double* workspace,
                                   int dim) {
  set_identity(right, dim);
  for (int axis = 0; axis + 1 < dim; ++axis) {
    int longest = axis;
    for (int row = axis + 1; row < dim; ++row) {
      const double *candidate = matrix + row * dim, *longest_row = matrix + longest * dim;
      if (dot(candidate, candidate, dim) > dot(longest_row, longest_row, dim)) longest = row;
    }
    if (longest != axis) {
      rotate_rows(matrix + axis * dim, matrix + longest * dim, dim, 0, 1);
      rotate_rows(left + axis * dim, left + longest * dim, dim, 0, 1);
    }
    for (int k = axis; k < dim; ++k) workspace[k] = dot(right + k * dim, matrix + axis * dim, dim);
    rotate_onto_axis(right, workspace, axis, dim);
  }
}

// Overwrites `matrix`.
template <class Context>
EC_NOINLINE void solve_procrustes(Context& context, double* matrix, int dim, double* rotation) {
  if (dim == 2) {
    return context.run_single([&] {
      const double x = matrix[0] + matrix[3], y = matrix[2] - matrix[1],
                   norm = std::sqrt(x * x + y * y);
      set_planar_rotation(rotation, norm > 1e-100 ? x / norm : 1, norm > 1e-100 ? y / norm : 0);
    });
  }
  ArenaScope scope(context);
  double *left = allocate<double>(context, dim * dim),
         *right = allocate<double>(context, dim * dim + dim);
  const double min_squared_norm = context.run_single([&] {
    set_identity(left, dim);
    return max(1e-30 * dot(matrix, matrix, dim * dim), 1e-100);
  });
  // Jacobi converges quadratically; the limit only prevents cycles caused by rounding.
  constexpr int kMaxSweepCount = 40;
  for (int sweep = 0, rotated = 1; rotated && sweep < kMaxSweepCount; ++sweep) {
    rotated = 0;
    for (int p = 0; p + 1 < dim; ++p) {
      rotated |= context.run_single(
          [&] { return orthogonalize_row(matrix, left, p, dim, min_squared_norm); });
      context.check_cancellation(dim * dim);
    }
  }
  context.run_single([&] { find_right_rotation(matrix, left, right, right + dim * dim, dim); });
  context.for_each(dim * dim, [&](int entry) {
    double sum = 0;
    for (int k = 0; k < dim; ++k) sum += left[k * dim + entry / dim] * right[k * dim + entry % dim];
    rotation[entry] = sum;
  });
}

}  // namespace elasticurve::core
