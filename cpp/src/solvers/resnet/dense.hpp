// The networks of Baerland's thesis (2021), whose layers couple all the knots through
// s = activation(A z + b). With h for the layer's scale, a layer gives
//   Layer::dense       z + h s                                (equations 4.1 and 4.8)
//   Layer::vanishing   z + h z (1 - z) s                      (4.3)
//   Layer::derivative  the sums of z's steps times 1 + h s    (4.14), scaled to end at 1
// None of them preserves monotonicity, so a projection follows the last layer.
#pragma once

#include "elasticurve/options.hpp"
#include "solvers/resnet/knots.hpp"
#include "solvers/resnet/parameters.hpp"

namespace elasticurve::core {

// Uniform in [-1, 1), from the SplitMix64 mixer. Counter-based, so threads can draw in any order.
EC_DEVICE double generate_uniform(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed * 0xD1342543DE82EF95ull + (index + 1) * 0x9E3779B97F4A7C15ull;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ull;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBull;
  return double((bits ^ bits >> 31) >> 11) * 0x1p-52 - 1;
}

struct DenseLayer {
  Weights weights;  // A row for each knot after the first; the columns are those knots, then b.
  float *input, *activated;
  double* output;  // At each knot.
};

class DenseNetwork {
 public:
  using Real = double;

  template <class Context>
  EC_FORCE_INLINE DenseNetwork(Context& context, Knots knots, const Training& training)
      : knots_(knots),
        training_(training),
        interval_count_(knots.interval_count),
        layers_(allocate<DenseLayer>(context, training.layers)),
        warp_(allocate<double>(context, interval_count_ + 1)),
        gradient_step_(allocate<double>(context, interval_count_ + 1)),
        gradient_sum_(allocate<float>(context, interval_count_)),
        gradient_input_(allocate<float>(context, round_up_to_lanes(interval_count_ + 1))) {
    // The thesis's bias, which starts a sigmoid layer close to the identity.
    const double bias = training.sigmoid && training.layer != Layer::derivative ? -4 : 0;
    for (int index = 0; index < training.layers; ++index) {
      const Weights weights =
          allocate_weights(context, interval_count_, interval_count_ + 1, [&](int row, int column) {
            const std::uint64_t counter =
                (std::uint64_t(index) * interval_count_ + row) * interval_count_ + column;
            return column == interval_count_
                       ? bias
                       : generate_uniform(training.seed, counter) * kInitialWeightScale /
                             interval_count_ / std::sqrt(double(interval_count_));
          });
      const DenseLayer layer{weights,
                             allocate<float>(context, round_up_to_lanes(interval_count_ + 1)),
                             allocate<float>(context, interval_count_),
                             allocate<double>(context, interval_count_ + 1)};
      context.run_single([&] { layers_[index] = layer; });
      context.check_cancellation(weights.size());
    }
  }

  EC_DEVICE Weights get_weights(int layer) const { return layers_[layer].weights; }

  // Adam changes each weight of a row by about the rate, and the layers' effects add. These rates
  // move a knot by about a tenth of an interval per step, or change a slope by about 5%.
  EC_DEVICE double get_adam_rate() const {
    constexpr double kSlopeChange = 0.05, kKnotMovement = 0.1;
    const double movement =
        training_.layer == Layer::derivative ? kSlopeChange : kKnotMovement / interval_count_;
    return 2 * movement / (interval_count_ * training_.layers * estimate_sensitivity());
  }
  EC_DEVICE double get_descent_rate() const {
    const double curvature =
        training_.layer == Layer::derivative ? 0.5 : 20. * interval_count_ * interval_count_;
    return 1 / (curvature * training_.layers * square(estimate_sensitivity()));
  }

  template <class Context>
  EC_FORCE_INLINE const double* forward(Context& context) {
    for (int index = 0; index < training_.layers; ++index) {
      const DenseLayer layer = layers_[index];
      const double* z = get_input(index);
      context.for_each(round_up_to_lanes(interval_count_ + 1), [&](int k) {
        layer.input[k] = k < interval_count_ ? float(z[k + 1]) : k == interval_count_;
      });
      context.multiply_weights({layer.weights, layer.input, layer.activated});
      context.for_each(interval_count_, [&](int row) {
        const int k = row + 1;
        const float s = layer.activated[row] = apply_activation(layer.activated[row]);
        layer.output[k] = k < interval_count_ ? z[k] + training_.scale * get_envelope(z[k]) * s : 1;
        if (row == 0) layer.output[0] = 0;
      });
      if (training_.layer == Layer::derivative) {
        integrate_steps(
            context, [&](int row) { return get_scaled_step(layer, z, row); }, layer.output);
      }
      context.check_cancellation(layer.weights.size());
    }
    const double* last = get_input(training_.layers);
    integrate_steps(context, [&](int row) { return get_positive_step(last, row); }, warp_);
    return warp_;
  }

