// Trains a network's warp on one pair of open curves.
#pragma once

#include "solvers/resnet/dense.hpp"
#include "solvers/resnet/displacement.hpp"
#include "solvers/resnet/spline.hpp"
#include "solvers/resnet/warm_start.hpp"
#include "solvers/resnet/warp_loss.hpp"

namespace elasticurve::core {

// The cost before each step and after the last, for unit-norm SRVs.
struct CostHistory {
  double* costs;
  int count;
  bool converged;
};

template <class Context>
EC_DEVICE void copy_history(Context& context, const CostHistory& from, CostHistory& to) {
  context.for_each(from.count, [&](int step) { to.costs[step] = from.costs[step]; });
  to = {to.costs, from.count, from.converged};
}

constexpr bool has_warm_start(const Training& training) {
  return training.layer == Layer::pointwise && training.warm_start;
}

// The target count of uniform knots, given the longer curve's edge count. Spline layers smooth each
// corner of a path over two knots, so they need more. Dense layers cost its square.
constexpr int get_knot_density(int edge_count, const Training& training) {
  constexpr int kKnotsPerEdge = 2, kMinKnotCount = 512;
  return training.layer == Layer::pointwise
             ? std::max(kKnotsPerEdge * edge_count, int{kMinKnotCount})
             : edge_count;
}

// a has n edges, and b has m.
constexpr int get_knot_capacity(int n, int m, const Training& training) {
  return has_warm_start(training) ? get_warm_start_knot_capacity(n, m)
                                  : n + get_knot_density(std::max(n, m), training) + 2;
}

template <class Context>
EC_DEVICE Knots make_knots(Context& context, SrvView u, SrvView v, const double* times_a,
                           const double* times_b, const Training& training) {
  if (has_warm_start(training)) return make_warm_start_knots(context, u, v);
  return make_uniform_knots(context, times_a, times_b, u.count,
                            get_knot_density(max(u.count, v.count), training));
}

// Calls body(static_cast<Network*>(nullptr)) for the network that `training` selects. Dense layers
// have double-precision warps, whatever Real is.
template <class Real, class Body>
EC_FORCE_INLINE auto dispatch_network(const Training& training, Body body) {
  if (training.layer != Layer::pointwise) return body(static_cast<DenseNetwork*>(nullptr));
  if (training.warm_start) return body(static_cast<DisplacementNetwork<Real>*>(nullptr));
  return body(static_cast<SplineNetwork<Real>*>(nullptr));
}

// The constructor makes every allocation that lasts for a whole step, and reads memory only inside
// the context's loops. So a context with empty loops can measure it.
template <class Network>
class Trainer {
 public:
  using Real = typename Network::Real;
  using Srv = typename WarpLoss<Real>::Srv;

  template <class Context>
  EC_FORCE_INLINE Trainer(Context& context, Knots knots, Srv u, Srv v, int edge_count_b, int dim,
                          const Training& training)
      : network(context, knots, training),
        training_(training),
        knots_(knots),
        loss_(context, knots, u, v, edge_count_b, dim),
        gradient_(allocate<Real>(context, knots.interval_count + 1)) {}

  // Writes the lowest-cost warp to `best_warp`. The rate decreases linearly to 0 over the steps.
  // The pointer is a reference so that a kernel need not hold it in registers.
  template <class Context>
  EC_FORCE_INLINE void train_network(Context& context, double* const& best_warp,
                                     CostHistory& history) {
    // Adam's loss is not monotone, so convergence is tested over this many steps.
    constexpr int kConvergenceWindow = 25;
    const int count = knots_.interval_count + 1;
    const float rate = float(training_.rate > 0 ? training_.rate
                             : training_.adam   ? network.get_adam_rate()
                                                : network.get_descent_rate());
    context.for_each(count, [&](int k) { best_warp[k] = knots_.initial_warp[k]; });
    double min_cost = HUGE_VAL;
    float mean_weight = 0, square_weight = 0;
    history = {history.costs, 0, false};
    for (int step = 0;; ++step) {
      const Real* warp = network.forward(context);
      const double cost = loss_.compute_cost(context, warp, gradient_);
      context.run_single([&] { history.costs[step] = cost; });
      history.count = step + 1;
      if (cost < min_cost) {
        min_cost = cost;
        context.for_each(count, [&](int k) { best_warp[k] = warp[k]; });
      }
      if (step >= kConvergenceWindow) {
        const double max_change = training_.tolerance * max(cost, 1e-6);
        history.converged = cost - min_cost < max_change &&
                            std::fabs(history.costs[step - kConvergenceWindow] - cost) < max_change;
      }
      if (history.converged || step == training_.steps) return;

      mean_weight += float(1 - kMeanDecay) * (1 - mean_weight);
      square_weight += float(1 - kSquareDecay) * (1 - square_weight);
      const float root = sqrtf(square_weight), correction = training_.adam ? root / mean_weight : 1,
                  decay = float(training_.steps - step) / float(training_.steps);
      network.backward(context, gradient_,
                       {training_.adam, rate * decay * correction, float(kAdamEpsilon) * root});
    }
  }

  Network network;

 private:
  const Training& training_;
  Knots knots_;
  WarpLoss<Real> loss_;
  Real* gradient_;
};

template <class Network, class Context>
EC_NOINLINE void train_network(Context& context, Knots knots, SrvView u, SrvView v,
                               const Training& training, double* best_warp, CostHistory& history) {
  ArenaScope scope(context);
  Trainer<Network>(context, knots, u, v, v.count, u.dim, training)
      .train_network(context, best_warp, history);
}

}  // namespace elasticurve::core
