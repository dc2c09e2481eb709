// The pairs and options that no staged kernel takes, with one pair a warp.
#include "alignment/pose_bound_search.hpp"
#include "kernels/job_loop.cuh"
#include "kernels/output.cuh"

namespace elasticurve::cuda {

EC_DEVICE bool is_above_cutoff(WarpContext& context, const core::PreparedCurve& a,
                               const core::PreparedCurve& b, const GeneralJob& job, double cutoff) {
  return core::size_difference_exceeds_cutoff(a, b, cutoff) ||
         core::exceeds_cutoff(context, a, b, job.dim, job.options, cutoff);
}

EC_DEVICE void run_job(WarpContext& context, const GeneralJob& job, std::int64_t index) {
  const CurvePair pair = job.pairs.get_pair(index);
  const core::PreparedCurve &a = job.pairs.row_curves[pair.row].prepared,
                            &b = job.pairs.column_curves[pair.column].prepared;
  const MatrixOutput& matrix = job.output.matrix;
  if (matrix.cutoffs && is_above_cutoff(context, a, b, job, matrix.get_cutoff(pair)))
    return context.run_single([&] { matrix.write_distance(pair, HUGE_VAL); });
  const core::PairAlignment match =
      core::align_prepared_curves(context, a, b, job.dim, job.options);
  write_match(context, job.output, pair, match, job.dim, job.options);
}

EC_INSTANTIATE_KERNEL(JobTask<GeneralJob>);

}  // namespace elasticurve::cuda
