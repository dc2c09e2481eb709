// The residual optimizer at a fixed pose: the knots, the training, and then the traceback.
#pragma once

#include "dispatch/pipeline.hpp"
#include "kernels/resnet_tasks.hpp"

namespace elasticurve::cuda {

class ResnetPipeline final : public Pipeline {
 public:
  ResnetPipeline(Session& session, const Problem& problem, const PairGroup& group)
      : Pipeline(session, problem, group),
        training_(problem.options.training),
        knot_capacity_(core::get_knot_capacity(group.max_n, group.max_m, training_)),
        block_bytes_(
            measure_training<double>(knot_capacity_, group.max_m, training_, kWorkspaceAlignment)) {
    knots_.training = training_;
    knots_.workspace_bytes = round_up<std::size_t>(
        parameters_.knot_workspace_scale * estimate_knot_bytes(), kWorkspaceAlignment);
    if (core::has_warm_start(training_)) {
      const std::size_t ring_bytes =
          sizeof(float) *
          core::get_dp_ring_size(get_full_grid_size(), core::kWarmStartNeighbourhood);
      knots_.shared_bytes = ring_bytes <= kMaxSharedBytes ? int(ring_bytes) : 0;
    }
    if (training_.layer != Layer::pointwise) return;
    const std::size_t max_bytes =
        measure_training<float>(knot_capacity_, group.max_m, training_, kSharedAlignment);
    for (int index = 0; index < kSharedClassCount; ++index) {
      const int limit = std::min(get_block_shared_bytes(kSharedClassOccupancies[index]),
                                 parameters_.resnet_max_shared_bytes);
      knots_.class_limits[index] = limit;
      if (std::size_t(limit) >= max_bytes) break;
    }
  }

  // The general kernel needs as much memory for a pair, so even a batch of one is faster here.
  std::int64_t get_preferred_batch_size() const override {
    const std::size_t pair_bytes =
        knots_.workspace_bytes + block_bytes_ + 2 * get_traceback_bytes();
    const int resident_count = session_.multiprocessor_count * kSharedClassOccupancies[0];
    return std::min<std::int64_t>(parameters_.resnet_waves * resident_count,
                                  session_.get_max_batch_bytes() / pair_bytes);
  }

 private:
  // The copies of a warm start have about their target edge count, unless edges are very uneven.
  static constexpr double kCopyMargin = 1.25;

  int get_full_grid_size() const {
    return int(kCopyMargin * std::min(core::get_warm_start_edge_count(group_.max_m),
                                      core::kMaxFullGridEdgeCount));
  }

  // A pair that needs more goes to the general kernel.
  double estimate_knot_bytes() const {
    constexpr double kPaddingBytes = 8 << 10, kPieceTableBytes = 4 << 20;
    const double array_bytes =
        kPaddingBytes +
        sizeof(double) * (3. * knot_capacity_ + 3. * group_.max_m + training_.steps);
    if (!core::has_warm_start(training_)) return array_bytes;
    const int edge_count = core::get_warm_start_edge_count(group_.max_m);
    // For each edge of the copies: their SRVs in both precisions, the paths, and the DP's rows.
    const double edge_bytes = 48 * problem_.get_srv_dim() + 384;
    return array_bytes + edge_bytes * (edge_count + 64) +
           (edge_count > core::kMaxFullGridEdgeCount ? kPieceTableBytes
                                                     : core::square<double>(get_full_grid_size()));
  }

  std::size_t get_traceback_bytes() const override {
    return sizeof(core::Point) * knot_capacity_ + sizeof(double) * (training_.steps + 1);
  }

  int get_block_count(int blocks_per_multiprocessor) const {
    return std::min(batch_.count, session_.multiprocessor_count * blocks_per_multiprocessor);
  }

  int get_global_block_count() const {
    return get_block_count(TrainingTask<core::DenseNetwork>::kBlocksPerMultiprocessor);
  }

  void lay_out_tables(WorkspaceLayout& layout) override {
    knots_.batch = batch_;
    knots_.tables = {layout.add_array<TrainingState>(batch_.count),
                     layout.add_array<TrainingQueue>(kGlobalClass + 1),
                     layout.add_array<int>(std::size_t(kGlobalClass + 1) * batch_.count)};
    knots_.workspaces = layout.add_array<char>(batch_.count * knots_.workspace_bytes);
    block_workspaces_ = layout.add_array<char>(get_global_block_count() * block_bytes_);
  }

  void launch_stages(Stream stream) override {
    const TrainingTables& tables = knots_.tables;
    fill_bytes(tables.states, 0, batch_.count * sizeof(TrainingState), stream);
    fill_bytes(tables.queues, 0, (kGlobalClass + 1) * sizeof(TrainingQueue), stream);
    session_.launch(knots_, {batch_.count, knots_.shared_bytes}, stream);
    core::dispatch_network<double>(training_, [&]<class Network>(Network*) {
      session_.launch(TrainingTask<Network>{batch_, tables, training_, kGlobalClass,
                                            block_workspaces_, block_bytes_},
                      {get_global_block_count()}, stream);
    });
    for (int index = 0; index < kSharedClassCount && knots_.class_limits[index] > 0; ++index) {
      const int byte_count = knots_.class_limits[index];
      core::dispatch_network<float>(training_, [&]<class Network>(Network*) {
        session_.launch(TrainingTask<Network>{batch_, tables, training_, index, nullptr,
                                              std::size_t(byte_count)},
                        {get_block_count(kSharedClassOccupancies[index]), byte_count}, stream);
      });
    }
    launch_traceback(tables, stream);
  }

  const Training& training_;
  const int knot_capacity_;
  const std::size_t block_bytes_;  // For the largest pair, in global memory.
  KnotTask knots_{};
  char* block_workspaces_ = nullptr;
};

}  // namespace elasticurve::cuda
