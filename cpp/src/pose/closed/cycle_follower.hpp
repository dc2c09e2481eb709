// For near matches: follows the best cycle at a fixed angle as that angle changes.
#pragma once

#include "pose/closed/cycle_search.hpp"

namespace elasticurve::core {

// Flips move a path by one cell per pass, so long curves are followed on their coarsest copy.
template <class Context>
class CycleFollower {
 public:
  // `cycles` has two unused elements.
  EC_DEVICE CycleFollower(Context& context, CycleSearch<Context>& search, Cycle* cycles)
      : context_(context), search_(search), coarse_(cycles[0]), fine_(cycles[1]) {}

  // Returns the gain of a near-optimal path, whose cells it leaves in the pool's first workspace.
  EC_NOINLINE CyclePass solve_at_angle(double angle) {
    const GainEstimate& estimate = search_.get_estimate();
    const LanePair lanes = estimate.find_lanes(angle);
    const int lane = lanes.fraction < 0.5 ? lanes.first : lanes.second,
              seed_level = search_.get_seed_level();
    const bool restarts = lane != lane_;
    const CycleWorkspace workspace = search_.get_pool().get_workspace();
    int* const columns = search_.get_pool().get_columns();
    const bool has_cycle = lane_ >= 0;
    lane_ = lane;
    context_.check_cancellation(get_work());
    return context_.run_single([&] {
      const int level = search_.is_coarse(seed_level) ? seed_level : 0;
      const ResampledTorus &seed_torus = search_.get_level(seed_level),
                           &torus = search_.get_level(level);
      coarse_.angle = angle;
      CyclePass pass{};
      if (has_cycle) pass = follow_cycle(torus, workspace, kMaxPassCount, coarse_);
      // The best cycle can jump to another phase.
      const bool is_lost = !has_cycle || (restarts && pass.gain < estimate.interpolate_gain(angle));
      if (is_lost) {
        estimate.get_cylinder().trace_cycle(seed_torus, lane, estimate.get_end(lane), columns,
                                            workspace.moves, coarse_);
        if (level != seed_level) convert_cycle(seed_torus, torus, workspace, columns, coarse_);
        coarse_.angle = angle;
        pass = follow_cycle(torus, workspace, kMaxPassCount, coarse_);
      }
      copy_cycle(coarse_, torus.get_cycle_size(), fine_);
      for (int finer = level - 1; finer >= 0; --finer) {
        convert_cycle(search_.get_level(finer + 1), search_.get_level(finer), workspace, columns,
                      fine_);
        pass = follow_cycle(search_.get_level(finer), workspace, kMaxPassCount, fine_);
      }
      return pass;
    });
  }

  // On the source torus.
  EC_DEVICE Cycle& get_cycle() const { return fine_; }

  // Of one call, roughly, in cells of the bound.
  EC_DEVICE std::int64_t get_work() const { return 64 * search_.get_level(0).get_cycle_size(); }

 private:
  static constexpr int kMaxPassCount = 24;

  Context& context_;
  CycleSearch<Context>& search_;
  Cycle &coarse_, &fine_;
  int lane_ = -1;
};

}  // namespace elasticurve::core
