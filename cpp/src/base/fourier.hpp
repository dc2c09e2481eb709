// The radix-2 fast Fourier transform, for correlations: the spectrum stays in bit-reversed order.
#pragma once

#include "base/arena_scope.hpp"
#include "base/math.hpp"

namespace elasticurve::core {

struct ComplexValue {
  double real, imaginary;
};

EC_FORCE_INLINE ComplexValue multiply_by_conjugate(ComplexValue a, ComplexValue b) {
  return {a.real * b.real + a.imaginary * b.imaginary, a.imaginary * b.real - a.real * b.imaginary};
}

class FourierTransform {
 public:
  // `size` is a power of two.
  template <class Context>
  EC_DEVICE FourierTransform(Context& context, int size)
      : size_(size), twiddles_(allocate<ComplexValue>(context, size / 2)) {
    context.for_each(size / 2, [&](int k) {
      twiddles_[k] = {std::cos(2 * kPi * k / size), std::sin(2 * kPi * k / size)};
    });
  }

  template <class Context>
  EC_DEVICE void transform_forward(Context& context, ComplexValue* values) const {
    for (int half = size_ / 2; half > 0; half /= 2) {
      run_stage(context, values, half, [](ComplexValue& a, ComplexValue& b, ComplexValue twiddle) {
        const ComplexValue difference{a.real - b.real, a.imaginary - b.imaginary};
        a = {a.real + b.real, a.imaginary + b.imaginary};
        b = multiply_by_conjugate(difference, twiddle);
      });
    }
  }

  // Inverts transform_forward, up to a factor of `size`.
  template <class Context>
  EC_DEVICE void transform_backward(Context& context, ComplexValue* values) const {
    for (int half = 1; half < size_; half *= 2) {
      run_stage(context, values, half, [](ComplexValue& a, ComplexValue& b, ComplexValue twiddle) {
        const ComplexValue product = multiply_by_conjugate(b, {twiddle.real, -twiddle.imaginary});
        b = {a.real - product.real, a.imaginary - product.imaginary};
        a = {a.real + product.real, a.imaginary + product.imaginary};
      });
    }
  }

 private:
  template <class Context, class Butterfly>
  EC_FORCE_INLINE void run_stage(Context& context, ComplexValue* values, int half,
                                 Butterfly butterfly) const {
    const int stride = size_ / (2 * half);
    context.for_each(size_ / 2, [&](int index) {
      const int offset = index & (half - 1), first = 2 * index - offset;
      butterfly(values[first], values[first + half], twiddles_[offset * stride]);
    });
  }

  int size_;
  ComplexValue* twiddles_;
};

}  // namespace elasticurve::core
