// Writes a finished match, on a thread or on a warp.
#pragma once

#include "alignment/summary.hpp"
#include "kernels/pairs.hpp"

namespace elasticurve::cuda {

template <class Context>
EC_DEVICE void write_match(Context& context, const Output& output, CurvePair pair,
                           const core::PairAlignment& match, int dim, const Options& options) {
  if (!output.needs_paths())
    return context.run_single([&] { output.matrix.write_distance(pair, match.get_distance()); });
  const AlignmentOutput& out = output.alignments;
  const std::int64_t index = core::max(core::max(pair.row, pair.column) - out.first_pair, 0);
  const core::AlignmentSummary summary =
      core::summarize_alignment(context, match, dim, options,
                                reinterpret_cast<core::Point*>(out.paths) + out.path_offsets[index],
                                out.rotations + index * dim * dim,
                                out.histories + index * core::get_history_capacity(options));
  context.run_single([&] {
    double* fields = out.fields + index * AlignmentOutput::kFieldCount;
    for (const double field :
         {summary.distance, summary.lower_bound, summary.angle, double(summary.path_size),
          double(summary.history_size), double(summary.reversed), double(summary.proven),
          double(summary.converged)}) {
      *fields++ = field;
    }
  });
}

}  // namespace elasticurve::cuda
