// The best start and path of two closed curves, and their rotation if they are planar.
#pragma once

#include "pose/closed/certificate.hpp"

namespace elasticurve::core {

inline constexpr double kDefaultClosedGap = 0.01;

template <class Context>
EC_DEVICE void convert_cycle_to_candidate(Context& context, const SrvPair& pair,
                                          CycleSearch<Context>& search, PoseCandidate& candidate) {
  Cycle& cycle = search.get_pool().cycles[0];
  const CycleWorkspace workspace = search.get_pool().get_workspace();
  candidate.start = {cycle.row, cycle.column};
  candidate.path.size = context.run_single([&] {
    solve_cycle(search.get_level(0), workspace, cycle);
    return write_taut_path(workspace.cells, pair.u.count + pair.v.count - 1, candidate.path.points);
  });
  fit_rotation(context, pair, candidate);
}

// Returns a bound: no start, rotation and path has a cost below all of it, `best` and the
// incumbent. pair.rotation_dim is 0 or 2.
template <class Context>
EC_NOINLINE double align_closed_curves(Context& context, const SrvPair& pair,
                                       const SolverParameters& solver,
                                       const CertificateParameters& parameters,
                                       PoseCandidate& best) {
  ArenaScope scope(context);
  const PeriodicSrv u = make_periodic_srv(context, pair.u), v = make_periodic_srv(context, pair.v);
  CycleSearch search(context, {u, v, pair.rotation_dim > 0 && parameters.max_rotated_gain > 0},
                     parameters.effort);
  search.find_seeds();
  search.refine_seeds();
  const bool needs_proof = parameters.gap < kNoProof;
  if (!needs_proof && search.get_level(0).rotates && !search.is_near_match())
    search.perturb_angle();

  const double cost_bound =
      needs_proof ? Certificate(context, search, parameters).prove_cost_bound() : 0;
  convert_cycle_to_candidate(context, pair, search, best);
  // The certificate solves exactly at the best angle. Near 0, the gain does not resolve the cost.
  constexpr double kMinResolvedCost = 1e-9;
  if (best.cost < kMinResolvedCost || (!needs_proof && !search.is_near_match())) {
    alternate_path_and_rotation(context, pair,
                                {.solver = solver,
                                 .max_rounds = best.cost < kMinResolvedCost ? 8 : 1,
                                 .band_radius = search.get_band_width(search.get_level(0)) / 4,
                                 .tolerance = 1e-3},
                                best);
  }
  return cost_bound;
}

#if !defined(__CUDACC__)
// Instantiated once, in closed_alignment.cpp, to shorten the build.
extern template double align_closed_curves(cpu::CpuContext&, const SrvPair&,
                                           const SolverParameters&, const CertificateParameters&,
                                           PoseCandidate&);
#endif

}  // namespace elasticurve::core
