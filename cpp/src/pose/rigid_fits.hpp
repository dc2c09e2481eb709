// Seeds from the curves at full resolution: the cyclic shifts at which they correlate best without
// a warp. The coarse copies of the pose scan lose any detail shorter than their edges.
#pragma once

#include "base/fourier.hpp"
#include "pose/pose_candidate.hpp"

namespace elasticurve::core {

// A change of sampling preserves the first, and noise on the vertices preserves the second.
enum class Parametrization { arc_length, vertex_index };

// The means of an SRV function over equal intervals of its parameter.
struct UniformSrv {
  SrvView samples;
  const int* vertices;  // The nearest vertex to the start of each interval.
};

template <class Context>
EC_DEVICE UniformSrv resample_srv(Context& context, SrvView srv, int dim, int sample_count,
                                  Parametrization parametrization) {
  double* samples = allocate<double>(context, std::size_t(sample_count) * dim);
  int* vertices = allocate<int>(context, sample_count);
  context.for_each(sample_count * dim, [&](int k) { samples[k] = 0; });
  context.run_single([&] {
    double from = 0;
    for (int edge = 0, sample = 0; edge < srv.count; ++edge) {
      const double width = sample_count * (parametrization == Parametrization::arc_length
                                               ? dot(srv[edge], srv[edge], srv.dim)
                                               : 1. / srv.count);
      const double to = from + width, scale = 1 / std::sqrt(max(width, 1e-100));
      for (; sample < sample_count; ++sample) {
        if (sample >= from) vertices[sample] = edge + round_to_int((sample - from) * scale * scale);
        const double weight = scale * (min(to, sample + 1.) - max(from, double(sample)));
        for (int k = 0; k < dim; ++k)
          samples[std::size_t(sample) * dim + k] += weight * srv[edge][k];
        if (to < sample + 1) break;
      }
      from = to;
    }
  });
  return {{samples, sample_count, dim}, vertices};
}

// For each cyclic shift of v, the squared Frobenius norm of its covariance with u in `window`. No
// rotation changes that norm, which is large where a rigid fit is good.
template <class Context>
EC_DEVICE double* correlate_all_shifts(Context& context, SrvView u, IndexRange window, SrvView v) {
  // The leading axes of the canonical frame span most of a curve's extent.
  constexpr int kMaxAxisCount = 8;
  const int count = u.count, axis_count = min(u.dim, kMaxAxisCount);
  double* scores = allocate<double>(context, count);
  context.for_each(count, [&](int shift) { scores[shift] = 0; });
  // Holds two periods of v, so that no shift wraps around.
  int size = 2;
  while (size < 2 * count) size *= 2;
  ArenaScope scope(context);
  const FourierTransform fourier(context, size);
  ComplexValue *spectra_v = allocate<ComplexValue>(context, std::size_t(size) * axis_count),
               *spectrum_u = allocate<ComplexValue>(context, size),
               *product = allocate<ComplexValue>(context, size);
  for (int q = 0; q < axis_count; ++q) {
    context.for_each(size, [&](int k) { spectra_v[q * size + k] = {v[k % count][q], 0}; });
    fourier.transform_forward(context, spectra_v + q * size);
  }
  // One complex transform holds two axes of u.
  for (int p = 0; p < axis_count; p += 2) {
    context.for_each(size, [&](int k) {
      const bool is_inside = k >= window.first && k <= window.last;
      spectrum_u[k] = {is_inside ? u[k][p] : 0, is_inside && p + 1 < axis_count ? u[k][p + 1] : 0};
    });
    fourier.transform_forward(context, spectrum_u);
    for (int q = 0; q < axis_count; ++q) {
      context.for_each(size, [&](int k) {
        product[k] = multiply_by_conjugate(spectra_v[q * size + k], spectrum_u[k]);
      });
      fourier.transform_backward(context, product);
      context.for_each(count, [&](int shift) {
        scores[shift] += square(product[shift].real) + square(product[shift].imaginary);
      });
      context.check_cancellation(4 * size);
    }
  }
  return scores;
}

// Writes the indices of the highest local maxima of cyclic `scores`, and returns their number.
EC_DEVICE int find_highest_peaks(const double* scores, int size, int max_count, int* peaks) {
  // Prefers the lower index, so that rounding does not order the peaks of a symmetric shape.
  const auto exceeds = [&](int k, int other) { return scores[k] > scores[other] * (1 + 1e-9); };
  int count = 0;
  for (int k = 0; k < size; ++k) {
    if (exceeds((k + 1) % size, k) || !exceeds(k, (k + size - 1) % size)) continue;
    int to = count;
    for (; to > 0 && exceeds(k, peaks[to - 1]); --to) {
      if (to < max_count) peaks[to] = peaks[to - 1];
    }
    if (to < max_count) peaks[to] = k;
    count = min(count + 1, max_count);
  }
  return count;
}

// Rigid fits of one pair in one parametrization. Windows and shifts are in samples.
template <class Context>
class RigidFitter {
 public:
  EC_DEVICE RigidFitter(Context& context, const SrvPair& pair, Parametrization parametrization)
      : context_(context),
        pair_(pair),
        size_(min(max(pair.u.count, pair.v.count), int(kMaxSampleCount))),
        u_(resample_srv(context, pair.u, pair.rotation_dim, size_, parametrization)),
        v_(resample_srv(context, pair.v, pair.rotation_dim, size_, parametrization)) {}

