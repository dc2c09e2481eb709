#include "batch/nearest.hpp"

#include <atomic>
#include <numeric>

#include "alignment/landmarks/landmark_alignment.hpp"
#include "alignment/pose_bound_search.hpp"
#include "base/pair_index.hpp"
#include "batch/top_k.hpp"
#include "runtime/parallel_for.hpp"

namespace elasticurve::cpu {
namespace {

// Among similar curves, the bounds prune few pairs and add 50% to the time of the rest. While fewer
// than a third of the attempts succeed, they are only sampled, to detect a change.
class PruningSuccessRate {
 public:
  bool should_attempt() { return score_ > 0 || ++skipped_count_ % kSamplingInterval == 0; }
  void record_attempt(bool succeeded) {
    score_ = std::clamp(score_ + (succeeded ? kSuccessScore : kFailureScore), kMinScore, kMaxScore);
  }

 private:
  static constexpr int kSamplingInterval = 16;
  static constexpr int kSuccessScore = 2, kFailureScore = -1;
  static constexpr int kInitialScore = 8, kMinScore = -8, kMaxScore = 256;

  std::atomic<int> score_{kInitialScore};
  std::atomic<unsigned> skipped_count_{0};
};

// A pose-invariant descriptor: a curve's log size, and its straightness at several scales. It only
// orders the pairs, so that the cutoffs become tight early.
constexpr int kScaleCount = 6;
using Signature = std::array<double, 2 * kScaleCount + 1>;

Signature compute_signature(CpuContext& context, const core::PreparedCurve& curve, bool closed) {
  Signature signature{};
  if (curve.spatial_norm == 0) return signature;
  signature.back() = std::log(curve.size);
  const core::SrvView srv = core::coarsen_curve(context, curve.srv, 1 << kScaleCount).srv;
  std::vector<double> chord(srv.dim);
  for (int first = 0; first < srv.count; ++first) {
    std::fill(chord.begin(), chord.end(), 0);
    double arc = 1e-12;
    for (int edge_count = 1, scale = 0;
         scale < kScaleCount && (closed || first + edge_count <= srv.count); ++edge_count) {
      const double* vector = srv[(first + edge_count - 1) % srv.count];
      const double length = core::dot(vector, vector, srv.dim);
      arc += length;
      for (int k = 0; k < srv.dim; ++k) chord[k] += vector[k] * std::sqrt(length);
      if (edge_count < 2 << scale) continue;
      const double straightness = std::sqrt(core::dot(chord.data(), chord.data(), srv.dim)) / arc;
      signature[2 * scale] += straightness / srv.count;
      signature[2 * scale + 1] += straightness * straightness / srv.count;
      ++scale;
    }
  }
  return signature;
}

// For each row, the `count` columns with the closest signatures, closest first.
std::vector<std::int64_t> find_candidates(const PreparedCollection& rows,
                                          const PreparedCollection& columns, int count, bool closed,
                                          int workers, const Monitor& monitor) {
  std::vector<Signature> signatures(columns.size());
  parallel_for(columns.size(), workers, monitor, [&](CpuContext& context, std::int64_t column) {
    signatures[column] = compute_signature(context, columns[column], closed);
  });
  std::vector<std::int64_t> candidates(rows.size() * count);
  parallel_for(rows.size(), workers, monitor, [&](CpuContext& context, std::int64_t row) {
    const Signature row_signature = compute_signature(context, rows[row], closed);
    Neighbour* ranked = core::allocate<Neighbour>(context, columns.size());
    for (std::int64_t column = 0; column < columns.size(); ++column) {
      const double squared_distance = std::transform_reduce(
          row_signature.begin(), row_signature.end(), signatures[column].begin(), 0., std::plus(),
          [](double a, double b) { return (a - b) * (a - b); });
      ranked[column] = {&rows == &columns && row == column ? HUGE_VAL : squared_distance, column};
    }
    std::partial_sort(ranked, ranked + count, ranked + columns.size());
    for (int rank = 0; rank < count; ++rank) candidates[row * count + rank] = ranked[rank].index;
    context.check_cancellation(16 * columns.size());
  });
  return candidates;
}

}  // namespace

std::vector<Neighbour> find_nearest(const PreparedCollection& rows,
                                    const PreparedCollection& columns, int k,
                                    const Options& options, int workers, const Monitor& monitor) {
  const bool is_symmetric = &rows == &columns;
  // Signatures rank only approximately. Each extra candidate costs one distance per row.
  constexpr int kExtraCandidateCount = 6;
  const int candidate_count =
      int(std::min<std::int64_t>(k + kExtraCandidateCount, columns.size() - is_symmetric));
  const Monitor preparation_monitor = make_preparation_monitor(monitor);
  const std::vector<std::int64_t> candidates =
      find_candidates(rows, columns, candidate_count, options.closed, workers, preparation_monitor);
  const auto is_candidate = [&](std::int64_t row, std::int64_t column) {
    return std::count(&candidates[row * candidate_count],
                      &candidates[row * candidate_count] + candidate_count, column) > 0;
  };

  TopK top_k(rows.size(), k);
  PruningSuccessRate success_rate;
  const auto compare_pair = [&](CpuContext& context, std::int64_t row, std::int64_t column,
                                bool is_likely_neighbour) {
    const double cutoff =
        std::max(top_k.get_cutoff(row), is_symmetric ? top_k.get_cutoff(column) : 0);
    if (core::size_difference_exceeds_cutoff(rows[row], columns[column], cutoff)) return;
    if (is_likely_neighbour || success_rate.should_attempt()) {
      const bool is_pruned = rows.has_landmarks()
                                 ? core::exceeds_landmark_cutoff(context, rows.get_split_curve(row),
                                                                 columns.get_split_curve(column),
                                                                 rows.get_dim(), options, cutoff)
                                 : core::exceeds_cutoff(context, rows[row], columns[column],
                                                        rows.get_dim(), options, cutoff);
      if (!is_likely_neighbour) success_rate.record_attempt(is_pruned);
      if (is_pruned) return;
    }
    const double distance =
        rows.has_landmarks() ? core::compute_landmark_distance(context, rows.get_split_curve(row),
                                                               columns.get_split_curve(column),
                                                               rows.get_dim(), options)
                             : core::align_prepared_curves(context, rows[row], columns[column],
                                                           rows.get_dim(), options)
                                   .get_distance();
    top_k.insert(row, {distance, column});
    if (is_symmetric) top_k.insert(column, {distance, row});
  };
  parallel_for(rows.size() * candidate_count, workers, preparation_monitor,
               [&](CpuContext& context, std::int64_t index) {
                 const std::int64_t row = index % rows.size(),
                                    column =
                                        candidates[row * candidate_count + index / rows.size()];
                 if (!is_symmetric || row < column || !is_candidate(column, row))
                   compare_pair(context, row, column, true);
               });
  const std::int64_t pair_count =
      is_symmetric ? rows.size() * (rows.size() - 1) / 2 : rows.size() * columns.size();
  parallel_for(pair_count, workers, monitor, [&](CpuContext& context, std::int64_t index) {
    const auto [row, column] =
        is_symmetric ? core::get_triangle_pair(index)
                     : core::PairIndex{index / columns.size(), index % columns.size()};
    if (!is_candidate(row, column) && !(is_symmetric && is_candidate(column, row)))
      compare_pair(context, row, column, false);
  });
  return top_k.release_results();
}

}  // namespace elasticurve::cpu
