#include "alignment/landmarks/piecewise_pair.hpp"

#include "pose/staircase_refinement.hpp"

namespace elasticurve::core {
namespace {

using cpu::CpuContext;

// Calls update(piece at the candidate's rotation, its candidate), and sums the costs.
template <class Update>
void update_pieces(CpuContext& context, const PiecewisePair& pair, PiecewiseCandidate& candidate,
                   Update update) {
  candidate.cost = pair.size_cost;
  for (std::size_t k = 0; k < pair.pieces.size(); ++k) {
    ArenaScope scope(context);
    update(rotate_piece(context, pair, k, candidate.rotation), candidate.pieces[k]);
    candidate.cost += pair.pieces[k].weight * candidate.pieces[k].cost;
  }
}

}  // namespace

PiecewiseCandidate allocate_candidate(CpuContext& context, const PiecewisePair& pair) {
  const PiecewiseCandidate candidate{
      allocate<double>(context, pair.rotation_dim * pair.rotation_dim),
      {allocate<PoseCandidate>(context, pair.pieces.size()), pair.pieces.size()},
      kInfiniteCost};
  set_identity(candidate.rotation, pair.rotation_dim);
  for (std::size_t k = 0; k < pair.pieces.size(); ++k) {
    const int capacity = get_path_capacity(pair.pieces[k].u.count, pair.pieces[k].v.count);
    candidate.pieces[k] = allocate_candidate(context, 0, capacity);
  }
  return candidate;
}

void copy_candidate(CpuContext& context, const PiecewisePair& pair, const PiecewiseCandidate& from,
                    PiecewiseCandidate& to) {
  std::copy_n(from.rotation, pair.rotation_dim * pair.rotation_dim, to.rotation);
  for (std::size_t k = 0; k < pair.pieces.size(); ++k)
    copy_candidate(context, from.pieces[k], 0, to.pieces[k]);
  to.cost = from.cost;
}

SrvPair rotate_piece(CpuContext& context, const PiecewisePair& pair, std::size_t piece,
                     const double* rotation) {
  const PiecePair& source = pair.pieces[piece];
  return {source.u, apply_pose(context, source.v, 0, rotation, pair.rotation_dim), 0, false};
}

double compute_gain_bound(CpuContext& context, const SrvPair& piece, SearchBand band) {
  ArenaScope scope(context);
  const DiagonalRanges diagonals =
      make_diagonal_ranges(context, band, piece.u.count, piece.v.count);
  return BoundTable(context, piece.u, piece.v, diagonals).get_upper_bound();
}

void fit_paths(CpuContext& context, const PiecewisePair& pair, const SolverParameters& solver,
               PiecewiseCandidate& candidate, bool is_greedy, int first_piece) {
  update_pieces(context, pair, candidate, [&](const SrvPair& piece, PoseCandidate& result) {
    if (&result < candidate.pieces.data() + first_piece) return;
    if (is_greedy && solver.method == Method::exact) {
      fit_greedy_path(context, piece, {}, {.max_pass_count = 1, .tolerance = 0}, result);
    } else {
      fit_path(context, piece, solver, {}, result);
    }
  });
}

void fit_rotation(CpuContext& context, const PiecewisePair& pair, PiecewiseCandidate& candidate) {
  if (const int dim = pair.rotation_dim) {
    ArenaScope scope(context);
    double* covariance = allocate<double>(context, dim * dim);
    std::fill_n(covariance, dim * dim, 0.);
    for (std::size_t k = 0; k < pair.pieces.size(); ++k) {
      const PiecePair& piece = pair.pieces[k];
      const Path path = candidate.pieces[k].path;
      for (int index = 0; index + 1 < path.size; ++index) {
        const PathSegment segment = get_segment(path, index, piece.u, piece.v);
        add_outer_product(piece.weight * std::sqrt(segment.dx * segment.dy), segment.u, segment.v,
                          dim, covariance);
      }
    }
    solve_procrustes(context, covariance, dim, candidate.rotation);
  }
  update_pieces(context, pair, candidate, [&](const SrvPair& piece, PoseCandidate& result) {
    result.cost = compute_path_cost(context, result.path, piece.u, piece.v);
  });
}

void refine_candidate(CpuContext& context, const PiecewisePair& pair,
                      const SolverParameters& solver, int max_round_count, double tolerance,
                      PiecewiseCandidate& candidate) {
  for (int round = 0; round < max_round_count && candidate.cost > kRoundingCost; ++round) {
    const double previous_cost = candidate.cost;
    fit_rotation(context, pair, candidate);
    update_pieces(context, pair, candidate, [&](const SrvPair& piece, PoseCandidate& result) {
      if (solver.method == Method::exact)
        return refine_in_staircase(context, piece, {.max_pass_count = 1, .tolerance = 0}, result);
      PoseCandidate next = allocate_candidate(context, piece);
      const SearchBand band =
          make_band_around_path(context, result.path, piece.u.count, piece.v.count, 1);
      fit_path(context, piece, solver, {.band = band}, next);
      if (next.cost < result.cost) copy_candidate(context, next, 0, result);
    });
    if (candidate.cost >= previous_cost * (1 - tolerance)) return;
  }
}

}  // namespace elasticurve::core
