#include "statistics/limited_search.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "geometry/edge_srv.hpp"
#include "geometry/search_band.hpp"
#include "statistics/row_matrix.hpp"

namespace elasticurve::statistics {
namespace {

constexpr int kNeighbourhood = 7;
// Columns are subdivided until the steps have about this many slopes between 1 and each limit.
constexpr double kSlopeLevelCount = 3;
constexpr int kMaxSubdivisionCount = 64;
constexpr int kMaxSlope = 32;
// On an uneven grid, rows resolve all but this fraction of the steps, up to this many per step.
constexpr double kUnresolvedFraction = 0.1;
constexpr int kMaxRowsPerStep = 4;
constexpr double kRoundingMargin = 1e-9;

struct Step {
  int rows, columns;
};

// Rows are times of the template, and columns are times of the curve.
struct Lattice {
  int row_count, subdivision_count;

  int get_column_count() const { return row_count * subdivision_count; }
};

Lattice make_lattice(ConstSpan grid, double min_slope) {
  std::vector<double> steps(grid.size() - 1);
  std::ranges::transform(grid.subspan(1), grid, steps.begin(), std::minus());
  const auto quantile = steps.begin() + std::ptrdiff_t(kUnresolvedFraction * double(steps.size()));
  std::ranges::nth_element(steps, quantile);
  const double step_count = double(steps.size());
  const double row_count = std::clamp(1 / *quantile, step_count, kMaxRowsPerStep * step_count);
  const double subdivision_count = std::ceil(kSlopeLevelCount / (kNeighbourhood * (1 - min_slope)));
  const double max_count = std::clamp(kMaxCells / row_count, 1., double(kMaxSubdivisionCount));
  return {int(std::lround(row_count)), int(std::min(subdivision_count, max_count))};
}

// Sorted by rows. The diagonal is first, and wins ties.
std::vector<Step> list_steps(int subdivision_count, double min_slope) {
  std::vector<Step> steps{{1, subdivision_count}};
  const int max_slope = std::min(int(1 / min_slope), kMaxSlope);
  if (max_slope > kNeighbourhood) steps.push_back({1, max_slope * subdivision_count});
  for (int rows = 1; rows <= kNeighbourhood; ++rows) {
    for (int columns = 1; columns <= kNeighbourhood * subdivision_count; ++columns) {
      const double slope = double(columns) / (rows * subdivision_count);
      if (slope != 1 && std::gcd(rows, columns) == 1 && std::min(slope, 1 / slope) >= min_slope) {
        steps.push_back({rows, columns});
      }
    }
  }
  if (max_slope > kNeighbourhood) steps.push_back({max_slope, subdivision_count});
  return steps;
}

std::vector<double> make_uniform_grid(int step_count) {
  std::vector<double> grid(step_count + 1);
  for (int k = 0; k <= step_count; ++k) grid[k] = double(k) / step_count;
  return grid;
}

// The integral of the SRV from time 0 to each uniform time, with one row per coordinate.
RowMatrix integrate_srv_uniformly(cpu::CpuContext& context, Curve curve, int step_count) {
  const core::ArenaScope scope(context);
  const core::Polyline<double> line(curve, false);
  const LinearInterpolator interpolator(context, {curve.times, std::size_t(curve.count)},
                                        make_uniform_grid(step_count));
  std::vector<double> scales(line.get_edge_count()), sums(curve.count);
  for (int edge = 0; edge < line.get_edge_count(); ++edge) {
    scales[edge] = core::get_srv_scale(line.get_length(edge)) * std::sqrt(line.get_duration(edge));
  }
  RowMatrix integrals(curve.dim, step_count + 1);
  for (int k = 0; k < curve.dim; ++k) {
    for (int edge = 0; edge < line.get_edge_count(); ++edge) {
      sums[edge + 1] = sums[edge] + line.get_displacement(edge, k) * scales[edge];
    }
    interpolator.interpolate(sums.data(), 1, integrals[k]);
  }
  return integrals;
}

// The columns that each row may use, and the step into each of those vertices.
struct StepTable {
  std::vector<core::IndexRange> ranges;
  std::vector<std::size_t> offsets;
  std::vector<std::uint8_t> codes;
  int max_width = 0;

