// The pointwise network that starts from the identity: layers z + f(z) that cost O(1) per point. A
// layer's slope 1 + f' is exp(parameter) at evenly spaced nodes, linear between them, and scaled to
// integrate to 1. So for any parameters it is a diffeomorphism of [0, 1] with a continuous slope.
#pragma once

#include "elasticurve/options.hpp"
#include "solvers/resnet/knots.hpp"
#include "solvers/resnet/parameters.hpp"

namespace elasticurve::core {

// Sets sums[key] to the sum of term(index) over the indices with that get_key(index), which is
// nondecreasing. It calls `term` once for each index, as for_each does. A context may overload it.
template <class Context, class GetKey, class Term, class Sum>
EC_DEVICE void sum_by_key(Context& context, int count, int key_count, GetKey get_key, Term term,
                          Sum* sums) {
  context.for_each(key_count, [&](int key) { sums[key] = {}; });
  context.for_each(count, [&](int first) {
    const int key = get_key(first);
    if (first > 0 && get_key(first - 1) == key) return;
    Sum sum = term(first);
    for (int index = first + 1; index < count && get_key(index) == key; ++index)
      sum = sum + term(index);
    sums[key] = sum;
  });
}

template <class RealType>
class SplineNetwork {
 public:
  using Real = RealType;

  // Every layer starts as the identity. The first has one bin per knot interval, and the bin counts
  // decrease geometrically to 4.
  template <class Context>
  EC_FORCE_INLINE SplineNetwork(Context& context, Knots knots, const Training& training)
      : knot_count_(knots.interval_count + 1),
        layer_count_(training.layers),
        shapes_(allocate<LayerShape>(context, layer_count_)),
        warps_(allocate<Real>(context, std::size_t(layer_count_ + 1) * knot_count_)) {
    int node_count = 0, max_bin_count = 0;
    for (int layer = 0; layer < layer_count_; ++layer) {
      const double bin_ratio =
          std::exp(std::log(4. / knots.interval_count) * layer / max(layer_count_ - 1, 1));
      const int bin_count = max(round_to_int(knots.interval_count * bin_ratio), 1);
      context.run_single([&] { shapes_[layer] = {bin_count, node_count}; });
      node_count += round_up_to_lanes(bin_count + 1);
      max_bin_count = max(max_bin_count, bin_count);
    }
    log_slopes_ = allocate_parameters(context, node_count);
    slopes_ = allocate<Real>(context, node_count);
    areas_ = allocate<Real>(context, node_count);
    sums_ = allocate<BinSums>(context, max_bin_count);
    context.for_each(knot_count_, [&](int k) { warps_[k] = Real(knots.initial_warp[k]); });
  }

  EC_FORCE_INLINE Weights get_weights(int layer) const {
    return slice_parameters(log_slopes_, shapes_[layer].first_node, shapes_[layer].bin_count + 1);
  }
  EC_DEVICE double get_adam_rate() const { return 0.1; }
  EC_DEVICE double get_descent_rate() const { return 3; }

  template <class Context>
  EC_FORCE_INLINE const Real* forward(Context& context) {
    context.for_each(log_slopes_.column_count, [&](int node) {
      slopes_[node] = expf(clamp(log_slopes_.values[node], -kMaxLogSlope, kMaxLogSlope));
      areas_[node] = 0;
    });
    for (int index = 0; index < layer_count_; ++index) {
      const SplineLayer layer = get_layer(index);
      context.inclusive_scan(
          layer.bin_count, [&](int bin) { return (layer.slopes[bin] + layer.slopes[bin + 1]) / 2; },
          [&](int bin, Real area) { layer.areas[bin + 1] = area; });
      const Real scale = 1 / layer.areas[layer.bin_count];
      Real* output = get_input(index + 1);
      context.for_each(knot_count_, [&](int k) {
        const auto [bin, fraction] = layer.find_bin(k);
        const Real slope = layer.slopes[bin], slope_change = layer.slopes[bin + 1] - slope;
        output[k] = scale * (layer.areas[bin] + fraction * (slope + fraction * slope_change / 2));
      });
    }
    return get_input(layer_count_);
  }

