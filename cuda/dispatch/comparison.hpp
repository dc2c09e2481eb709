// Compares prepared curves: each group of pairs on the staged kernels if they take it, and the rest
// on the general kernel.
#pragma once

#include "dispatch/pair_groups.hpp"

namespace elasticurve::cuda {

// Fills the tile that `output` describes. If its mirror is the tile itself, that is the pairs
// within its rows, and the diagonal is 0.
void compute_tile(Session& session, const Collection& rows, const Collection& columns,
                  const Options& options, MatrixOutput output,
                  const ProgressCallback& report_progress);

// Aligns `pair_count` pairs from output.first_pair on.
void align_pairs(Session& session, const Collection& rows, const Collection& columns,
                 const Options& options, int pair_count, AlignmentOutput output,
                 const ProgressCallback& report_progress);

}  // namespace elasticurve::cuda
