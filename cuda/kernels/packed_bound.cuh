// Converts between the bound's arithmetic and its table.
#pragma once

#include <bit>

#include "arithmetic/exit_edge.hpp"
#include "kernels/stage_tasks.hpp"

namespace elasticurve::cuda {

// Twice the CPU's margin, since the bound's kernel uses approximate division and square roots.
constexpr double get_bound_rounding(int dim) { return 2 * core::get_weight_rounding(dim); }

// Two bfloat16, each at least its argument. What they add is not carried on to other cells.
EC_FORCE_INLINE std::uint32_t pack_upwards(float along_a, float along_b) {
  // Truncation lowers a magnitude by under 2^-7 of itself.
  const auto get_bits = [](float value) {
    return std::bit_cast<std::uint32_t>(value + 0x1p-7f * core::max(value, 0.f));
  };
  return get_bits(along_a) >> 16 | (get_bits(along_b) & 0xFFFF0000u);
}

EC_FORCE_INLINE PackedBound pack_bound(const core::CellBound<float>& cell) {
  const core::EdgeBound<float>&a = cell.along_a, &b = cell.along_b;
  // One unit in the last place covers the rounding of the sum.
  return {(cell.level + cell.cap) * (1 + 0x1p-23f),
          pack_upwards(a.bases[0] - cell.cap, b.bases[0] - cell.cap),
          pack_upwards(a.bases[core::kChord] - cell.cap, b.bases[core::kChord] - cell.cap),
          pack_upwards(a.chord, b.chord)};
}

// The two stored lines of one entry edge, relative to the cell's cap.
EC_FORCE_INLINE core::EdgeBound<float> unpack_edge_bound(PackedBound bound, bool along_b) {
  const auto unpack = [&](std::uint32_t pair) {
    return std::bit_cast<float>(along_b ? pair & 0xFFFF0000u : pair << 16);
  };
  return {{unpack(bound.end_base), unpack(bound.chord_base), 0}, unpack(bound.chord), 0};
}

EC_FORCE_INLINE core::PruningFilter make_pruning_filter(PackedBound bound, bool along_b,
                                                        double threshold) {
  return {{{}, {}, 0, bound.cap}, unpack_edge_bound(bound, along_b), threshold};
}

// Not a bound: the spread is recomputed, and the flattest line is taken to end at the cap.
EC_FORCE_INLINE core::CellBound<float> estimate_cell_bound(PackedBound bound) {
  const auto estimate_edge = [&](bool along_b) {
    core::EdgeBound<float> edge = unpack_edge_bound(bound, along_b);
    const float excess = edge.bases[core::kChord] / core::max(edge.chord, core::kMinSlope) + 1;
    edge.spread =
        core::clamp(core::kSpreadPerExcess * excess, core::kMinSpread, core::kSpreadPerExcess);
    edge.bases[2] = -edge.chord / (1 + edge.spread);
    return edge;
  };
  return {estimate_edge(true), estimate_edge(false), 0, bound.cap};
}

}  // namespace elasticurve::cuda
