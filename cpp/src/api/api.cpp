// The public functions: validate, prepare each curve once, and run one job per pair.

#include "alignment/landmarks/landmark_alignment.hpp"
#include "alignment/partial/partial_alignment.hpp"
#include "alignment/summary.hpp"
#include "base/pair_index.hpp"
#include "batch/nearest.hpp"
#include "batch/partial_nearest.hpp"
#include "runtime/parallel_for.hpp"

namespace elasticurve {
namespace {

using cpu::CpuContext;
using cpu::PreparedCollection;

void prepare_collections(PreparedCollection& a, PreparedCollection& b, const Options& options,
                         int workers, const Monitor& monitor) {
  a.check_against(b, options);
  if (a.has_landmarks() || b.has_landmarks()) {
    a.split_curves(options, workers, monitor);
    if (&a != &b) b.split_curves(options, workers, monitor);
    return;
  }
  if (options.partial) {
    a.prepare(core::get_partial_preparation_options(options, false), workers, monitor);
    return b.prepare(core::get_partial_preparation_options(options, true), workers, monitor);
  }
  a.prepare(options, workers, monitor);
  if (&a != &b) b.prepare(options, workers, monitor);
}

double compute_distance(CpuContext& context, const core::PreparedCurve& a,
                        const core::PreparedCurve& b, int dim, const Options& options) {
  if (options.partial) return core::compute_partial_distance(context, a, b, options);
  return core::align_prepared_curves(context, a, b, dim, options).get_distance();
}

Alignment compute_alignment(CpuContext& context, const core::PreparedCurve& a,
                            const core::PreparedCurve& b, int dim, const Options& options) {
  if (options.partial) return core::compute_partial_alignment(context, a, b, options);
  const core::PairAlignment alignment = core::align_prepared_curves(context, a, b, dim, options);
  auto* points = core::allocate<core::Point>(
      context, core::get_output_path_capacity(a.point_count, b.point_count, options));
  std::vector<double> rotation(std::size_t(dim) * dim), history(alignment.history.count);
  const core::AlignmentSummary summary = core::summarize_alignment(
      context, alignment, dim, options, points, rotation.data(), history.data());
  std::vector<std::array<double, 2>> path(summary.path_size);
  for (int k = 0; k < summary.path_size; ++k) path[k] = {points[k].x, points[k].y};
  return {.distance = summary.distance,
          .angle = summary.angle,
          .path = std::move(path),
          .rotation = std::move(rotation),
          .reversed = summary.reversed,
          .proven = summary.proven,
          .history = std::move(history),
          .converged = summary.converged,
          .lower_bound = summary.lower_bound};
}

// One curve of each of two prepared collections.
struct CurvePair {
  const PreparedCollection &rows, &columns;
  std::int64_t row, column;
};

double compute_pair_distance(CpuContext& context, CurvePair pair, const Options& options) {
  const auto& [rows, columns, row, column] = pair;
  if (!rows.has_landmarks())
    return compute_distance(context, rows[row], columns[column], rows.get_dim(), options);
  return core::compute_landmark_distance(context, rows.get_split_curve(row),
                                         columns.get_split_curve(column), rows.get_dim(), options);
}

Alignment compute_pair_alignment(CpuContext& context, CurvePair pair, const Options& options) {
  const auto& [rows, columns, row, column] = pair;
  if (!rows.has_landmarks())
    return compute_alignment(context, rows[row], columns[column], rows.get_dim(), options);
  return core::compute_landmark_alignment(context, rows.get_split_curve(row),
                                          columns.get_split_curve(column), rows.get_dim(), options);
}

std::vector<Neighbour> prepare_and_find_nearest(PreparedCollection& rows,
                                                PreparedCollection& columns, bool excludes_diagonal,
                                                int k, const Options& options, int workers,
                                                const Monitor& monitor) {
  cpu::check_neighbour_count(k, columns.size() - excludes_diagonal);
  prepare_collections(rows, columns, options, workers, monitor);
  if (columns.has_landmarks()) {  // The whole curves' signatures order the search.
    rows.prepare(options, workers, monitor);
    if (&rows != &columns) columns.prepare(options, workers, monitor);
  }
  if (options.partial)
    return cpu::find_partial_nearest(rows, columns, excludes_diagonal, k, options, workers,
                                     monitor);
  return cpu::find_nearest(rows, columns, k, options, workers, monitor);
}

template <class Compare>
auto compare_one_pair(Curve a, Curve b, const Options& options, const Monitor& monitor,
                      Compare compare) {
  PreparedCollection first({&a, 1}, "a", false), second({&b, 1}, "b", false);
  prepare_collections(first, second, options, 1, monitor);
  std::invoke_result_t<Compare, CpuContext&, CurvePair, Options> result{};
  cpu::parallel_for(1, 1, monitor, [&](CpuContext& context, std::int64_t) {
    result = compare(context, CurvePair{first, second, 0, 0}, options);
  });
  return result;
}

}  // namespace

double distance(Curve a, Curve b, const Options& options, const Monitor& monitor) {
  return compare_one_pair(a, b, options, monitor, compute_pair_distance);
}

Alignment align(Curve a, Curve b, const Options& options, const Monitor& monitor) {
  return compare_one_pair(a, b, options, monitor, compute_pair_alignment);
}

std::vector<Alignment> align(std::span<const Curve> curves, std::span<const Curve> others,
                             const Options& options, int workers, const Monitor& monitor) {
  const std::size_t count = cpu::get_paired_count(curves.size(), others.size());
  PreparedCollection a(curves, "curves"), b(others, "others");
  prepare_collections(a, b, options, workers, monitor);
  std::vector<Alignment> alignments(count);
  cpu::parallel_for(count, workers, monitor, [&](CpuContext& context, std::int64_t k) {
    alignments[k] = compute_pair_alignment(context, {a, b, k % a.size(), k % b.size()}, options);
  });
  return alignments;
}

std::vector<Neighbour> nearest(std::span<const Curve> curves, int k, const Options& options,
                               int workers, const Monitor& monitor) {
  PreparedCollection collection(curves, "curves");
  if (options.partial) {
    PreparedCollection columns(curves, "curves");
    return prepare_and_find_nearest(collection, columns, true, k, options, workers, monitor);
  }
  return prepare_and_find_nearest(collection, collection, true, k, options, workers, monitor);
}

std::vector<Neighbour> nearest(std::span<const Curve> curves, std::span<const Curve> others, int k,
                               const Options& options, int workers, const Monitor& monitor) {
  PreparedCollection rows(curves, "curves"), columns(others, "others");
  return prepare_and_find_nearest(rows, columns, false, k, options, workers, monitor);
}

void pairwise(std::span<const Curve> curves, double* out, const Options& options, int workers,
              const Monitor& monitor) {
  if (options.partial) return pairwise(curves, curves, out, options, workers, monitor);
  PreparedCollection collection(curves, "curves");
  prepare_collections(collection, collection, options, workers, monitor);
  const std::int64_t count = collection.size();
  cpu::parallel_for(
      count * (count - 1) / 2, workers, monitor, [&](CpuContext& context, std::int64_t k) {
        const auto [row, column] = core::get_triangle_pair(k);
        out[row * count + column] = out[column * count + row] =
            compute_pair_distance(context, {collection, collection, row, column}, options);
      });
  for (std::int64_t k = 0; k < count; ++k) out[k * count + k] = 0;
}

void pairwise(std::span<const Curve> curves, std::span<const Curve> others, double* out,
              const Options& options, int workers, const Monitor& monitor) {
  PreparedCollection rows(curves, "curves"), columns(others, "others");
  prepare_collections(rows, columns, options, workers, monitor);
  cpu::parallel_for(
      rows.size() * columns.size(), workers, monitor, [&](CpuContext& context, std::int64_t k) {
        out[k] = compute_pair_distance(
            context, {rows, columns, k / columns.size(), k % columns.size()}, options);
      });
}

}  // namespace elasticurve
