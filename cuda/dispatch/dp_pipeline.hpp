// The DP, and then the traceback.
#pragma once

#include "dispatch/pipeline.hpp"

namespace elasticurve::cuda {

class DpPipeline final : public Pipeline {
 public:
  using Pipeline::Pipeline;

  std::int64_t get_preferred_batch_size() const override {
    return std::int64_t(parameters_.dp_waves * get_resident_warp_count()) *
           (kWarpLanes / select_lane_count(HUGE_VAL));
  }

 private:
  int get_strip_count() const { return divide_rounding_up(group_.max_m, kStripWidth); }

  int get_resident_warp_count() const {
    return session_.multiprocessor_count *
           get_dp_warps_per_multiprocessor(problem_.options.neighbourhood);
  }

  // More lanes finish a pair sooner, but idle while their pipeline fills and in the last strips.
  int select_lane_count(double pair_count) const {
    pair_count = std::min(pair_count, 1e9);
    int best_lane_count = kWarpLanes;
    double best_time = HUGE_VAL;
    for (int lanes = parameters_.dp_min_lanes; lanes <= kWarpLanes; ++lanes) {
      const double waves = pair_count / (kWarpLanes / lanes) / get_resident_warp_count();
      const double time = std::max(waves, 0.5) * divide_rounding_up(get_strip_count(), lanes) *
                          (group_.max_n + lanes);
      if (time < best_time) best_time = time, best_lane_count = lanes;
    }
    return best_lane_count;
  }

  std::size_t get_traceback_bytes() const override { return group_.max_n + group_.max_m; }

  void lay_out_tables(WorkspaceLayout& layout) override {
    lane_count_ = select_lane_count(batch_.count);
    tables_ = {nullptr, get_strip_count(), group_.max_n + 1, kWarpLanes / lane_count_};
    tables_.data =
        layout.add_array<Strip>(std::size_t(get_warp_count(lane_count_)) * tables_.pairs_per_warp *
                                tables_.strip_count * tables_.row_count);
  }

  template <int Neighbourhood, int UnrolledRows>
  void launch_dp(Stream stream) {
    session_.launch(DpTask<Neighbourhood, UnrolledRows>{batch_, tables_, lane_count_,
                                                        problem_.options.subdivide},
                    {get_warp_count(lane_count_)}, stream);
  }

  void launch_stages(Stream stream) override {
    // A loop that is unrolled by the neighbourhood moves no registers, but from 5 on it spills.
    switch (problem_.options.neighbourhood) {
        // clang-format off
      case 1: launch_dp<1, 1>(stream); break;
      case 2: launch_dp<2, 2>(stream); break;
      case 3: launch_dp<3, 3>(stream); break;
      case 4: launch_dp<4, 4>(stream); break;
      case 5: launch_dp<5, 2>(stream); break;
      case 6: launch_dp<6, 2>(stream); break;
      // clang-format on
      default:
        parameters_.dp_unrolled_rows == 1 ? launch_dp<7, 1>(stream) : launch_dp<7, 2>(stream);
    }
    launch_traceback(tables_, stream);
  }

  int lane_count_ = 0;
  GainTables tables_{};
};

}  // namespace elasticurve::cuda
