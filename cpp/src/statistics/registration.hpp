// Group registration of open curves of any dimension that are sampled on one grid. All channels of
// a curve share one warp. No result depends on `workers`.
#pragma once

#include "elasticurve/elasticurve.hpp"
#include "statistics/path_solver.hpp"
#include "statistics/row_matrix.hpp"
#include "statistics/warps.hpp"

namespace elasticurve::statistics {

// A row-major array of shape (count, grid size, dim).
struct GridSamples {
  const double* values;
  std::size_t count;
  int dim;
};

struct RegistrationParameters {
  ConstSpan grid;  // Strictly increasing, from 0 to 1.
  WarpLimits limits;
  double smoothing;  // Multiplies the smoothing width that is estimated from the template.
  PathSolver solve_paths = {};
};

// One smooth, strictly increasing warp per sample, from the template's time to the sample's.
// `template_values` has shape (grid size, dim).
RowMatrix compute_warps(GridSamples samples, const double* template_values,
                        const RegistrationParameters& parameters, const Options& options,
                        int workers, const Monitor& monitor);

// Moves the DP warps of compute_warps off their lattice, to a nearby optimum, and smooths them
// again. The samples have a total variation of about 1.
void refine_warps(RowMatrix& warps, GridSamples samples, const double* template_values,
                  const RegistrationParameters& parameters, const Options& options, int workers,
                  const Monitor& monitor);

struct RegistrationStep {
  RowMatrix warps;  // From compute_warps; not centered.
  // The mean, over the samples under the centered warps, of the squared SRV distance from
  // `next_template` plus the penalty. For a median, the mean of its square root.
  double cost;
  RowMatrix next_template;  // Has their mean or median SRV, and starts at the origin.
};

RegistrationStep step_registration(GridSamples samples, const double* template_values, bool median,
                                   const RegistrationParameters& parameters, const Options& options,
                                   int workers, const Monitor& monitor);

// Composes the warps with the inverse of their mean until that mean is the identity. Returns the
// inverses, one per row. The template sets the smoothing of warps that this moves past a limit.
RowMatrix center_warps(RowMatrix& warps, Curve template_curve,
                       const RegistrationParameters& parameters, int workers,
                       const Monitor& monitor);

// Composes each warp with every row of `centering` in order, as center_warps did.
void apply_centering(RowMatrix& warps, const RowMatrix& centering, Curve template_curve,
                     const RegistrationParameters& parameters, int workers, const Monitor& monitor);

}  // namespace elasticurve::statistics
