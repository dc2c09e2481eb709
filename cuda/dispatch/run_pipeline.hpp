// The monotone runs of functions, and then the traceback.
#pragma once

#include "dispatch/pipeline.hpp"

namespace elasticurve::cuda {

class RunPipeline final : public Pipeline {
 public:
  using Pipeline::Pipeline;

  std::int64_t get_preferred_batch_size() const override {
    // Shared memory, not registers, limits the resident warps to about half.
    return std::int64_t(parameters_.run_waves * session_.get_resident_warp_count<RunTask>() / 2) *
           (kWarpLanes / get_lane_count());
  }

 private:
  RunLayout get_layout() const { return {group_.max_n, group_.max_m}; }
  int get_pair_bytes() const { return int(sizeof(double)) * get_layout().get_size(); }

  int get_lane_count() const {
    const int pair_count = std::clamp(parameters_.run_shared_bytes / get_pair_bytes(), 1,
                                      kWarpLanes / parameters_.run_min_lanes);
    // Rounding up keeps the groups of a warp within pair_count.
    return kWarpLanes / (kWarpLanes / divide_rounding_up(kWarpLanes, pair_count));
  }

  std::size_t get_traceback_bytes() const override { return sizeof(core::RunBlock) * group_.max_n; }

  void lay_out_tables(WorkspaceLayout& layout) override {
    grids_ = {layout.add_array<double>(std::size_t(batch_.count) * get_layout().get_grid_size()),
              get_layout()};
  }

  void launch_stages(Stream stream) override {
    const int lane_count = get_lane_count();
    session_.launch(RunTask{batch_, grids_, lane_count},
                    {get_warp_count(lane_count), kWarpLanes / lane_count * get_pair_bytes()},
                    stream);
    launch_traceback(grids_, stream);
  }

  RunGrids grids_{};
};

}  // namespace elasticurve::cuda
