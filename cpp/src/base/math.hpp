// Arithmetic on a scalar or on a SIMD vector.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/macros.hpp"

#if defined(EC_ISA) && defined(__SSE2__)
#include <immintrin.h>
#endif

namespace elasticurve::core {

inline constexpr double kPi = 3.14159265358979323846;

template <class V>
EC_FORCE_INLINE V max(V a, V b) {
  return a > b ? a : b;
}

template <class V>
EC_FORCE_INLINE V min(V a, V b) {
  return a < b ? a : b;
}

#if defined(__CUDACC__)
// One instruction each, where the conditional expression compiles to a comparison and a select.
EC_FORCE_INLINE float max(float a, float b) { return fmaxf(a, b); }
EC_FORCE_INLINE float min(float a, float b) { return fminf(a, b); }
#elif defined(EC_ISA) && defined(__SSE2__)
// The same for the vectors of the SIMD kernels. The unmasked AVX-512 forms make GCC 12 warn.
using FloatVector = float __attribute__((vector_size(4 * EC_LANES)));
#if EC_LANES == 16
EC_FORCE_INLINE FloatVector max(FloatVector a, FloatVector b) {
  return _mm512_maskz_max_ps(0xFFFF, a, b);
}
EC_FORCE_INLINE FloatVector min(FloatVector a, FloatVector b) {
  return _mm512_maskz_min_ps(0xFFFF, a, b);
}
#elif EC_LANES == 8
EC_FORCE_INLINE FloatVector max(FloatVector a, FloatVector b) { return _mm256_max_ps(a, b); }
EC_FORCE_INLINE FloatVector min(FloatVector a, FloatVector b) { return _mm256_min_ps(a, b); }
#else
EC_FORCE_INLINE FloatVector max(FloatVector a, FloatVector b) { return _mm_max_ps(a, b); }
EC_FORCE_INLINE FloatVector min(FloatVector a, FloatVector b) { return _mm_min_ps(a, b); }
#endif
#endif

template <class V>
EC_FORCE_INLINE V clamp(V value, V low, V high) {
  return min(max(value, low), high);
}

template <class V>
EC_FORCE_INLINE V square(V value) {
  return value * value;
}

template <class V, class Scalar>
EC_FORCE_INLINE V broadcast(Scalar value) {
  return value - V{};
}

template <class V>
EC_FORCE_INLINE V square_root(V value) {
  if constexpr (std::is_same_v<V, float>) {
    return sqrtf(value);
  } else {
    V root;
    for (unsigned lane = 0; lane < sizeof(V) / sizeof(float); ++lane) {
      root[lane] = __builtin_sqrtf(value[lane]);
    }
    return root;
  }
}

template <class V>
EC_FORCE_INLINE float sum_lanes(V value) {
  if constexpr (std::is_same_v<V, float>) {
    return value;
  } else {
    float sums[4] = {};
    for (unsigned lane = 0; lane < sizeof(V) / sizeof(float); ++lane) sums[lane % 4] += value[lane];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
  }
}

template <class V, class Scalar>
EC_FORCE_INLINE V load(const Scalar* source) {
  if constexpr (std::is_same_v<V, Scalar>) {
    return *source;
  } else {
    V value;
    __builtin_memcpy(&value, source, sizeof value);
    return value;
  }
}

template <class V, class Scalar>
EC_FORCE_INLINE void store(Scalar* destination, V value) {
  if constexpr (std::is_same_v<V, Scalar>) {
    *destination = value;
  } else {
    __builtin_memcpy(destination, &value, sizeof value);
  }
}

EC_FORCE_INLINE double dot(const double* u, const double* v, int dim) {
  if (dim == 2) return u[0] * v[0] + u[1] * v[1];
  if (dim == 3) return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
  // Four partial sums, so that a long vector is not one dependency chain of additions.
  double sums[4] = {};
  int k = 0;
  for (; k + 4 <= dim; k += 4) {
    for (int lane = 0; lane < 4; ++lane) sums[lane] += u[k + lane] * v[k + lane];
  }
  for (; k < dim; ++k) sums[0] += u[k] * v[k];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

// Rows of floats are padded by the widest SIMD vector, so that kernels need no scalar tail loop.
inline constexpr int kMaxLanes = 16;

constexpr int round_up_to_lanes(int count) {
  return (count + kMaxLanes - 1) / kMaxLanes * kMaxLanes;
}

}  // namespace elasticurve::core
