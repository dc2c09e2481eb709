// The gradients of aligned pairs. A warp takes one pair, and its lanes take the edges.
#include "kernels/gradient_task.hpp"
#include "kernels/job_loop.cuh"

namespace elasticurve::cuda {

EC_FORCE_INLINE core::MatchingView read_matching(const AlignmentOutput& alignments,
                                                 std::int64_t index, int dim) {
  const double* fields = alignments.fields + index * AlignmentOutput::kFieldCount;
  return {.distance = fields[AlignmentOutput::kDistance],
          .path = alignments.paths + 2 * alignments.path_offsets[index],
          .path_size = int(fields[AlignmentOutput::kPathSize]),
          .rotation = alignments.rotations + index * dim * dim,
          .reversed = fields[AlignmentOutput::kReversed] != 0};
}

EC_DEVICE void run_job(WarpContext& context, const GradientJob& job, std::int64_t index) {
  const int pair = job.alignments.first_pair + int(index);
  const Curve a = job.a.curves.get_curve(pair % job.a.curve_count),
              b = job.b.curves.get_curve(pair % job.b.curve_count);
  const core::MatchingView matching = read_matching(job.alignments, index, a.dim);
  context.run_single([&] { job.distances[pair] = matching.distance; });
  double* gradient_a = job.a.gradients.prepare_pair(context, pair, a);
  double* gradient_b = job.b.gradients.prepare_pair(context, pair, b);
  core::write_gradients(context, a, b, matching, job.options, gradient_a, gradient_b);
}

EC_INSTANTIATE_KERNEL(JobTask<GradientJob>);

}  // namespace elasticurve::cuda
