// SIMD operations that compilers do not generate from portable code.
#pragma once

#include "base/math.hpp"

#if defined(__AVX2__) && !defined(__CUDACC__)
#include <immintrin.h>
#endif

namespace elasticurve::core {

// To about 12 bits, for a positive normal value.
template <class V>
EC_FORCE_INLINE V estimate_square_root(V value) {
#if defined(__CUDACC__)
  return value * rsqrtf(value);
#else
#if defined(__AVX512F__)
  if constexpr (sizeof(V) == 64) return value * V(_mm512_maskz_rsqrt14_ps(0xFFFF, value));
#elif defined(__AVX2__)
  if constexpr (sizeof(V) == 32) return value * V(_mm256_rsqrt_ps(value));
#endif
  return square_root(value);
#endif
}

// Stores the lowest byte of each lane.
template <class V>
EC_FORCE_INLINE void store_low_bytes(std::uint8_t* bytes, V value) {
#if defined(__AVX512F__)
  if constexpr (sizeof(V) == 64)
    return _mm512_mask_cvtepi32_storeu_epi8(bytes, 0xFFFF, __m512i(value));
#elif defined(__AVX2__) && !defined(__CUDACC__)
  if constexpr (sizeof(V) == 32) {
    const __m256i halves = _mm256_shuffle_epi8(__m256i(value), _mm256_set1_epi32(0x0C080400));
    return _mm_storeu_si64(bytes, _mm_unpacklo_epi32(_mm256_castsi256_si128(halves),
                                                     _mm256_extracti128_si256(halves, 1)));
  }
#endif
  std::uint32_t lanes[sizeof(V) / sizeof(std::uint32_t)];
  __builtin_memcpy(lanes, &value, sizeof value);
  for (const std::uint32_t bits : lanes) *bytes++ = std::uint8_t(bits);
}

}  // namespace elasticurve::core
