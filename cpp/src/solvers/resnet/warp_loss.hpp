// The loss of every network: the cost of a piecewise-linear warp between two unit-norm SRVs.
#pragma once

#include "geometry/warp_gain.hpp"
#include "solvers/resnet/knots.hpp"

namespace elasticurve::core {

EC_FORCE_INLINE double compute_cell_weight(SrvView u, SrvView v, int i, int j, int dim) {
  return dot(u[i], v[j], dim);
}

EC_FORCE_INLINE float compute_cell_weight(FloatSrvView u, FloatSrvView v, int i, int j, int dim) {
  float sum = 0;
  for (int k = 0; k < dim; ++k, i += u.stride, j += v.stride) sum += u.data[i] * v.data[j];
  return sum;
}

template <class Real>
class WarpLoss {
 public:
  using Srv = std::conditional_t<std::is_same_v<Real, float>, FloatSrvView, SrvView>;

  template <class Context>
  EC_FORCE_INLINE WarpLoss(Context& context, Knots knots, Srv u, Srv v, int edge_count_b, int dim)
      : u_(u),
        v_(v),
        dim_(dim),
        interval_count_(knots.interval_count),
        m_(edge_count_b),
        extents_(allocate<Real>(context, interval_count_)),
        end_gradients_(allocate<Real>(context, interval_count_)),
        times_(allocate<Real>(context, m_ + 1)),
        scales_(allocate<Real>(context, m_)),
        edges_a_(allocate<int>(context, interval_count_)),
        buckets_(allocate<int>(context, m_ + 2)) {
    context.for_each(interval_count_, [&](int k) {
      extents_[k] = Real(knots.positions[k + 1] - knots.positions[k]);
      edges_a_[k] = int(knots.positions[k]);
    });
    context.for_each(m_ + 1, [&](int j) { times_[j] = Real(knots.times_b[j]); });
    context.for_each(m_ + 2, [&](int j) {
      buckets_[j] = bisect_times(Real(j) / m_, 0, m_ - 1);
      if (j >= m_) return;
      scales_[j] = times_[j + 1] > times_[j] ? 1 / std::sqrt(times_[j + 1] - times_[j]) : 0;
    });
  }

  // `warp` holds b's time at each knot; `gradient` receives the derivative with respect to each,
  // and 0 at the two ends.
  template <class Context>
  EC_FORCE_INLINE double compute_cost(Context& context, const Real* warp, Real* gradient) const {
    const double gain = context.reduce_sum(interval_count_, [&](int k) {
      const IntervalGain<Real> interval = compute_interval_gain(
          extents_[k], warp[k + 1] - warp[k], integrate_weight(edges_a_[k], warp[k], warp[k + 1]));
      gradient[k] = interval.start_gradient;
      end_gradients_[k] = interval.end_gradient;
      return double(interval.gain);
    });
    context.for_each(interval_count_ + 1, [&](int k) {
      gradient[k] = k > 0 && k < interval_count_ ? -2 * (gradient[k] + end_gradients_[k - 1]) : 0;
    });
    context.check_cancellation(std::int64_t(interval_count_ + m_) * (16 + dim_));
    return 2 - 2 * gain;
  }

 private:
  EC_FORCE_INLINE int bisect_times(Real time, int low, int high) const {
    while (low < high) {
      const int middle = (low + high + 1) / 2;
      times_[middle] <= time ? low = middle : high = middle - 1;
    }
    return low;
  }

  // The buckets make the search O(1) for nearly uniform times, and so each step linear.
  EC_FORCE_INLINE WeightIntegral<Real> integrate_weight(int edge_a, Real from, Real to) const {
    const int bucket = clamp(int(from * m_), 0, m_);
    const int first = bisect_times(from, buckets_[bucket], buckets_[bucket + 1]);
    WeightIntegral<Real> weight{};
    for (int j = first;; ++j) {
      const bool is_last = j + 1 == m_ || to <= times_[j + 1];
      weight.last_value = scales_[j] * compute_cell_weight(u_, v_, edge_a, j, dim_);
      if (j == first) weight.first_value = weight.last_value;
      weight.integral +=
          weight.last_value * ((is_last ? to : times_[j + 1]) - max(from, times_[j]));
      if (is_last) return weight;
    }
  }

  Srv u_, v_;
  int dim_, interval_count_, m_;
  Real *extents_, *end_gradients_;
  Real *times_, *scales_;  // On edge j, b's SRV is v[j] * scales_[j].
  int *edges_a_, *buckets_;
};

}  // namespace elasticurve::core
