// Small row-major square matrices.
#pragma once

#include "base/math.hpp"

namespace elasticurve::core {

EC_DEVICE void set_identity(double* matrix, int dim) {
  for (int entry = 0; entry < dim * dim; ++entry) matrix[entry] = entry % (dim + 1) == 0;
}

EC_DEVICE void set_planar_rotation(double* matrix, double cosine, double sine) {
  matrix[0] = matrix[3] = cosine;
  matrix[1] = -sine;
  matrix[2] = sine;
}

// `quaternion` is (x, y, z, w), of norm 1.
EC_DEVICE void set_quaternion_rotation(double* matrix, const double* quaternion) {
  const double x = quaternion[0], y = quaternion[1], z = quaternion[2], w = quaternion[3];
  const double entries[] = {
      1 - 2 * (y * y + z * z), 2 * (x * y - z * w),     2 * (x * z + y * w),
      2 * (x * y + z * w),     1 - 2 * (x * x + z * z), 2 * (y * z - x * w),
      2 * (x * z - y * w),     2 * (y * z + x * w),     1 - 2 * (x * x + y * y)};
  for (int entry = 0; entry < 9; ++entry) matrix[entry] = entries[entry];
}

// Calls body(dim), with a constant in two and three dimensions, which unrolls its loops.
template <class Body>
EC_FORCE_INLINE void dispatch_dimension(int dim, Body body) {
  dim == 2 ? body(2) : dim == 3 ? body(3) : body(dim);
}

EC_FORCE_INLINE void multiply_vector(const double* matrix, const double* vector, int dim,
                                     double* __restrict__ product) {
  dispatch_dimension(dim, [&](int size) __attribute__((always_inline)) {
    for (int row = 0; row < size; ++row) product[row] = dot(matrix + row * size, vector, size);
  });
}

// Adds weight u v^T.
EC_FORCE_INLINE void add_outer_product(double weight, const double* u, const double* v, int dim,
                                       double* __restrict__ matrix) {
  dispatch_dimension(dim, [&](int size) __attribute__((always_inline)) {
    for (int row = 0; row < size; ++row) {
      const double factor = weight * u[row];
      for (int k = 0; k < size; ++k) matrix[row * size + k] += factor * v[k];
    }
  });
}

EC_DEVICE void rotate_rows(double* p, double* q, int dim, double cosine, double sine) {
  for (int k = 0; k < dim; ++k) {
    const double rotated = cosine * p[k] + sine * q[k];
    q[k] = cosine * q[k] - sine * p[k];
    p[k] = rotated;
  }
}

// Applies Givens rotations to rows `axis` and above of `frame`, until `point`, in frame
// coordinates, is 0 after index `axis`.
EC_DEVICE void rotate_onto_axis(double* frame, double* point, int axis, int dim) {
  for (int other = axis + 1; other < dim; ++other) {
    const double norm = std::sqrt(square(point[axis]) + square(point[other]));
    if (norm < 1e-100) continue;
    rotate_rows(frame + axis * dim, frame + other * dim, dim, point[axis] / norm,
                point[other] / norm);
    point[axis] = norm;
  }
}

}  // namespace elasticurve::core