  // Takes an optimizer step. Overwrites `gradient`, that of the loss with respect to the warp.
  template <class Context>
  EC_FORCE_INLINE void backward(Context& context, double* gradient, OptimizerStep update) {
    const auto backpropagate_steps = [&] {
      context.for_each(interval_count_, [&](int row) {
        gradient[row + 1] =
            row + 1 < interval_count_ ? gradient_step_[row] - gradient_step_[row + 1] : 0;
      });
    };
    const double* last = get_input(training_.layers);
    backpropagate_integral(
        context, [&](int row) { return get_positive_step(last, row); }, warp_, gradient,
        gradient_step_);
    context.for_each(interval_count_,
                     [&](int row) { gradient_step_[row] *= get_positive_step_slope(last, row); });
    backpropagate_steps();
    for (int index = training_.layers - 1; index >= 0; --index) {
      const DenseLayer& layer = layers_[index];
      const double *z = get_input(index), h = training_.scale;
      if (training_.layer == Layer::derivative) {
        backpropagate_integral(
            context, [&](int row) { return get_scaled_step(layer, z, row); }, layer.output,
            gradient, gradient_step_);
        context.for_each(interval_count_, [&](int row) {
          gradient_sum_[row] = narrow_to_float(gradient_step_[row] * (z[row + 1] - z[row]) * h *
                                               get_activation_slope(layer.activated[row]));
          gradient_step_[row] *= 1 + h * layer.activated[row];
        });
        backpropagate_steps();
      } else {
        context.for_each(interval_count_, [&](int row) {
          const double input = z[row + 1], s = layer.activated[row];
          gradient_sum_[row] = narrow_to_float(gradient[row + 1] * h * get_envelope(input) *
                                               get_activation_slope(s));
          gradient[row + 1] *= 1 + h * get_envelope_slope(input) * s;
        });
      }
      context.update_weights({layer.weights, update, gradient_sum_, layer.input, gradient_input_});
      context.for_each(interval_count_ - 1,
                       [&](int row) { gradient[row + 1] += gradient_input_[row]; });
    }
  }

 private:
  // Displaces the knots by a small fraction of an interval, so that the initial warp is monotone.
  static constexpr double kInitialWeightScale = 0.1;
  // The width, in intervals, of the smooth maximum in the projection.
  static constexpr double kSmoothingWidth = 0.1;

  EC_DEVICE const double* get_input(int layer) const {
    return layer == 0 ? knots_.initial_warp : layers_[layer - 1].output;
  }

  // The approximate derivative of a layer's output with respect to A z + b, early in training.
  EC_DEVICE double estimate_sensitivity() const {
    const bool is_centred = training_.layer == Layer::derivative;
    return training_.scale * (training_.layer == Layer::vanishing ? 0.25 : 1) *
           (!training_.sigmoid ? 1
            : is_centred       ? 0.25
                               : 0.05);
  }

  EC_DEVICE float apply_activation(float sum) const {
    const float sigmoid = 1 / (1 + expf(clamp(training_.sigmoid ? -sum : -2 * sum, -30.f, 30.f)));
    return training_.sigmoid ? sigmoid : 2 * sigmoid - 1;
  }
  EC_DEVICE double get_activation_slope(double s) const {
    return training_.sigmoid ? s * (1 - s) : 1 - s * s;
  }

  EC_DEVICE double get_envelope(double z) const {
    return training_.layer == Layer::vanishing ? clamp(z, 0., 1.) * (1 - clamp(z, 0., 1.)) : 1;
  }
  EC_DEVICE double get_envelope_slope(double z) const {
    return training_.layer == Layer::vanishing && z > 0 && z < 1 ? 1 - 2 * z : 0;
  }

  EC_DEVICE double get_scaled_step(const DenseLayer& layer, const double* z, int row) const {
    return (z[row + 1] - z[row]) * (1 + training_.scale * layer.activated[row]);
  }

  // A strictly positive smooth maximum of the step and 0.
  EC_DEVICE double get_positive_step(const double* z, int row) const {
    const double step = z[row + 1] - z[row], width = get_smoothing_width(row);
    return (step + std::sqrt(step * step + width * width)) / 2 + 1e-6 * width;
  }
  EC_DEVICE double get_positive_step_slope(const double* z, int row) const {
    const double step = z[row + 1] - z[row], width = get_smoothing_width(row);
    return (1 + step / std::sqrt(step * step + width * width)) / 2;
  }
  EC_DEVICE double get_smoothing_width(int row) const {
    return kSmoothingWidth * max(knots_.initial_warp[row + 1] - knots_.initial_warp[row], 1e-100);
  }

  // The prefix sums of step(row), normalized to end at 1.
  template <class Context, class GetStep>
  EC_FORCE_INLINE void integrate_steps(Context& context, GetStep step, double* out) const {
    context.inclusive_scan(interval_count_, step, [&](int row, double sum) { out[row + 1] = sum; });
    const double total = out[interval_count_];
    context.for_each(interval_count_ + 1, [&](int k) { out[k] = k > 0 ? out[k] / total : 0; });
  }

  // Backpropagates `gradient` from the output of integrate_steps to its steps.
  template <class Context, class GetStep>
  EC_FORCE_INLINE void backpropagate_integral(Context& context, GetStep step, const double* out,
                                              const double* gradient, double* gradient_step) const {
    const double total = context.reduce_sum(interval_count_, step);
    const double gradient_scale = context.reduce_sum(
        interval_count_, [&](int row) { return gradient[row + 1] * out[row + 1]; });
    context.inclusive_scan(
        interval_count_, [&](int offset) { return gradient[interval_count_ - offset]; },
        [&](int offset, double suffix_sum) {
          gradient_step[interval_count_ - 1 - offset] = (suffix_sum - gradient_scale) / total;
        });
  }

  Knots knots_;
  const Training& training_;
  int interval_count_;
  DenseLayer* layers_;
  double *warp_, *gradient_step_;
  float *gradient_sum_, *gradient_input_;
};

}  // namespace elasticurve::core
