#include "statistics/registration.hpp"

#include <algorithm>
#include <optional>

#include "geometry/edge_srv.hpp"
#include "runtime/parallel_for.hpp"
#include "statistics/dp_matcher.hpp"
#include "statistics/limited_search.hpp"
#include "statistics/template_aligner.hpp"

namespace elasticurve::statistics {
namespace {

struct SmoothingWidthRule {
  // The width, in radians of a sine with the template's typical frequency. It reduces the
  // roughness of the warps of the Berkeley growth velocities fivefold.
  double radians = 0.2;
  // In grid steps: enough to remove the corners of DP paths.
  double min_width = 1.2;
  // As a fraction of the grid size, so that a nearly linear template still gets nonlinear warps.
  double max_fraction = 0.02;
};

// Each pass reduces the error that the slope limits reintroduce severalfold.
constexpr int kMaxCenteringPassCount = 30;
constexpr double kCenteringTolerance = 1e-9;

// At the minimum width the DP uses the full grid, or the growth velocities' variance rises by 7%.
// The DP's step, in smoothing widths: at least 19 steps per typical period of the template. After
// refinement, the warps of simulated gait cycles are as accurate as from the full grid.
constexpr double kDpStrideWidths = 1.65;
constexpr int kWeiszfeldStepCount = 10;
// In Weiszfeld's weights, distances are at least this fraction of their mean.
constexpr double kMinRelativeDistance = 1e-9;

// Below about a millisecond of linear-time work, starting threads costs more than it saves.
int limit_workers(int workers, std::size_t value_count) {
  return value_count < 100'000 ? 1 : workers;
}

// In grid steps.
double estimate_smoothing_width(Curve template_curve) {
  constexpr SmoothingWidthRule rule;
  const core::Polyline<double> line(template_curve, false);
  const double inverse_unit = 1 / line.get_max_displacement();
  double first_differences = 0, second_differences = 0;
  for (int edge = 0; edge < line.get_edge_count(); ++edge) {
    for (int k = 0; k < line.get_dim(); ++k) {
      const double slope = line.get_displacement(edge, k) * inverse_unit;
      first_differences += core::square(slope);
      if (edge == 0) continue;
      second_differences += core::square(slope - line.get_displacement(edge - 1, k) * inverse_unit);
    }
  }
  double width = rule.max_fraction * template_curve.count;
  if (second_differences > 0) {
    width = std::min(width, rule.radians * std::sqrt(first_differences / second_differences));
  }
  return std::max(width, rule.min_width);
}

// Sums in row order.
std::vector<double> compute_column_means(const RowMatrix& rows) {
  std::vector<double> means(rows.get_column_count());
  for (std::size_t row = 0; row < rows.get_row_count(); ++row) {
    for (std::size_t k = 0; k < means.size(); ++k) means[k] += rows[row][k];
  }
  for (double& mean : means) mean /= double(rows.get_row_count());
  return means;
}

std::vector<double> invert_warp(ConstSpan warp, ConstSpan grid) {
  cpu::CpuContext context({});
  std::vector<double> inverse(grid.size());
  LinearInterpolator(context, warp, grid).interpolate(grid.data(), 1, inverse.data());
  return inverse;
}

// The polyline from the origin whose SRV is `srv`.
RowMatrix integrate_srv(std::vector<double> srv, int dim) {
  RowMatrix points(srv.size() / dim + 1, dim);
  core::convert_srv_to_edges(srv.data(), srv.size() / dim, dim);
  // A cumulative sum over the rows, which are contiguous.
  for (std::size_t k = 0; k < srv.size(); ++k) points[1][k] = points[0][k] + srv[k];
  return points;
}

// The same grid as `template_curve`, with the values of one sample.
Curve get_sample(GridSamples samples, std::size_t index, Curve template_curve) {
  template_curve.points = samples.values + index * template_curve.count * samples.dim;
  return template_curve;
}

// Sets `center` to the mean or the geometric median of the rows. Returns the mean of each row's
// squared distance from it plus its entry of `offsets`, or for a median the mean of the root.
double fit_center(const RowMatrix& rows, ConstSpan offsets, bool median,
                  std::vector<double>& center) {
  const std::size_t count = rows.get_row_count();
  std::vector<double> costs(count);
  center = compute_column_means(rows);
  for (int step = 0;; ++step) {
    double mean_cost = 0, total_weight = 0;
    for (std::size_t row = 0; row < count; ++row) {
      double cost = offsets[row];
      for (std::size_t k = 0; k < center.size(); ++k)
        cost += core::square(rows[row][k] - center[k]);
      mean_cost += (costs[row] = median ? std::sqrt(cost) : cost) / double(count);
    }
    if (!median || step == kWeiszfeldStepCount || mean_cost == 0) return mean_cost;
    std::ranges::fill(center, 0);
    for (std::size_t row = 0; row < count; ++row) {
      const double weight = 1 / std::max(costs[row] / mean_cost, kMinRelativeDistance);
      for (std::size_t k = 0; k < center.size(); ++k) center[k] += weight * rows[row][k];
      total_weight += weight;
    }
    for (double& value : center) value /= total_weight;
  }
}

// Turns a solver's warp into a smooth one that satisfies the limits.
class WarpFinisher {
 public:
  WarpFinisher(Curve template_curve, const RegistrationParameters& parameters)
      : parameters_(parameters),
        width_(estimate_smoothing_width(template_curve)),
        smoother_(parameters.grid, parameters.smoothing * width_) {}

