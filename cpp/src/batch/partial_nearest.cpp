#include "batch/partial_nearest.hpp"

#include <numeric>

#include "alignment/partial/partial_alignment.hpp"
#include "batch/top_k.hpp"
#include "runtime/parallel_for.hpp"

namespace elasticurve::cpu {

std::vector<Neighbour> find_partial_nearest(const PreparedCollection& rows,
                                            const PreparedCollection& columns,
                                            bool excludes_diagonal, int k, const Options& options,
                                            int workers, const Monitor& monitor) {
  // Neighbouring columns are often similar. A stride samples them evenly, so cutoffs tighten early.
  std::int64_t stride = std::int64_t(0.618 * double(columns.size())) + 1;
  while (std::gcd(stride, columns.size()) > 1) ++stride;
  TopK top_k(rows.size(), k);
  parallel_for(
      rows.size() * columns.size(), workers, monitor, [&](CpuContext& context, std::int64_t index) {
        const std::int64_t row = index % rows.size(),
                           column = index / rows.size() * stride % columns.size();
        if (excludes_diagonal && row == column) return;
        const core::PreparedCurve &a = rows[row], &b = columns[column];
        if (core::exceeds_partial_cutoff(context, a, b, options, top_k.get_cutoff(row))) return;
        top_k.insert(row, {core::compute_partial_distance(context, a, b, options), column});
      });
  return top_k.release_results();
}

}  // namespace elasticurve::cpu