  EC_DEVICE int get_size() const { return size_; }

  // Writes the shifts of v that best fit u's samples in `window`, down to `min_relative_score` of
  // the best, and returns their number.
  EC_NOINLINE int find_shifts(IndexRange window, int max_count, double min_relative_score,
                              int* shifts) {
    ArenaScope scope(context_);
    const double* scores = correlate_all_shifts(context_, u_.samples, window, v_.samples);
    return context_.run_single([&] {
      int count = find_highest_peaks(scores, size_, max_count, shifts);
      while (count > 0 && scores[shifts[count - 1]] < min_relative_score * scores[shifts[0]])
        --count;
      return count;
    });
  }

  // Writes the best rotation, and returns the start vertices at the window's first sample.
  EC_NOINLINE StartVertices fit_pose(IndexRange window, int shift, double* rotation) {
    const int dim = pair_.rotation_dim;
    ArenaScope scope(context_);
    double* covariance = allocate<double>(context_, dim * dim);
    context_.run_single([&] {
      for (int entry = 0; entry < dim * dim; ++entry) covariance[entry] = 0;
      for (int k = window.first; k <= window.last; ++k)
        add_outer_product(1, u_.samples[k], v_.samples[(k + shift) % size_], dim, covariance);
    });
    solve_procrustes(context_, covariance, dim, rotation);
    if (!pair_.closed) return {0, 0};
    return {u_.vertices[window.first] % pair_.u.count,
            v_.vertices[(window.first + shift) % size_] % pair_.v.count};
  }

  // The pose of the whole curves with its approximate path. `shift` is 0 for open curves.
  EC_DEVICE void fit_candidate(int shift, PoseCandidate& candidate) {
    const int n = pair_.u.count, m = pair_.v.count;
    candidate.start = fit_pose({0, size_ - 1}, shift, candidate.rotation);
    context_.for_each(size_ + 1, [&](int k) {
      const int column =
          v_.vertices[(k + shift) % size_] + (k + shift >= size_ ? m : 0) - v_.vertices[shift];
      candidate.path.points[k] = {double(k < size_ ? u_.vertices[k] : n), double(column)};
    });
    candidate.path.size = size_ + 1;
    candidate.cost = kInfiniteCost;
  }

 private:
  static constexpr int kMaxSampleCount = 1 << 14;

  Context& context_;
  SrvPair pair_;
  int size_;
  UniformSrv u_, v_;
};

}  // namespace elasticurve::core