  StepTable(Lattice lattice, WarpLimits limits) : offsets{0} {
    const double column_count = lattice.get_column_count();
    for (int row = 0; row <= lattice.row_count; ++row) {
      const auto [low, high] = limits.get_range(double(row) / lattice.row_count);
      const int diagonal = row * lattice.subdivision_count;
      ranges.push_back({std::min(int(std::ceil(low * column_count - kRoundingMargin)), diagonal),
                        std::max(int(high * column_count + kRoundingMargin), diagonal)});
      offsets.push_back(offsets.back() + ranges.back().size());
      max_width = std::max(max_width, ranges.back().size());
    }
    if (double(offsets.back()) > kMaxCells) {
      throw std::invalid_argument("the search within least_slope= and max_shift= needs " +
                                  std::to_string(offsets.back()) +
                                  " grid cells, above the limit of 32,768 x 32,768; "
                                  "decrease max_shift=, or resample the functions");
    }
    codes.resize(offsets.back());
  }
};

// The doubles of `codes` let one comparison select both outputs, in a loop that vectorizes.
void relax_step(const double* __restrict gains, const double* __restrict products, int columns,
                double scale, double offset, double code, int count, double* __restrict best,
                double* __restrict codes) {
  for (int k = 0; k < count; ++k) {
    const double gain = gains[k] + scale * (products[k + columns] - products[k]) + offset;
    const double previous = best[k], previous_code = codes[k];
    codes[k] = gain > previous ? code : previous_code;
    best[k] = gain > previous ? gain : previous;
  }
}

// A step's gain is the inner product of the two SRVs' means over it, plus the penalty's term.
void fill_step_table(cpu::CpuContext& context, const RowMatrix& u, const RowMatrix& v,
                     double penalty, const std::vector<Step>& steps, StepTable& table) {
  const int row_count = u.get_column_count() - 1, column_count = v.get_column_count() - 1;
  const int ring_size = steps.back().rows + 1;
  RowMatrix ring(ring_size, table.max_width);
  std::vector<double> products(column_count + 1), codes(table.max_width);
  for (int row = 1; row <= row_count; ++row) {
    const core::IndexRange range = table.ranges[row];
    double* best = ring[row % ring_size];
    std::fill_n(best, range.size(), -HUGE_VAL);
    for (std::size_t code = 0; code < steps.size() && steps[code].rows <= row; ++code) {
      const auto [rows, columns] = steps[code];
      const core::IndexRange source = table.ranges[row - rows];
      if (code == 0 || rows != steps[code - 1].rows) {
        std::fill(&products[source.first], &products[range.last] + 1, 0.);
        for (std::size_t k = 0; k < u.get_row_count(); ++k) {
          const double increment = u[k][row] - u[k][row - rows], *integrals = v[k];
          for (int j = source.first; j <= range.last; ++j) products[j] += increment * integrals[j];
        }
      }
      const core::IndexRange targets =
          range.intersect({source.first + columns, source.last + columns});
      if (targets.size() <= 0) continue;
      const double root_area = std::sqrt(double(rows) / row_count * columns / column_count);
      const int first_source = targets.first - columns, first_target = targets.first - range.first;
      relax_step(ring[(row - rows) % ring_size] + (first_source - source.first),
                 &products[first_source], columns, 1 / root_area, penalty * root_area, double(code),
                 targets.size(), best + first_target, &codes[first_target]);
    }
    std::copy_n(codes.begin(), range.size(), &table.codes[table.offsets[row]]);
    context.check_cancellation(std::int64_t(range.size()) * (steps.size() + u.get_row_count()));
  }
}

}  // namespace

double measure_limit_violation(ConstSpan warp, ConstSpan grid, WarpLimits limits) {
  double violation = 0, max_excess = 0, max_headroom = 0;
  for (std::size_t k = 0; k < grid.size(); ++k) {
    // Both are non-decreasing if the slopes satisfy the limits.
    const double excess = warp[k] - limits.min_slope * grid[k];
    const double headroom = grid[k] - limits.min_slope * warp[k];
    max_excess = std::max(max_excess, excess);
    max_headroom = std::max(max_headroom, headroom);
    violation = std::max({violation, (max_excess - excess) / 2, (max_headroom - headroom) / 2,
                          std::fabs(warp[k] - grid[k]) - limits.max_shift});
  }
  return violation;
}

void search_within_limits(cpu::CpuContext& context, Curve template_curve, Curve curve,
                          double penalty, WarpLimits limits, double* warp) {
  const ConstSpan grid(curve.times, curve.count);
  const Lattice lattice = make_lattice(grid, limits.min_slope);
  const std::vector<Step> steps = list_steps(lattice.subdivision_count, limits.min_slope);
  StepTable table(lattice, limits);
  fill_step_table(context, integrate_srv_uniformly(context, template_curve, lattice.row_count),
                  integrate_srv_uniformly(context, curve, lattice.get_column_count()), penalty,
                  steps, table);

  std::vector<double> template_times{1}, curve_times{1};
  for (int row = lattice.row_count, column = lattice.get_column_count(); row > 0;) {
    const Step step = steps[table.codes[table.offsets[row] + (column - table.ranges[row].first)]];
    template_times.push_back(double(row -= step.rows) / lattice.row_count);
    curve_times.push_back(double(column -= step.columns) / lattice.get_column_count());
  }
  std::ranges::reverse(template_times);
  std::ranges::reverse(curve_times);
  const core::ArenaScope scope(context);
  LinearInterpolator(context, template_times, grid).interpolate(curve_times.data(), 1, warp);
}

}  // namespace elasticurve::statistics
