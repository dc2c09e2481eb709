// Two curves whose pieces match one to one under a shared rotation, and the optimum of the paths
// and of the rotation for each other. The gain is the weighted sum of the pieces' gains.
#pragma once

#include <span>
#include <vector>

#include "pose/pose_candidate.hpp"
#include "runtime/cpu_context.hpp"

namespace elasticurve::core {

struct PiecePair {
  SrvView u, v;   // Each has unit norm.
  double weight;  // The product of the two pieces' relative sizes. It is positive.
  int index;      // Among the pieces of the first curve.

  double get_cell_count() const { return double(u.count) * v.count; }
};

struct PiecewisePair {
  std::vector<PiecePair> pieces;  // By descending cell count.
  double size_cost;               // The part of the cost that is due to the pieces' sizes.
  int rotation_dim;               // As in SrvPair.
  double max_rotated_gain;        // A bound on the part of the gain that a rotation changes.
};

// Its arrays are in the arena.
struct PiecewiseCandidate {
  double* rotation;
  std::span<PoseCandidate> pieces;  // Their paths and costs; they have no poses of their own.
  double cost;
};

PiecewiseCandidate allocate_candidate(cpu::CpuContext& context, const PiecewisePair& pair);
void copy_candidate(cpu::CpuContext& context, const PiecewisePair& pair,
                    const PiecewiseCandidate& from, PiecewiseCandidate& to);

// One piece at a fixed rotation. It allocates from `context`.
SrvPair rotate_piece(cpu::CpuContext& context, const PiecewisePair& pair, std::size_t piece,
                     const double* rotation);

// An upper bound on the gain of every path in `band`, at the cost of one SIMD pass.
double compute_gain_bound(cpu::CpuContext& context, const SrvPair& piece, SearchBand band = {});

// Sets the paths from `first_piece` on to the optimum for the candidate's rotation, and updates its
// cost. With `is_greedy`, to a local optimum that takes a fraction of the exact solver's time.
void fit_paths(cpu::CpuContext& context, const PiecewisePair& pair, const SolverParameters& solver,
               PiecewiseCandidate& candidate, bool is_greedy = false, int first_piece = 0);

// Sets the rotation to the optimum for the candidate's paths, and updates its costs.
void fit_rotation(cpu::CpuContext& context, const PiecewisePair& pair,
                  PiecewiseCandidate& candidate);

// Alternates between the rotation and nearby paths. The cost never increases.
void refine_candidate(cpu::CpuContext& context, const PiecewisePair& pair,
                      const SolverParameters& solver, int max_round_count, double tolerance,
                      PiecewiseCandidate& candidate);

}  // namespace elasticurve::core
