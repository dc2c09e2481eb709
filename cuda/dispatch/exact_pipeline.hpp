// The bound, the greedy gain, the exact sweep, and then the traceback.
#pragma once

#include <bit>

#include "arithmetic/taut_string.hpp"
#include "dispatch/pipeline.hpp"

namespace elasticurve::cuda {

class ExactPipeline final : public Pipeline {
 public:
  using Pipeline::Pipeline;

  std::int64_t get_preferred_batch_size() const override {
    return std::int64_t(parameters_.exact_waves * get_sweep_capacity()) *
           (kWarpLanes / get_min_sweep_lanes());
  }

 private:
  // With fewer, the thresholds are further apart than those of successive attempts.
  static constexpr int kMinSpeculativeJobs = 6;

  int get_sweep_capacity() const { return session_.get_resident_warp_count<SweepTask>(); }

  int get_min_sweep_lanes() const {
    const double lanes = parameters_.sweep_lanes * std::sqrt(group_.max_n / 100.);
    return std::clamp(int(std::bit_floor(unsigned(lanes * std::sqrt(2)))), 2, kWarpLanes);
  }

  // Doubles the lanes for each pair while the whole group still fits in `warp_count` warps.
  int widen_to_fill(int lanes, int warp_count) const {
    while (lanes < kWarpLanes && group_.count * 2 * lanes <= warp_count * kWarpLanes) lanes *= 2;
    return lanes;
  }

  std::size_t get_traceback_bytes() const override {
    return sizeof(core::TracebackStep) * (group_.max_n + group_.max_m);
  }

  void lay_out_tables(WorkspaceLayout& layout) override {
    lay_out_bound(layout);
    lay_out_sweep(layout);
  }

  void lay_out_bound(WorkspaceLayout& layout) {
    // Large tables make small batches, which only more lanes for each pair can fill the GPU with.
    int lanes = std::max(parameters_.bound_lanes, get_min_sweep_lanes());
    while (lanes < kWarpLanes && lanes * 12 < group_.max_n) lanes *= 2;
    lanes = widen_to_fill(lanes, session_.get_resident_warp_count<BoundTask>());
    const BoundLayout largest{group_.max_n, group_.max_m, std::countr_zero(unsigned(lanes))};
    const std::size_t count = batch_.count,
                      cell_count = std::size_t(largest.get_step_count()) * lanes;
    bound_ = {batch_,
              {layout.add_array<PackedBound>(count * cell_count), cell_count, largest.lane_shift},
              layout.add_array<RowBound>(count * group_.max_m),
              group_.max_m};
  }

  void lay_out_greedy_gain(WorkspaceLayout& layout) {
    const std::size_t cell_count = group_.max_n + group_.max_m;
    const std::size_t scratch_bytes =
        round_up(cell_count, kThreadAlignment) +
        round_up(cell_count * sizeof(core::TautCell), kThreadAlignment);
    greedy_ = {batch_, bound_.tables, layout.add_array<double>(batch_.count),
               layout.add_array<char>(batch_.count * scratch_bytes), scratch_bytes};
  }

  void lay_out_sweep(WorkspaceLayout& layout) {
    const int capacity = get_sweep_capacity(), edge_count = group_.max_n + group_.max_m;
    const int lanes = widen_to_fill(get_min_sweep_lanes(), capacity);
    // Speculation takes half the GPU, beyond which warps slow each other down.
    const int spare_jobs =
        int(std::min<std::int64_t>(capacity / 2 / group_.count, parameters_.max_jobs_per_pair));
    const bool speculates = spare_jobs >= kMinSpeculativeJobs;
    const int jobs_per_pair = speculates ? spare_jobs : 1;
    // The greedy walk is serial, so it would delay the result of a few pairs.
    greedy_ = {};
    if (!speculates) lay_out_greedy_gain(layout);
    const std::size_t job_count = std::size_t(batch_.count) * jobs_per_pair;
    const double occupancy = batch_.count < group_.count ? parameters_.sweep_occupancy : 1;
    sweep_warp_count_ =
        std::min(int(divide_rounding_up<std::size_t>(job_count, kWarpLanes / lanes)),
                 std::max(int(capacity * occupancy), 1));
    const std::size_t group_count = std::size_t(sweep_warp_count_) * (kWarpLanes / lanes);
    const int node_capacity = 1 + int(parameters_.traceback_nodes_per_edge * (edge_count + 16) *
                                      std::sqrt(group_.max_n + 16));
    const int pool_capacity = int(parameters_.windows_per_edge * (edge_count + 16));
    const double slack_range =
        parameters_.max_speculative_slack / parameters_.min_speculative_slack;
    sweep_ = {batch_,
              bound_.tables,
              {jobs_per_pair, layout.add_array<int>(batch_.count),
               layout.add_array<SweepResult>(job_count),
               layout.add_array<core::TracebackNode>(job_count * node_capacity), node_capacity},
              lanes,
              greedy_.gains,
              float(speculates ? parameters_.min_speculative_slack : parameters_.first_slack),
              float(std::pow(slack_range, 1. / std::max(jobs_per_pair - 1, 1))),
              float(parameters_.max_windows_per_cell),
              layout.add_array<EdgeState>(group_count * edge_count),
              edge_count,
              layout.add_array<core::Window>(2 * group_count * pool_capacity),
              pool_capacity};
  }

  void launch_stages(Stream stream) override {
    fill_bytes(sweep_.jobs.winners, 0, batch_.count * sizeof(int), stream);
    session_.launch(bound_, {get_warp_count(1 << bound_.tables.lane_shift)}, stream);
    if (greedy_.gains) session_.launch(greedy_, {get_warp_count(1)}, stream);
    session_.launch(sweep_,
                    {sweep_warp_count_, kWarpLanes / sweep_.lanes_per_job * kSweepJobStateBytes},
                    stream);
    launch_traceback(sweep_.jobs, stream);
  }

  BoundTask bound_{};
  GreedyGainTask greedy_{};
  SweepTask sweep_{};
  int sweep_warp_count_ = 0;
};

}  // namespace elasticurve::cuda