  // In grid steps.
  int get_dp_stride() const { return int(kDpStrideWidths * width_); }

  // At the resolution of the grid and of the template's features.
  bool is_within_limits(ConstSpan warp) const {
    const double violation = measure_limit_violation(warp, parameters_.grid, parameters_.limits);
    return violation * double(warp.size()) <= width_ + 1;
  }

  void finish_warp(std::span<double> warp) const {
    sampled::enforce_limits(warp, parameters_.grid, parameters_.limits);
    smoother_.smooth(warp.data());
    sampled::enforce_limits(warp, parameters_.grid, parameters_.limits);
  }

 private:
  const RegistrationParameters& parameters_;
  double width_;
  WarpSmoother smoother_;
};

// Later passes of a centering move the warps too little to need smoothing.
void compose_warps(RowMatrix& warps, ConstSpan inner_warp, const RegistrationParameters& parameters,
                   const WarpFinisher& finisher, bool is_first_pass, int workers,
                   const Monitor& monitor) {
  const ConstSpan grid = parameters.grid;
  cpu::CpuContext caller_context({});
  const LinearInterpolator interpolator(caller_context, grid, inner_warp);
  const auto compose_warp = [&](cpu::CpuContext& context, std::int64_t index) {
    const std::span composed(core::allocate<double>(context, grid.size()), grid.size());
    interpolator.interpolate(warps[index], 1, composed.data());
    const bool has_corners = measure_limit_violation(composed, grid, parameters.limits) >
                             kCenteringTolerance;  // Once the limits are enforced.
    if (is_first_pass && has_corners) finisher.finish_warp(composed);
    sampled::enforce_limits(composed, grid, parameters.limits);
    std::ranges::copy(composed, warps[index]);
    context.check_cancellation(8 * std::ssize(grid));
  };
  const std::size_t count = warps.get_row_count();
  cpu::parallel_for(count, limit_workers(workers, count * grid.size()), monitor, compose_warp);
}

}  // namespace

RowMatrix compute_warps(GridSamples samples, const double* template_values,
                        const RegistrationParameters& parameters, const Options& options,
                        int workers, const Monitor& monitor) {
  const ConstSpan grid = parameters.grid;
  const WarpLimits limits = parameters.limits;
  const Curve template_curve{template_values, int(grid.size()), samples.dim, grid.data()};
  const TemplateAligner aligner(template_curve, options);
  const WarpFinisher finisher(template_curve, parameters);
  std::optional<DpMatcher> matcher;
  std::vector<OwnedPath> paths;
  if (parameters.solve_paths) {
    std::vector<Curve> curves;
    for (std::size_t index = 0; index < samples.count; ++index)
      curves.push_back(get_sample(samples, index, template_curve));
    paths = parameters.solve_paths(template_curve, curves);
  } else if (options.method == Method::dp) {
    matcher.emplace(template_curve, options, limits.max_shift, finisher.get_dp_stride());
  }
  RowMatrix warps(samples.count, int(grid.size()));
  const auto compute_warp = [&](cpu::CpuContext& context, std::int64_t index) {
    const Curve curve = get_sample(samples, index, template_curve);
    const std::span warp(warps[index], grid.size());
    if (parameters.solve_paths) {
      OwnedPath& path = paths.at(index);
      convert_path_to_warp(context, {path.data(), int(path.size())}, grid, warp.data());
    } else if (matcher) {
      matcher->search_warp(context, curve, warp.data());
    } else {
      convert_path_to_warp(context, aligner.align(context, curve).path, grid, warp.data());
    }
    // An unconstrained optimum that satisfies the limits is the constrained optimum too.
    if (!finisher.is_within_limits(warp)) {
      search_within_limits(context, template_curve, curve, options.penalty, limits, warp.data());
    }
    finisher.finish_warp(warp);
  };
  cpu::parallel_for(samples.count, workers, monitor, compute_warp);
  return warps;
}

void refine_warps(RowMatrix& warps, GridSamples samples, const double* template_values,
                  const RegistrationParameters& parameters, const Options& options, int workers,
                  const Monitor& monitor) {
  if (options.method != Method::dp) return;
  const ConstSpan grid = parameters.grid;
  const Curve template_curve{template_values, int(grid.size()), samples.dim, grid.data()};
  const WarpFinisher finisher(template_curve, parameters);
  const DpMatcher matcher(template_curve, options, parameters.limits.max_shift,
                          finisher.get_dp_stride());
  const auto refine_row = [&](cpu::CpuContext& context, std::int64_t index) {
    std::vector<double> warp(warps[index], warps[index] + grid.size());
    matcher.refine_warp(context, get_sample(samples, index, template_curve), warp.data());
    if (!finisher.is_within_limits(warp)) return;
    finisher.finish_warp(warp);
    std::ranges::copy(warp, warps[index]);
  };
  cpu::parallel_for(samples.count, limit_workers(workers, 16 * samples.count * grid.size()),
                    monitor, refine_row);
}

RegistrationStep step_registration(GridSamples samples, const double* template_values, bool median,
                                   const RegistrationParameters& parameters, const Options& options,
                                   int workers, const Monitor& monitor) {
  const ConstSpan grid = parameters.grid;
  const int dim = samples.dim, edge_count = int(grid.size()) - 1;
  const std::size_t sample_size = grid.size() * dim;
  RowMatrix warps = compute_warps(samples, template_values, parameters, options, workers, monitor);

  cpu::CpuContext caller_context({});
  const LinearInterpolator centering(caller_context, grid,
                                     invert_warp(compute_column_means(warps), grid));
  std::vector<double> identity_srv(edge_count);
  for (int edge = 0; edge < edge_count; ++edge) {
    identity_srv[edge] = std::sqrt(grid[edge + 1] - grid[edge]);
  }

  RowMatrix srvs(samples.count, edge_count * dim);
  std::vector<double> warp_costs(samples.count);
  const auto apply_warp = [&](cpu::CpuContext& context, std::int64_t index) {
    double* warp = core::allocate<double>(context, grid.size());
    double* aligned = core::allocate<double>(context, sample_size);
    centering.interpolate(warps[index], 1, warp);
    LinearInterpolator(context, grid, {warp, grid.size()})
        .interpolate(samples.values + index * sample_size, dim, aligned);
    double* srv = srvs[index];
    for (int k = 0; k < edge_count * dim; ++k) srv[k] = aligned[dim + k] - aligned[k];
    core::convert_edges_to_srv(srv, edge_count, dim);
    double* residuals = core::allocate<double>(context, edge_count);
    for (int edge = 0; edge < edge_count; ++edge) {
      residuals[edge] = std::sqrt(core::max(warp[edge + 1] - warp[edge], 0.)) - identity_srv[edge];
    }
    warp_costs[index] = options.penalty * core::dot(residuals, residuals, edge_count);
    context.check_cancellation(8 * std::int64_t(sample_size));
  };
  const Monitor finished_monitor = [&](std::int64_t) {
    if (monitor) monitor(std::int64_t(samples.count));
  };
  cpu::parallel_for(samples.count, limit_workers(workers, samples.count * sample_size),
                    finished_monitor, apply_warp);

  std::vector<double> center;
  const double cost = fit_center(srvs, warp_costs, median, center);
  return {std::move(warps), cost, integrate_srv(std::move(center), dim)};
}

RowMatrix center_warps(RowMatrix& warps, Curve template_curve,
                       const RegistrationParameters& parameters, int workers,
                       const Monitor& monitor) {
  const ConstSpan grid = parameters.grid;
  const auto is_close = [](double a, double b) { return std::fabs(a - b) < kCenteringTolerance; };
  const WarpFinisher finisher(template_curve, parameters);
  RowMatrix centering(0, int(grid.size()));
  std::vector<double> mean_warp = compute_column_means(warps);
  for (int pass = 0; pass < kMaxCenteringPassCount; ++pass) {
    centering.resize(pass + 1);
    std::ranges::copy(invert_warp(mean_warp, grid), centering[pass]);
    compose_warps(warps, {centering[pass], grid.size()}, parameters, finisher, pass == 0, workers,
                  monitor);
    mean_warp = compute_column_means(warps);
    if (std::ranges::equal(mean_warp, grid, is_close)) break;
  }
  return centering;
}

void apply_centering(RowMatrix& warps, const RowMatrix& centering, Curve template_curve,
                     const RegistrationParameters& parameters, int workers,
                     const Monitor& monitor) {
  const WarpFinisher finisher(template_curve, parameters);
  for (std::size_t pass = 0; pass < centering.get_row_count(); ++pass) {
    compose_warps(warps, {centering[pass], parameters.grid.size()}, parameters, finisher, pass == 0,
                  workers, monitor);
  }
}

}  // namespace elasticurve::statistics
