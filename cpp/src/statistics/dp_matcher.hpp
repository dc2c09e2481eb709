// Matches curves with one template by a DP on a coarser grid, and then by local optimization.
#pragma once

#include "geometry/search_band.hpp"
#include "statistics/warps.hpp"

namespace elasticurve::statistics {

// About every `stride`-th node of a grid, with both ends.
class Subgrid {
 public:
  Subgrid(ConstSpan grid, int stride);

  ConstSpan get_times() const { return times_; }
  // The SRV of the polyline through the curve's points at these nodes, in the context's arena.
  core::SrvView compute_srv(cpu::CpuContext& context, Curve curve, double penalty) const;
  // Converts a path between two such SRVs to a warp on the full grid.
  void write_warp(cpu::CpuContext& context, core::Path path, double* warp) const;

 private:
  ConstSpan grid_;
  std::vector<int> nodes_;
  std::vector<double> times_;
};

// All the curves have the template's times, from 0 to 1, at which the warps are given.
class DpMatcher {
 public:
  // The DP uses about every `stride`-th node. `template_curve` must outlive this.
  DpMatcher(Curve template_curve, const Options& options, double max_shift, int stride);

  void search_warp(cpu::CpuContext& context, Curve curve, double* warp) const;

  // Replaces `warp` by a nearby optimum among all continuous matchings, in about linear time.
  void refine_warp(cpu::CpuContext& context, Curve curve, double* warp) const;

 private:
  bool equals_template(Curve curve) const;

  Curve template_;
  Options options_;
  Subgrid search_grid_;
  std::vector<Subgrid> refinement_grids_;  // From coarse to full.
  std::vector<core::IndexRange> band_;
};

}  // namespace elasticurve::statistics
