#include "dispatch/comparison.hpp"

#include "dispatch/batch_scheduler.hpp"
#include "dispatch/job_runner.hpp"
#include "solvers/dp/dp_solver.hpp"

namespace elasticurve::cuda {
namespace {

// Above this, the DP's rows in shared memory would leave too few warps to hide latency.
constexpr std::size_t kMaxGeneralSharedBytes = 32 << 10;

// The workspace suffices for most pairs, by their largest tables: the DP's steps, the bound and
// the traceback nodes.
JobPlan plan_general_jobs(const Problem& problem, const PairGroup& group, double workspace_scale) {
  const Options& options = problem.options;
  const bool searches_pose = options.closed || options.ignore_rotation;
  const double n = group.max_n, m = group.max_m;
  double byte_count = (n + m + 64) * (256 + 64 * problem.dim);
  if (searches_pose) byte_count += (n + m + 64) * 2048 * options.effort + (256 << 10);
  if (options.method == Method::resnet) byte_count += 2 << 20;
  if (options.method == Method::dp) byte_count += std::min(1., 4 * options.band) * n * m;
  // The DP leaves very unequal pairs to the exact solver.
  if (options.method == Method::exact || (options.method == Method::dp && m > 3 * n))
    byte_count += n * m + std::min<double>(48 * (n + m) * (n + 64), 8 << 20) + (1 << 20);
  // Only the DP uses shared memory, and reserving it leaves fewer warps resident.
  const bool runs_dp =
      searches_pose || options.method == Method::dp || options.method == Method::resnet;
  const std::size_t ring_bytes =
      sizeof(float) * core::get_dp_ring_size(group.max_m, std::max(options.neighbourhood, 7));
  return {group.count, std::size_t(byte_count * workspace_scale),
          runs_dp ? int(std::min(ring_bytes, kMaxGeneralSharedBytes)) : 0};
}

void run_general_kernel(Session& session, const Problem& problem,
                        const std::vector<PairGroup>& groups,
                        const ProgressCallback& report_progress) {
  for (const PairGroup& group : groups) {
    run_jobs(session, GeneralJob{group.pairs, problem.dim, problem.options, problem.output},
             plan_general_jobs(problem, group, session.parameters.general_workspace_scale),
             report_progress);
  }
}

void compare_groups(Session& session, const Collection& rows, const Collection& columns,
                    const Problem& problem, const std::vector<PairGroup>& groups,
                    const ProgressCallback& report_progress) {
  BatchScheduler scheduler(session, report_progress);
  std::vector<PairGroup> general_groups;
  for (const PairGroup& group : groups) {
    const std::unique_ptr<Pipeline> pipeline = select_pipeline(session, problem, group);
    if (!pipeline || !scheduler.try_run_group(*pipeline, group.count))
      general_groups.push_back(group);
  }
  std::vector<CurvePair> deferred = scheduler.finish();
  if (general_groups.empty() && deferred.empty()) return;
  session.release_workspaces();
  run_general_kernel(session, problem, general_groups, report_progress);
  run_general_kernel(session, problem,
                     group_listed_pairs(session, rows, columns, std::move(deferred)),
                     report_progress);
  session.release_workspaces();
}

}  // namespace

void compute_tile(Session& session, const Collection& rows, const Collection& columns,
                  const Options& options, MatrixOutput output,
                  const ProgressCallback& report_progress) {
  const bool triangle = output.mirror == output.distances;
  session.run([&] {
    if (triangle) {
      fill_bytes(output.distances, 0, sizeof(double) * output.row_count * output.column_count,
                 session.get_stream());
    }
    const std::vector<PairGroup> groups =
        group_tile_pairs(session, rows, {output.first_row, output.row_count}, columns,
                         {output.first_column, output.column_count}, triangle);
    compare_groups(session, rows, columns, {options, rows.dim, {output, {}}}, groups,
                   report_progress);
  });
}

void align_pairs(Session& session, const Collection& rows, const Collection& columns,
                 const Options& options, int pair_count, AlignmentOutput output,
                 const ProgressCallback& report_progress) {
  std::vector<CurvePair> pairs;
  for (int index = output.first_pair; index < output.first_pair + pair_count; ++index)
    pairs.push_back(
        {index % int(rows.edge_counts.size()), index % int(columns.edge_counts.size())});
  session.run([&] {
    compare_groups(session, rows, columns, {options, rows.dim, {{}, output}},
                   group_listed_pairs(session, rows, columns, std::move(pairs)), report_progress);
  });
}

}  // namespace elasticurve::cuda
