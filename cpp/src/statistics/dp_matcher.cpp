#include "statistics/dp_matcher.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "arithmetic/taut_string.hpp"
#include "geometry/prepared_curve.hpp"
#include "solvers/dp/dp_solver.hpp"

namespace elasticurve::statistics {
namespace {

// A pass of the taut string moves the path by at most one cell, so each refinement grid is only
// this much finer than the previous one.
constexpr int kRefinementRatio = 4;
constexpr int kMaxPassCount = 32;
// With any penalty, a prepared curve keeps its constant intervals, and so the grid's indices.
constexpr double kMinPenalty = 1e-9;

// The cells that the warp crosses.
core::Staircase make_staircase(cpu::CpuContext& context, ConstSpan grid, const double* warp) {
  const int last_edge = int(grid.size()) - 2, cell_count = 2 * last_edge + 1;
  auto* moves = core::allocate<std::uint8_t>(context, cell_count);
  for (int k = 0, row = 0; k + 1 < cell_count; ++k) {
    const int column = k - row;
    moves[k] = column == last_edge || (row < last_edge && warp[row + 1] <= grid[column + 1]);
    row += moves[k];
  }
  return {0, 0, moves, cell_count};
}

}  // namespace

Subgrid::Subgrid(ConstSpan grid, int stride) : grid_(grid) {
  const int last_node = int(grid.size()) - 1, edge_count = (last_node + stride - 1) / stride;
  for (int k = 0; k <= edge_count; ++k) {
    nodes_.push_back(int(std::lround(double(k) * last_node / edge_count)));
    times_.push_back(grid[nodes_.back()]);
  }
}

core::SrvView Subgrid::compute_srv(cpu::CpuContext& context, Curve curve, double penalty) const {
  const int count = int(nodes_.size()), dim = curve.dim;
  double* points = core::allocate<double>(context, nodes_.size() * dim);
  for (std::size_t k = 0; k < nodes_.size(); ++k) {
    std::copy_n(curve.points + std::size_t(nodes_[k]) * dim, dim, points + k * dim);
  }
  core::PreparationParameters parameters{};
  parameters.penalty = std::max(penalty, kMinPenalty);
  double* storage =
      core::allocate<double>(context, core::get_prepared_storage_size(count, dim, parameters));
  return core::prepare_curve(Curve{points, count, dim, times_.data()}, parameters, storage).srv;
}

void Subgrid::write_warp(cpu::CpuContext& context, core::Path path, double* warp) const {
  const core::ArenaScope scope(context);
  double* values = core::allocate<double>(context, times_.size());
  convert_path_to_warp(context, path, times_, values);
  LinearInterpolator(context, times_, grid_).interpolate(values, 1, warp);
}

DpMatcher::DpMatcher(Curve template_curve, const Options& options, double max_shift, int stride)
    : template_(template_curve),
      options_(options),
      search_grid_(ConstSpan(template_curve.times, template_curve.count), stride) {
  do {
    stride = (stride + kRefinementRatio - 1) / kRefinementRatio;
    refinement_grids_.emplace_back(ConstSpan(template_curve.times, template_curve.count), stride);
  } while (stride > 1);

  const ConstSpan times = search_grid_.get_times();
  const int edge_count = int(times.size()) - 1;
  const auto find_edge = [&](double time) {
    return int(std::ranges::upper_bound(times, time) - times.begin()) - 1;
  };
  double cell_count = 0;
  for (int row = 0; row < edge_count; ++row) {
    const core::IndexRange range{find_edge(times[row] - max_shift),
                                 find_edge(times[row + 1] + max_shift)};
    band_.push_back(range.intersect({0, edge_count - 1}));
    cell_count += band_.back().size();
  }
  if (cell_count > kMaxCells) {
    throw std::invalid_argument(
        "functions of " + std::to_string(template_curve.count) +
        " samples exceed the limit of 32,768 x 32,768 grid cells; resample them to fewer, or "
        "decrease max_shift=");
  }
}

bool DpMatcher::equals_template(Curve curve) const {
  return std::equal(curve.points, curve.points + std::size_t(curve.count) * curve.dim,
                    template_.points);
}

void DpMatcher::search_warp(cpu::CpuContext& context, Curve curve, double* warp) const {
  std::copy_n(curve.times, curve.count, warp);
  if (equals_template(curve)) return;
  const core::ArenaScope scope(context);
  const core::SrvView u = search_grid_.compute_srv(context, template_, options_.penalty),
                      v = search_grid_.compute_srv(context, curve, options_.penalty);
  core::Path path{core::allocate<core::Point>(context, core::get_path_capacity(u.count, v.count)),
                  0};
  core::solve_dp(context, u, v, {band_.data()}, options_.neighbourhood, path);
  search_grid_.write_warp(context, path, warp);
}

void DpMatcher::refine_warp(cpu::CpuContext& context, Curve curve, double* warp) const {
  if (equals_template(curve)) return;
  for (const Subgrid& subgrid : refinement_grids_) {
    const core::ArenaScope scope(context);
    const ConstSpan times = subgrid.get_times();
    const core::SrvView u = subgrid.compute_srv(context, template_, options_.penalty),
                        v = subgrid.compute_srv(context, curve, options_.penalty);
    double* values = core::allocate<double>(context, times.size());
    LinearInterpolator(context, ConstSpan(curve.times, curve.count), times)
        .interpolate(warp, 1, values);
    const core::Staircase staircase = make_staircase(context, times, values);
    auto* cells = core::allocate<core::TautCell>(context, staircase.cell_count);
    const auto get_weight = [&](int i, int j) { return core::dot(u[i], v[j], u.dim); };
    for (int pass = 0; pass < kMaxPassCount; ++pass) {
      if (core::solve_taut_string(staircase, get_weight, cells).flip_count == 0) break;
      context.check_cancellation(std::int64_t(staircase.cell_count) * (16 + u.dim));
    }
    auto* points = core::allocate<core::Point>(context, core::get_path_capacity(u.count, v.count));
    subgrid.write_warp(context,
                       {points, core::write_taut_path(cells, staircase.cell_count, points)}, warp);
  }
}

}  // namespace elasticurve::statistics
