// The sequence of cells that each window has crossed. It determines the window's paths, so nothing
// else is stored.
#pragma once

#include "geometry/path.hpp"

namespace elasticurve::core {

inline constexpr int kStartNode = 0;
// Smaller weights add nothing to a gain, and their ratios could overflow.
inline constexpr double kMinWeight = 1e-30;

// The exit edges of a window's latest cells, one bit each, newest lowest, below a sentinel 1.
using ExitBits = std::uint32_t;
inline constexpr ExitBits kEmptyExitBits = 1;

EC_FORCE_INLINE ExitBits append_exit_bit(ExitBits exit_bits, bool along_b) {
  return exit_bits << 1 | along_b;
}
EC_FORCE_INLINE bool is_full(ExitBits exit_bits) { return exit_bits >> 31; }

// A window's exit bits up to cell (i, j), stored when it reaches a vertex or the bits are full.
struct alignas(16) TracebackNode {
  int parent;  // Always an earlier node.
  int i;
  std::uint32_t j : 31, at_vertex : 1;
  ExitBits exit_bits;
};

EC_FORCE_INLINE TracebackNode make_start_node() { return {kStartNode, 0, 0, true, kEmptyExitBits}; }

// Mark and compact: removes the nodes that no referenced node descends from, and returns the new
// count. for_each_reference(visit) calls visit(int&) on each index in use; `new_indices` has
// capacity for `count`.
template <class ForEachReference>
EC_DEVICE int compact_traceback(TracebackNode* nodes, int count, int* new_indices,
                                ForEachReference for_each_reference) {
  for (int k = 0; k < count; ++k) new_indices[k] = k == kStartNode;
  for_each_reference([&](int& node) { new_indices[node] = 1; });
  for (int k = count - 1; k > 0; --k) {
    if (new_indices[k]) new_indices[nodes[k].parent] = 1;
  }
  int kept_count = 0;
  for (int k = 0; k < count; ++k) {
    if (!new_indices[k]) continue;
    new_indices[k] = kept_count;
    nodes[kept_count] = nodes[k];
    nodes[kept_count].parent = new_indices[nodes[k].parent];
    ++kept_count;
  }
  for_each_reference([&](int& node) { node = new_indices[node]; });
  return kept_count;
}

// A cell of the optimal path, with the window that exits it and the path's exit position.
struct TracebackStep {
  int i, j;
  bool exits_along_b, from_corner;
  double w2, q, e, exit;
};

// `steps` is in reverse order. Recomputes the windows forwards, then inverts their maps backwards.
EC_DEVICE void compute_exit_positions(TracebackStep* steps, int count) {
  const auto exits_opposite_entry = [&](int k) {
    return steps[k].exits_along_b == steps[k + 1].exits_along_b;
  };
  for (int k = count - 1; k >= 0; --k) {
    TracebackStep& step = steps[k];
    step.q = step.w2;
    step.e = 0;
    if (step.from_corner) continue;
    const TracebackStep& previous = steps[k + 1];
    step.q = exits_opposite_entry(k) ? previous.q + step.w2 : step.w2 * (previous.e + 1);
    step.e = exits_opposite_entry(k) ? previous.e : previous.q / step.w2;
  }
  double exit = 1;
  for (int k = 0; k < count; ++k) {
    TracebackStep& step = steps[k];
    step.exit = exit < kPositionTolerance ? 0 : exit > 1 - kPositionTolerance ? 1 : exit;
    if (step.from_corner) {
      exit = 1;
    } else {
      const TracebackStep& previous = steps[k + 1];
      exit = exits_opposite_entry(k) ? (exit * previous.q - previous.e * step.w2) / step.q
                                     : (step.e - exit * previous.e) / (step.e + exit);
      exit = clamp(exit, 0., 1.);
    }
  }
}

// Writes the path that ends in node `last`, and returns its size. `steps` has capacity for u.count
// + v.count.
EC_DEVICE int write_traceback_path(const TracebackNode* nodes, int last, SrvView u, SrvView v,
                                   TracebackStep* steps, Point* points) {
  int count = 0;
  for (int node = last; node != kStartNode; node = nodes[node].parent) {
    const TracebackNode& stored = nodes[node];
    int i = stored.i, j = stored.j;
    for (ExitBits exit_bits = stored.exit_bits; exit_bits != kEmptyExitBits; exit_bits >>= 1) {
      const bool along_b = exit_bits & 1;
      // The cell after this one lies across the edge by which the window left this one.
      if (exit_bits != stored.exit_bits) --(along_b ? i : j);
      const bool from_corner = exit_bits >> 1 == kEmptyExitBits && nodes[stored.parent].at_vertex;
      const bool entered_along_b =
          (exit_bits >> 1 == kEmptyExitBits ? nodes[stored.parent].exit_bits : exit_bits >> 1) & 1;
      const double weight = dot(u[i], v[j], u.dim);
      // Passing straight through a zero-weight cell is an axis-parallel move.
      if (weight <= kMinWeight && !from_corner && entered_along_b == along_b) continue;
      steps[count++] = {i, j, along_b, from_corner, square(max(weight, kMinWeight)), 0, 0, 0};
    }
  }
  compute_exit_positions(steps, count);
  PathWriter writer(points, {0, 0});
  for (int k = count - 1; k >= 0; --k) {
    const TracebackStep& step = steps[k];
    const double i = step.i, j = step.j;
    writer.add_axis_moves({i, j});
    writer.add_point(step.exits_along_b ? Point{i + 1, j + step.exit}
                                        : Point{i + step.exit, j + 1});
  }
  writer.add_axis_moves({double(u.count), double(v.count)});
  return writer.size();
}

}  // namespace elasticurve::core
