// core::propagate_windows, scheduled for lanes: one loop with one call of the envelope, so that
// lanes at different kinds of candidate stay converged. Candidates are pruned before the envelope.
#pragma once

#include "arithmetic/exit_edge.hpp"
#include "primitives/warp.cuh"

namespace elasticurve::cuda {

// Writes the windows on one exit edge that pass `filter` and rise above `start_gain`, and returns
// their count: at most facing.count + across.count + 1. `w2` is 0 for a cell that gains nothing.
EC_FORCE_INLINE int propagate_edge(core::WindowList facing, core::WindowList across,
                                   core::VertexGain corner, double start_gain, double w2,
                                   const core::PruningFilter& filter, core::Window* output) {
  using namespace core;
  Envelope envelope(output);
  double across_hi = 1;
  // Across windows have negative indices, the corner 0, and facing windows positive ones.
  for (int index = w2 > 0 ? -across.count : 1;; ++index) {
    Window input{};
    for (; index != 0 && index <= facing.count; ++index) {
      input = *(index < 0 ? across.items - 1 - index : facing.items + index - 1);
      across_hi = 1;
      if (index < 0 ? reaches_from_across(input, w2) : reaches_from_facing(input, w2)) break;
    }
    if (index > facing.count) return envelope.size();
    ExitCandidate candidate = index < 0    ? map_from_across(input, w2)
                              : index == 0 ? map_from_corner(facing, across, across_hi, corner, w2)
                                           : map_from_facing(input, w2);
    Window& window = candidate.window;
    across_hi = window.hi;
    window.hi = min(window.hi, 1.);
    const bool passes = filter.accepts(window), rises = window.exceeds_gain(start_gain);
    if (passes & rises) envelope.insert(window, candidate.run);
    count_work(1);
  }
}

}  // namespace elasticurve::cuda