  // Takes an optimizer step. Overwrites `gradient`, that of the loss with respect to the warp.
  template <class Context>
  EC_FORCE_INLINE void backward(Context& context, Real* gradient, OptimizerStep update) {
    for (int index = layer_count_ - 1; index >= 0; --index) {
      // A wider bin moves knots farther, so its rate is reduced in proportion; otherwise coarse
      // layers would undo the updates of fine ones.
      OptimizerStep layer_update = update;
      layer_update.rate *= float(shapes_[index].bin_count) / shapes_[0].bin_count;
      update_layer(context, get_layer(index), get_weights(index), gradient, layer_update);
    }
  }

 private:
  // Allows a slope of about 1,000, which approximates a jump of the optimal path.
  static constexpr float kMaxLogSlope = 7;

  struct LayerShape {
    int bin_count, first_node;
  };

  struct BinPosition {
    int bin;
    Real fraction;
  };

  struct SplineLayer {
    int bin_count;
    Real *slopes, *areas;  // At each node; an area is the integral of the slope up to it.
    const Real* input;     // At each knot.

    EC_FORCE_INLINE BinPosition find_bin(int knot) const {
      const Real position = input[knot] * bin_count;
      const int bin = clamp(int(position), 0, bin_count - 1);
      return {bin, position - bin};
    }
  };

  // The gradient with respect to a bin's start value and its two slopes, summed over its knots.
  struct BinSums {
    Real start, left, right;

    EC_FORCE_INLINE BinSums operator+(BinSums other) const {
      return {start + other.start, left + other.left, right + other.right};
    }
  };

  EC_FORCE_INLINE Real* get_input(int layer) const {
    return warps_ + std::size_t(layer) * knot_count_;
  }

  EC_FORCE_INLINE SplineLayer get_layer(int index) const {
    const LayerShape shape = shapes_[index];
    return {shape.bin_count, slopes_ + shape.first_node, areas_ + shape.first_node,
            get_input(index)};
  }

  template <class Context>
  EC_FORCE_INLINE void update_layer(Context& context, SplineLayer layer, Weights log_slopes,
                                    Real* gradient, OptimizerStep update) {
    const int bin_count = layer.bin_count;
    const Real scale = 1 / layer.areas[bin_count];
    sum_by_key(
        context, knot_count_, bin_count, [&](int k) { return layer.find_bin(k).bin; },
        [&](int k) {
          const auto [bin, fraction] = layer.find_bin(k);
          const Real slope = layer.slopes[bin], slope_change = layer.slopes[bin + 1] - slope;
          const Real incoming = gradient[k], right_weight = fraction * fraction / 2;
          gradient[k] = incoming * bin_count * scale * (slope + fraction * slope_change);
          return BinSums{incoming, incoming * (fraction - right_weight), incoming * right_weight};
        },
        sums_);
    // The sum of gradient times output, which acts through the normalization.
    const Real scale_gradient = scale * Real(context.reduce_sum(bin_count, [&](int bin) {
                                  return sums_[bin].start * layer.areas[bin] +
                                         sums_[bin].left * layer.slopes[bin] +
                                         sums_[bin].right * layer.slopes[bin + 1];
                                }));
    // A bin's area is part of the start value of every later bin.
    context.inclusive_scan(
        bin_count, [&](int offset) { return offset > 0 ? sums_[bin_count - offset].start : 0; },
        [&](int offset, Real later_sum) {
          BinSums& sums = sums_[bin_count - 1 - offset];
          sums.left += (later_sum - scale_gradient) / 2;
          sums.right += (later_sum - scale_gradient) / 2;
        });
    update_parameters(context, log_slopes, update, [&](int node) {
      const Real slope_gradient =
          (node < bin_count ? sums_[node].left : 0) + (node > 0 ? sums_[node - 1].right : 0);
      return std::fabs(log_slopes.values[node]) <= kMaxLogSlope
                 ? scale * layer.slopes[node] * slope_gradient
                 : 0;
    });
  }

  int knot_count_, layer_count_;
  LayerShape* shapes_;
  Real* warps_;  // The input of each layer, and the output of the last.
  Weights log_slopes_;
  Real *slopes_, *areas_;
  BinSums* sums_;
};

}  // namespace elasticurve::core
