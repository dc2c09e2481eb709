#include "statistics/simplification.hpp"

#include <algorithm>
#include <numeric>

#include "geometry/edge_srv.hpp"
#include "statistics/timed_polyline.hpp"

namespace elasticurve::statistics {
namespace {

// As a fraction of the length. A merge with a smaller loss only removes rounding error.
constexpr double kNegligibleLoss = 1e-15;
// The weight of time for dim 1, relative to the total variation. The distance does not depend on
// the timing inside a monotone run, but a plot does. Extrema still take priority at this weight.
constexpr double kFunctionTimeWeight = 0.01;

// Scales space to unit length, and time by its weight in the loss.
void normalize_edges(RowMatrix& edges, const Options& options) {
  const int dim = edges.get_column_count() - 1;
  double length = 0;
  for (std::size_t edge = 0; edge < edges.get_row_count(); ++edge) {
    length += core::compute_vector_norm(edges[edge], dim);
  }
  const double scale = length > core::kMinEdgeExtent ? 1 / length : 1;
  const double time_weight = options.method == Method::none ? 1
                             : dim == 1                     ? kFunctionTimeWeight
                                                            : 0;
  // The limit keeps the squares of the losses finite.
  const double time_scale = std::min(time_weight + options.penalty * scale, 1e100);
  for (std::size_t edge = 0; edge < edges.get_row_count(); ++edge) {
    for (int k = 0; k < dim; ++k) edges[edge][k] *= scale;
    edges[edge][dim] *= time_scale;
  }
}

// The squared SRV distance that merging each edge with the next one adds, to leading order.
std::vector<double> compute_merge_losses(const RowMatrix& edges) {
  RowMatrix directions = compute_timed_srv(edges);
  const int column_count = edges.get_column_count();
  std::vector<double> losses(edges.get_row_count() - 1);
  double previous_inverse_length = 0;
  for (std::size_t edge = 0; edge < edges.get_row_count(); ++edge) {
    double* direction = directions[edge];
    const double inverse_length = 1 / (core::dot(direction, direction, column_count) + 1e-150);
    const double scale = std::sqrt(inverse_length);
    for (int k = 0; k < column_count; ++k) direction[k] *= scale;
    if (edge > 0) {
      double squared_chord = 0;
      for (int k = 0; k < column_count; ++k) {
        squared_chord += core::square(direction[k] - directions[edge - 1][k]);
      }
      losses[edge - 1] = std::min(squared_chord, 1.) / (previous_inverse_length + inverse_length);
    }
    previous_inverse_length = inverse_length;
  }
  return losses;
}

// The run starts after merging disjoint pairs among the `candidate_count` smallest losses. Ties go
// to the lower index.
std::vector<std::size_t> select_merges(const std::vector<double>& losses,
                                       std::size_t candidate_count) {
  std::vector<double> partitioned = losses;
  const auto last_candidate = partitioned.begin() + (candidate_count - 1);
  std::ranges::nth_element(partitioned, last_candidate);
  const double threshold = *last_candidate;
  auto tie_count = std::count(partitioned.begin(), last_candidate + 1, threshold);

  std::vector<std::size_t> run_starts{0};
  run_starts.reserve(losses.size() + 1);
  bool merged = false;
  for (std::size_t pair = 0; pair < losses.size(); ++pair) {
    const bool is_candidate =
        losses[pair] < threshold || (losses[pair] == threshold && tie_count-- > 0);
    merged = is_candidate && !merged;
    if (!merged) run_starts.push_back(pair + 1);
  }
  return run_starts;
}

}  // namespace

std::vector<std::size_t> simplify_polyline(cpu::CpuContext& context, RowMatrix timed_edges,
                                           int max_edge_count, const Options& options) {
  normalize_edges(timed_edges, options);
  std::vector<std::size_t> first_edges(timed_edges.get_row_count());
  std::iota(first_edges.begin(), first_edges.end(), 0);
  while (first_edges.size() > 1) {
    const std::ptrdiff_t edge_count = std::ssize(first_edges);
    const std::vector<double> losses = compute_merge_losses(timed_edges);
    // A merge changes the losses of its neighbours, so a pass considers the smaller half at most.
    const std::ptrdiff_t candidate_count =
        std::max(std::min(edge_count - max_edge_count, edge_count / 2),
                 std::ranges::count_if(losses, [](double loss) { return loss < kNegligibleLoss; }));
    if (candidate_count == 0) break;
    const std::vector<std::size_t> run_starts = select_merges(losses, candidate_count);
    merge_runs(timed_edges, run_starts);
    for (std::size_t run = 0; run < run_starts.size(); ++run) {
      first_edges[run] = first_edges[run_starts[run]];
    }
    first_edges.resize(run_starts.size());
    context.check_cancellation(edge_count * 16 * timed_edges.get_column_count());
  }
  return first_edges;
}

void merge_runs(RowMatrix& rows, std::span<const std::size_t> run_starts) {
  for (std::size_t run = 0; run < run_starts.size(); ++run) {
    const std::size_t begin = run_starts[run];
    const std::size_t end =
        run + 1 < run_starts.size() ? run_starts[run + 1] : rows.get_row_count();
    for (int k = 0; k < rows.get_column_count(); ++k) {
      double sum = rows[begin][k];
      for (std::size_t row = begin + 1; row < end; ++row) sum += rows[row][k];
      rows[run][k] = sum;
    }
  }
  rows.resize(run_starts.size());
}

}  // namespace elasticurve::statistics
