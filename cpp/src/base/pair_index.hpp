// Maps a 64-bit linear index to a pair of curve indices.
#pragma once

#include "base/math.hpp"

namespace elasticurve::core {

struct PairIndex {
  std::int64_t row, column;
};

// Element `k` of the strict lower triangle in row-major order: (1, 0), (2, 0), (2, 1), (3, 0)...
EC_HOST_DEVICE PairIndex get_triangle_pair(std::int64_t k) {
  auto row = std::int64_t((1 + std::sqrt(1 + 8 * double(k))) / 2);
  while (row * (row - 1) / 2 > k) --row;
  while (row * (row + 1) / 2 <= k) ++row;
  return {row, k - row * (row - 1) / 2};
}

}  // namespace elasticurve::core
