#include "alignment/landmarks/shared_rotation.hpp"

#include "alignment/landmarks/piecewise_prober.hpp"
#include "alignment/pair_alignment.hpp"

namespace elasticurve::core {
namespace {

using cpu::CpuContext;

// Calls visit(u's edge, v's edge, gain per unit inner product, u's length so far) along the path
// that reaches the length t^exponent of v at the length t of u.
template <class Visit>
void walk_power_warp(const PiecePair& piece, double exponent, Visit visit) {
  const auto get_length = [](SrvView srv, int edge) { return dot(srv[edge], srv[edge], srv.dim); };
  double start_u = 0, start_v = 0, position = 0;
  for (int i = 0, j = 0; i < piece.u.count && j < piece.v.count;) {
    const double length_u = get_length(piece.u, i), length_v = get_length(piece.v, j);
    const auto warp = [&](double t) { return exponent == 1 ? t : std::pow(t, exponent); };
    const double end_u = warp(start_u + length_u), end_v = start_v + length_v;
    const double next = min(end_u, end_v), width = (end_u - warp(start_u)) * length_v;
    if (width > 0) visit(piece.u[i], piece.v[j], (next - position) / std::sqrt(width), start_u);
    position = next;
    if (end_u <= end_v) {
      start_u += length_u, ++i;
    } else {
      start_v += length_v, ++j;
    }
  }
}

// Seed 0 fits the pieces as matched by arc length. The others emphasize one window of the curves
// under another warp. All turn with the curves, so the result does not depend on their poses.
void write_seed_rotation(CpuContext& context, const PiecewisePair& pair, int seed,
                         double* rotation) {
  constexpr double kWindowWidth = 0.25, kOutsideWeight = 0.01, kMaxLogExponent = 0.9;
  // The R2 sequence, which covers the unit square evenly.
  const double window_start = std::fmod(0.7548776662 * seed, 1.) * (1 - kWindowWidth),
               log_exponent = (2 * std::fmod(0.5 + 0.5698402910 * seed, 1.) - 1) * kMaxLogExponent;
  const int dim = pair.rotation_dim;
  ArenaScope scope(context);
  double* covariance = allocate<double>(context, dim * dim);
  std::fill_n(covariance, dim * dim, 0.);
  double total_weight = 0, piece_start = 0;
  for (const PiecePair& piece : pair.pieces) total_weight += piece.weight;
  for (const PiecePair& piece : pair.pieces) {
    const double weight = piece.weight / total_weight;
    walk_power_warp(piece, std::exp(log_exponent),
                    [&](const double* u, const double* v, double share, double position) {
                      const double offset = piece_start + weight * position - window_start;
                      const bool is_inside = seed == 0 || (offset >= 0 && offset < kWindowWidth);
                      add_outer_product(weight * share * (is_inside ? 1 : kOutsideWeight), u, v,
                                        dim, covariance);
                    });
    piece_start += weight;
  }
  solve_procrustes(context, covariance, dim, rotation);
}

// Greedy paths rank the seeds, and the best few descend further.
void search_seeds(CpuContext& context, const PiecewisePair& pair, const SolverParameters& solver,
                  int seed_count, PiecewiseCandidate& best) {
  const int size = pair.rotation_dim * pair.rotation_dim;
  ArenaScope scope(context);
  PiecewiseCandidate candidate = allocate_candidate(context, pair);
  double* rotations = allocate<double>(context, std::size_t(seed_count) * size);
  const auto descend_seed = [&](int seed, int max_round_count) {
    double* rotation = rotations + std::size_t(seed) * size;
    std::copy_n(rotation, size, candidate.rotation);
    fit_paths(context, pair, solver, candidate, true);
    refine_candidate(context, pair, solver, max_round_count, 1e-4, candidate);
    std::copy_n(candidate.rotation, size, rotation);
    if (candidate.cost < best.cost) copy_candidate(context, pair, candidate, best);
    return candidate.cost;
  };
  std::vector<std::pair<double, int>> ranking;
  for (int seed = 0; seed < seed_count && best.cost > kRoundingCost; ++seed) {
    write_seed_rotation(context, pair, seed, rotations + std::size_t(seed) * size);
    ranking.emplace_back(descend_seed(seed, 3), seed);
  }
  // A single seed may be far from its optimum, which the paths near its own do not reach.
  if (seed_count == 1) {
    constexpr int kMaxRoundCount = 4;
    for (int round = 0; round < kMaxRoundCount && best.cost > kRoundingCost; ++round) {
      const double previous_cost = best.cost;
      if (descend_seed(0, 6) > 0.999 * previous_cost) break;
    }
  }
  while (ranking.size() > 1 && best.cost > kRoundingCost) {
    std::ranges::sort(ranking);
    ranking.resize((ranking.size() + 1) / 2);
    for (auto& [cost, seed] : ranking) cost = descend_seed(seed, 6);
  }
}

// Whether the largest piece has most of the gain, so that its own rotation is nearly optimal.
bool has_dominant_piece(const PiecewisePair& pair) {
  constexpr double kMinWeightFraction = 0.75;
  double total_weight = 0;
  for (const PiecePair& piece : pair.pieces) total_weight += piece.weight;
  return pair.pieces[0].weight > kMinWeightFraction * total_weight;
}

// Starts from the estimate that a curve without landmarks gets, which scans the angles coarsely.
void search_dominant_piece(CpuContext& context, const PiecewisePair& pair, const SrvPair& piece,
                           const SolverParameters& solver, PiecewiseCandidate& best) {
  PoseCandidate estimate{{0, 0}, best.rotation, best.pieces[0].path, kInfiniteCost};
  search_rotations(context, piece, {solver, 1}, get_estimate_widths(), estimate);
  copy_candidate(context, estimate, 0, best.pieces[0]);
  fit_paths(context, pair, solver, best, true, 1);
}

// Solves exactly at the input's rotation, so that ignoring rotation never raises the distance, and
// then at the best rotation until that stops improving.
void finish_search(const PiecewisePair& pair, PiecewiseProber& prober) {
  constexpr int kMaxRoundCount = 8;
  const PiecewiseCandidate& best = prober.get_best();
  set_identity(prober.get_rotation(), pair.rotation_dim);
  prober.probe_rotation(convert_cost_to_gain(best.cost));
  for (int round = 0; round < kMaxRoundCount; ++round) {
    const double previous_cost = best.cost;
    std::copy_n(best.rotation, pair.rotation_dim * pair.rotation_dim, prober.get_rotation());
    prober.probe_rotation(0);
    if (best.cost >= previous_cost * (1 - 1e-6)) return;
  }
}

double compute_total_bound(CpuContext& context, const PiecewisePair& pair, const double* rotation) {
  double sum = 0;
  for (std::size_t k = 0; k < pair.pieces.size(); ++k) {
    ArenaScope scope(context);
    sum += pair.pieces[k].weight *
           compute_gain_bound(context, rotate_piece(context, pair, k, rotation));
  }
  return sum;
}

// Probes the centre of an arc of angles, and then the two parts that the probe does not exclude.
bool is_arc_excluded(CpuContext& context, const PiecewisePair& pair, RotationTarget target,
                     double centre, double half_arc) {
  // Smaller steps would take longer than the distance.
  constexpr double kMinExcludedAngle = 0.03;
  double rotation[4];
  set_planar_rotation(rotation, std::cos(centre), std::sin(centre));
  const double excluded = target.get_excluded_angle(compute_total_bound(context, pair, rotation));
  if (excluded >= half_arc) return true;
  const double offset = (half_arc + excluded) / 2, remainder = (half_arc - excluded) / 2;
  return excluded >= kMinExcludedAngle &&
         is_arc_excluded(context, pair, target, centre - offset, remainder) &&
         is_arc_excluded(context, pair, target, centre + offset, remainder);
}

}  // namespace

double optimize_shared_rotation(CpuContext& context, const PiecewisePair& pair,
                                const SearchParameters& search, double incumbent_cost,
                                PiecewiseCandidate& best) {
  constexpr int kSeedCount = 16;
  const SrvPair largest{pair.pieces[0].u, pair.pieces[0].v, pair.rotation_dim, false};
  const double max_gap = get_rotation_gap(largest, search);
  const bool is_planar = pair.rotation_dim == 2;
  const bool needs_search = !is_planar || max_gap > kProvenGap;
  if (!needs_search && search.solver.method == Method::exact && has_dominant_piece(pair)) {
    search_dominant_piece(context, pair, largest, search.solver, best);
  } else {
    search_seeds(context, pair, search.solver, needs_search ? kSeedCount * search.effort : 1, best);
  }
  ArenaScope scope(context);
  PiecewiseProber prober(context, pair, search.solver, incumbent_cost, best);
  if (needs_search) finish_search(pair, prober);
  if (max_gap == kNoProof) return 0;
  return is_planar ? PlanarRotationProof(context, prober, search.effort).run(max_gap)
                   : prove_spatial_rotation(context, prober, max_gap,
                                            get_max_spatial_probe_count(largest, search.effort));
}

bool is_gain_excluded(CpuContext& context, const PiecewisePair& pair, double gain) {
  if (convert_cost_to_gain(pair.size_cost) < gain) return true;
  if (pair.rotation_dim == 0) return compute_total_bound(context, pair, nullptr) < gain;
  if (pair.rotation_dim > 2 || gain <= 0) return false;
  double rotation[4];
  write_seed_rotation(context, pair, 0, rotation);
  return is_arc_excluded(context, pair, make_rotation_target(gain, 2, pair.max_rotated_gain),
                         std::atan2(rotation[2], rotation[0]), kPi);
}

}  // namespace elasticurve::core
