// The counterpart of RotationProber for curves with landmarks, which the same proofs drive.
#pragma once

#include <algorithm>

#include "alignment/landmarks/piecewise_pair.hpp"
#include "pose/rotation_probe.hpp"

namespace elasticurve::core {

class PiecewiseProber {
 public:
  // Improves `best` whenever a probe finds a lower cost.
  PiecewiseProber(cpu::CpuContext& context, const PiecewisePair& pair,
                  const SolverParameters& solver, double incumbent_cost, PiecewiseCandidate& best)
      : context_(context),
        pair_(pair),
        solver_(solver),
        incumbent_cost_(incumbent_cost),
        best_(best),
        candidate_(allocate_candidate(context, pair)),
        bands_(pair.pieces.size()),
        gain_bounds_(pair.pieces.size()) {
    refine_best();
  }

  const PiecewiseCandidate& get_best() const { return best_; }
  double* get_rotation() const { return candidate_.rotation; }

  RotationTarget get_target(double gap) const {
    return make_target(get_target_gain(min(best_.cost, incumbent_cost_), gap, solver_.method));
  }

  RotationTarget make_target(double gain) const {
    return make_rotation_target(gain, pair_.rotation_dim, pair_.max_rotated_gain);
  }

  double compute_upper_bound(RotationTarget target, double angle) {
    return probe_rotation(target.get_required_bound(min(angle, kMaxRequestedAngle)));
  }

  // An upper bound on the gain at get_rotation(): the optimum, or else at most `min_gain`. Each
  // piece must gain what the bounds of the others leave to it.
  double probe_rotation(double min_gain) {
    // The solver computes the largest piece's bound itself.
    double upper_bound = compute_gain_bounds(false);
    for (std::size_t k = 0; k < pair_.pieces.size(); ++k) {
      if (upper_bound < min_gain) return upper_bound;
      const double weight = pair_.pieces[k].weight,
                   other_gain = upper_bound - weight * gain_bounds_[k];
      upper_bound = other_gain + weight * solve_piece(k, (min_gain - other_gain) / weight);
      if (candidate_.pieces[k].cost == kInfiniteCost) return upper_bound;
    }
    fit_rotation(context_, pair_, candidate_);
    if (candidate_.cost < best_.cost) {
      copy_candidate(context_, pair_, candidate_, best_);
      refine_best();
    }
    return upper_bound;
  }

  // Restricts later probes to the paths that gain `min_gain` at get_rotation().
  void restrict_paths(double min_gain) {
    if (!uses_bounds() || pair_.pieces.empty()) return;
    // Restricting the much smaller pieces would cost more than it saves.
    const auto count = std::size_t(std::ranges::count_if(pair_.pieces, [&](const PiecePair& piece) {
      return 16 * piece.get_cell_count() > pair_.pieces[0].get_cell_count();
    }));
    const double upper_bound = compute_gain_bounds(count > 1);
    for (std::size_t k = 0; k < count; ++k) {
      IndexRange* rows = allocate<IndexRange>(context_, pair_.pieces[k].u.count);
      ArenaScope scope(context_);
      const SrvPair piece = rotate_piece(context_, pair_, k, candidate_.rotation);
      const double min_piece_gain =
          gain_bounds_[k] - (upper_bound - min_gain) / pair_.pieces[k].weight;
      bands_[k] = find_feasible_band(context_, piece.u, piece.v, min_piece_gain, rows);
    }
  }

 private:
  bool uses_bounds() const { return solver_.method == Method::exact && solver_.prune; }

  void refine_best() { refine_candidate(context_, pair_, solver_, 50, 1e-8, best_); }

  // Sets gain_bounds_, and returns their weighted sum. No gain exceeds 1.
  double compute_gain_bounds(bool includes_largest) {
    double sum = 0;
    for (std::size_t k = 0; k < pair_.pieces.size(); ++k) {
      gain_bounds_[k] = 1;
      if (uses_bounds() && (k > 0 || includes_largest)) {
        ArenaScope scope(context_);
        const SrvPair piece = rotate_piece(context_, pair_, k, candidate_.rotation);
        gain_bounds_[k] = min(compute_gain_bound(context_, piece, bands_[k]), 1.);
      }
      sum += pair_.pieces[k].weight * gain_bounds_[k];
    }
    return sum;
  }

  // Returns a bound on the piece's gain. Its cost is kInfiniteCost if it cannot gain `min_gain`.
  double solve_piece(std::size_t k, double min_gain) {
    ArenaScope scope(context_);
    const SrvPair piece = rotate_piece(context_, pair_, k, candidate_.rotation);
    // A higher threshold prunes more, and the best path is known to reach its own gain.
    const double known_gain =
        convert_cost_to_gain(compute_path_cost(context_, best_.pieces[k].path, piece.u, piece.v));
    const double threshold = max(max(min_gain, known_gain), 0.);
    PoseCandidate& solution = candidate_.pieces[k];
    const SolverResult result =
        fit_path(context_, piece, solver_, {.band = bands_[k], .threshold = threshold}, solution);
    if (result.found)
      return max(convert_cost_to_gain(solution.cost), min(result.upper_bound, threshold));
    if (min_gain < threshold) copy_candidate(context_, best_.pieces[k], 0, solution);
    return result.upper_bound;
  }

  cpu::CpuContext& context_;
  const PiecewisePair& pair_;
  SolverParameters solver_;
  double incumbent_cost_;
  PiecewiseCandidate& best_;
  PiecewiseCandidate candidate_;
  std::vector<SearchBand> bands_;
  std::vector<double> gain_bounds_;
};

}  // namespace elasticurve::core
