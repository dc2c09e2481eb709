// A small DP without traceback, with one pose per SIMD lane, to rank many poses at once.
#pragma once

#include "arithmetic/dp_steps.hpp"
#include "geometry/coarse_curve.hpp"

namespace elasticurve::core {

// Seeds only need to lie in the right basin, so coarse copies and short steps are sufficient.
inline constexpr int kScanEdgeCount = 32;
inline constexpr int kScanNeighbourhood = 3;

struct PoseScanTask {
  FloatSrvView u;
  const float* v;  // [edge, coordinate, rotation], over two periods.
  int n, m, dim;
  int rotation_count;  // A multiple of kMaxLanes.
  int start_count;     // Evenly spaced vertices of b.
  float* gains;        // [start, rotation]

  EC_FORCE_INLINE int get_start_vertex(int start) const { return start * m / start_count; }
};

template <class V>
struct LaneGrid {
  V* const* gains;
  V* const* weights;
  int column;

  EC_FORCE_INLINE V gain(int rows, int columns) const { return gains[rows][column - columns]; }
  EC_FORCE_INLINE V weight(int rows, int columns) const { return weights[rows][column - columns]; }
};

template <class V>
EC_FORCE_INLINE void scan_pose_lanes(const PoseScanTask& task, int start, int rotation) {
  constexpr int kPadding = kScanNeighbourhood, kRowCount = kPadding + 1;
  V gain_rows[kRowCount][kPadding + get_max_coarse_edge_count(kScanEdgeCount) + 1];
  V weight_rows[kRowCount][kPadding + get_max_coarse_edge_count(kScanEdgeCount) + 1];
  const int m = task.m, dim = task.dim, stride = task.rotation_count;
  for (int r = 0; r < kRowCount; ++r) {
    for (int slot = 0; slot <= kPadding + m; ++slot) {
      gain_rows[r][slot] = broadcast<V>(r == 0 && slot >= kPadding ? 0.f : kUnreachable);
      weight_rows[r][slot] = V{};
    }
  }
  const float* v = task.v + std::size_t(task.get_start_vertex(start)) * dim * stride + rotation;
  V gain{};
  for (int i = 1; i <= task.n; ++i) {
    V *gains[kRowCount], *weights[kRowCount];
    for (int r = 0; r < kRowCount; ++r) {
      gains[r] = gain_rows[(i + kRowCount - r) % kRowCount] + kPadding;
      weights[r] = weight_rows[(i + kRowCount - r) % kRowCount] + kPadding;
    }
    gain = gains[0][0] = V{};
    for (int j = 1; j <= m; ++j) {
      V weight{};
      for (int k = 0; k < dim; ++k) {
        weight += task.u.get_coordinate_row(k)[i - 1] *
                  load<V>(v + std::size_t((j - 1) * dim + k) * stride);
      }
      weights[0][j] = max(weight, V{});
      gain =
          max(select_best_step<kScanNeighbourhood, V>(LaneGrid<V>{gains, weights, j}).gain, gain);
      gains[0][j] = gain;
    }
  }
  store(task.gains + start * stride + rotation, gain);
}

}  // namespace elasticurve::core
