// What to compare, and how.
#pragma once

#include <cstdint>

namespace elasticurve {

// The polyline through `count` row-major points. The library never writes to it.
template <class Real>
struct BasicCurve {
  const Real* points = nullptr;
  int count = 0;
  int dim = 0;
  const double* times = nullptr;  // Null means even steps.
  // Indices of points. Landmark k of one curve matches landmark k of the other.
  const int* landmarks = nullptr;
  int landmark_count = 0;
};
using Curve = BasicCurve<double>;

enum class Method { exact, dp, none, resnet };

inline constexpr int kMaxNeighbourhood = 10;

// The most grid cells, edges of a times edges of b, that a solver takes on: 32,768 squared.
inline constexpr double kMaxCells = 1 << 30;

// Values of Options::tolerance. A gap of 100% needs no proof.
inline constexpr double kAutoTolerance = -1, kNoProof = 1;

enum class Layer { pointwise, dense, vanishing, derivative };

// The network and optimizer of Method::resnet.
struct Training {
  Layer layer = Layer::pointwise;
  int layers = 5;
  bool sigmoid = false;  // Otherwise tanh. Not for pointwise layers.
  bool adam = true;      // Otherwise gradient descent.
  int steps = 300;
  double rate = 0;          // 0 picks one that suits the network.
  double scale = 0.5;       // The h of z + h activation(A z + b).
  double tolerance = 1e-3;  // Stops once 25 steps change the squared distance by a smaller share.
  bool warm_start = true;   // Pointwise layers start from a coarse DP, not from the identity.
  std::uint64_t seed = 0;
};

struct Options {
  Method method = Method::exact;
  double penalty = 0;  // The weight of the integral of (sqrt(warp') - 1)^2.

  bool closed = false;
  bool ignore_rotation = false;
  bool ignore_scale = false;
  bool ignore_reflection = false;
  bool ignore_direction = false;
  int effort = 1;  // Widens the searches whose optimum is not proven.

  bool prune = true;      // Exact: skip what bounds rule out. The result is the same.
  int neighbourhood = 7;  // DP: the longest step, in edges.
  double band = 1;        // DP: how far the path may leave the diagonal, as a share of each curve.
  Training training;
  // Exact: the largest relative gap between the distance and its proven lower bound.
  double tolerance = kAutoTolerance;
  // DP: subdivides the long edges of an unevenly sampled pair.
  bool subdivide = true;

  // Matches all of a, which is open, to the best arc of b. `closed` then applies to b only.
  bool partial = false;
  double min_coverage = 0;  // Partial: the arc's minimum length, as a fraction of b's.
};

}  // namespace elasticurve
