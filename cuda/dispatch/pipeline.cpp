#include "dispatch/pipeline.hpp"

#include "dispatch/dp_pipeline.hpp"
#include "dispatch/exact_pipeline.hpp"
#include "dispatch/resnet_pipeline.hpp"
#include "dispatch/run_pipeline.hpp"

namespace elasticurve::cuda {

std::size_t Pipeline::lay_out_workspace(std::int64_t first, int count, char* memory) {
  WorkspaceLayout layout(memory);
  batch_ = {group_.pairs,
            first,
            count,
            problem_.get_srv_dim(),
            problem_.output,
            layout.add_array<BatchCounters>(1),
            layout.add_array<int>(count),
            layout.add_array<CurvePair>(count),
            session_.get_cancellation_flag()};
  scratch_bytes_ = sizeof(core::Point) * core::get_path_capacity(group_.max_n, group_.max_m) +
                   round_up(get_traceback_bytes(), kThreadAlignment);
  scratch_ = layout.add_array<char>(count * scratch_bytes_);
  lay_out_tables(layout);
  return layout.get_size();
}

std::size_t Pipeline::get_workspace_bytes(int batch_size) {
  return lay_out_workspace(0, batch_size, nullptr);
}

PairBatch Pipeline::launch_batch(std::int64_t first, int count, char* workspace, Stream stream) {
  lay_out_workspace(first, count, workspace);
  fill_bytes(batch_.counters, 0, sizeof(BatchCounters), stream);
  launch_stages(stream);
  return batch_;
}

std::unique_ptr<Pipeline> select_pipeline(Session& session, const Problem& problem,
                                          const PairGroup& group) {
  const Options& options = problem.options;
  const LaunchParameters& parameters = session.parameters;
  const bool has_one_pose = !options.closed && !core::uses_rotation(options, problem.dim) &&
                            !options.ignore_reflection && !options.ignore_direction;
  if (!has_one_pose) return nullptr;
  if (options.method == Method::resnet)
    return std::make_unique<ResnetPipeline>(session, problem, group);
  if (options.method == Method::dp && options.band == 1 &&
      options.neighbourhood <= kMaxStagedNeighbourhood && group.max_n <= parameters.dp_max_edges)
    return std::make_unique<DpPipeline>(session, problem, group);
  if (options.method != Method::exact || !options.prune) return nullptr;
  if (problem.get_srv_dim() == 1 && group.max_m <= parameters.max_runs)
    return std::make_unique<RunPipeline>(session, problem, group);
  return std::make_unique<ExactPipeline>(session, problem, group);
}

}  // namespace elasticurve::cuda
