// The pointwise network of a warm start: the thesis's layers z + h activation(A z + b), with A = 0
// and a separate h for each node. That h is less than half the distance to either neighbour, so for
// any b the nodes stay in order. Each parameter acts locally, which lets training move a corner of
// the initial warp without shifting the others off the vertices that they match.
//
// The nodes of the last layer are the knots. Each earlier layer has every second node of the next,
// and is linear in between, so it corrects a longer stretch of the warp in one step.
#pragma once

#include "elasticurve/options.hpp"
#include "solvers/resnet/knots.hpp"
#include "solvers/resnet/parameters.hpp"

namespace elasticurve::core {

template <class RealType>
class DisplacementNetwork {
 public:
  using Real = RealType;

  template <class Context>
  EC_FORCE_INLINE DisplacementNetwork(Context& context, Knots knots, const Training& training)
      : interval_count_(knots.interval_count),
        layer_count_(training.layers),
        layers_(allocate<LayerShape>(context, layer_count_)) {
    int node_count = 0;
    for (int index = 0; index < layer_count_; ++index) {
      const int level = min(layer_count_ - 1 - index, int{kMaxLevel});
      const LayerShape layer{level, ((interval_count_ - 1) >> level) + 2, node_count};
      context.run_single([&] { layers_[index] = layer; });
      node_count += round_up_to_lanes(layer.node_count);
    }
    biases_ = allocate_parameters(context, node_count);
    inputs_ = allocate<Real>(context, node_count);
    fractions_ = allocate<Real>(context, interval_count_ + 1);
    output_ = allocate<Real>(context, interval_count_ + 1);
    left_gradients_ = allocate<Real>(context, interval_count_ + 1);
    right_gradients_ = allocate<Real>(context, interval_count_ + 1);
    context.for_each(interval_count_ + 1, [&](int k) {
      const auto get_time = [&](int knot) {
        return knots.initial_warp[min(knot, interval_count_)];
      };
      if (k < layers_[0].node_count) inputs_[k] = Real(get_time(k << layers_[0].level));
      const int stride = k & -k;
      fractions_[k] = k == 0 ? 0
                             : Real((get_time(k) - get_time(k - stride)) /
                                    (get_time(k + stride) - get_time(k - stride)));
    });
  }

  EC_FORCE_INLINE Weights get_weights(int layer) const {
    return slice_parameters(biases_, layers_[layer].first_node, layers_[layer].node_count);
  }
  EC_DEVICE double get_adam_rate() const { return 0.1; }
  EC_DEVICE double get_descent_rate() const { return interval_count_ / 4.; }

  template <class Context>
  EC_FORCE_INLINE const Real* forward(Context& context) {
    for (int index = 0; index < layer_count_; ++index) {
      const LayerShape layer = layers_[index];
      Real* input = inputs_ + layer.first_node;
      const float* biases = biases_.values + layer.first_node;
      if (index > 0) {
        const bool is_refined = layer.level < layers_[index - 1].level;
        context.for_each(layer.node_count, [&](int node) {
          const int parent = node >> is_refined;
          input[node] = output_[parent];
          if (node & is_refined)
            input[node] += get_fraction(layer, node) * (output_[parent + 1] - output_[parent]);
        });
      }
      context.for_each(layer.node_count, [&](int node) {
        const auto [left, right] = get_increments(layer, node);
        const Real bias = biases[node];
        output_[node] = input[node] + left * right * bias /
                                          (2 * (left + right + kMinWidth) * (1 + std::fabs(bias)));
      });
    }
    return output_;
  }

  // Takes an optimizer step. Overwrites `gradient`, that of the loss with respect to the warp.
  template <class Context>
  EC_FORCE_INLINE void backward(Context& context, Real* gradient, OptimizerStep update) {
    for (int index = layer_count_ - 1;; --index) {
      const LayerShape layer = layers_[index];
      const Weights biases = get_weights(index);
      // A wider interval moves knots farther, so its rate is reduced.
      OptimizerStep layer_update = update;
      layer_update.rate /= sqrtf(float(1 << layer.level));
      update_parameters(context, biases, layer_update, [&](int node) {
        const auto [left, right] = get_increments(layer, node);
        const Real bias = biases.values[node], damping = 1 / (1 + std::fabs(bias));
        const Real inverse_width = 1 / (left + right + kMinWidth),
                   half = gradient[node] * damping / 2;
        left_gradients_[node] = half * bias * square(right * inverse_width);
        right_gradients_[node] = half * bias * square(left * inverse_width);
        return half * damping * left * right * inverse_width;
      });
      if (index == 0) return;
      Real* input_gradient = output_;
      context.for_each(layer.node_count, [&](int node) {
        input_gradient[node] = node == 0 || node + 1 == layer.node_count
                                   ? 0
                                   : gradient[node] + left_gradients_[node] -
                                         left_gradients_[node + 1] + right_gradients_[node - 1] -
                                         right_gradients_[node];
      });
      const LayerShape previous = layers_[index - 1];
      const bool is_refined = layer.level < previous.level;
      context.for_each(previous.node_count, [&](int parent) {
        const int node = parent << is_refined;
        const bool is_interior = parent > 0 && parent + 1 < previous.node_count;
        gradient[parent] = is_interior ? input_gradient[node] : 0;
        if (is_interior && is_refined) {
          gradient[parent] += get_fraction(layer, node - 1) * input_gradient[node - 1] +
                              (1 - get_fraction(layer, node + 1)) * input_gradient[node + 1];
        }
      });
    }
  }

 private:
  static constexpr int kMaxLevel = 8;
  // Prevents 0 / 0 where rounding has merged three nodes.
  static constexpr Real kMinWidth = Real(1e-30);

  // The nodes are the knots whose index is a multiple of 2^level, and the last knot.
  struct LayerShape {
    int level, node_count, first_node;
  };

  struct Increments {
    Real left, right;
  };

  // One is 0 at each end, so the ends do not move.
  EC_FORCE_INLINE Increments get_increments(LayerShape layer, int node) const {
    const Real* input = inputs_ + layer.first_node;
    return {max(input[node] - input[max(node - 1, 0)], Real(0)),
            max(input[min(node + 1, layer.node_count - 1)] - input[node], Real(0))};
  }

  // Where an odd node lies between its neighbours. Earlier layers are linear there, so it is fixed.
  EC_FORCE_INLINE Real get_fraction(LayerShape layer, int node) const {
    return fractions_[min(node << layer.level, interval_count_)];
  }

  int interval_count_, layer_count_;
  LayerShape* layers_;
  Weights biases_;
  Real *inputs_, *output_;                   // Of every layer, and of the latest.
  Real* fractions_;                          // By knot.
  Real *left_gradients_, *right_gradients_;  // With respect to each node's two increments.
};

}  // namespace elasticurve::core
