// The gradient of the distance with respect to the points of both curves. At the optimal matching
// it is the gradient of the residual norm with the path and rotation fixed (the envelope theorem).
//
// Every output is gathered by one iteration in a fixed order, so a warp needs no atomic operation.
#pragma once

#include "alignment/traversed_curve.hpp"

namespace elasticurve::core {

// The fields of an Alignment that the gradient depends on.
struct MatchingView {
  double distance;
  const double* path;  // Row-major, path_size by 2.
  int path_size;
  const double* rotation;
  bool reversed;
};

// A distance below this fraction of the SRV's norm is rounding error, and has a gradient of 0.
inline constexpr double kZeroDistanceTolerance = 1e-12;

// The difference of two curves' SRVs on one segment, scaled so that its square is the cost there.
class SegmentResidual {
 public:
  EC_DEVICE SegmentResidual(const TraversedCurve& curve, const TraversedCurve& other, int segment)
      : weight(curve.get_weight(segment)),
        other_weight_(other.get_weight(segment)),
        q_(curve.get_srv()[curve.get_edge(segment)]),
        other_q_(other.get_srv()[other.get_edge(segment)]) {}

  EC_DEVICE double operator[](int k) const { return weight * q_[k] - other_weight_ * other_q_[k]; }

  const double weight;

 private:
  const double other_weight_;
  const double *q_, *other_q_;
};

// Writes the gradient of `factor` times half the squared residual norm, for the points of `curve`.
template <class Context>
EC_DEVICE void write_curve_gradient(Context& context, const TraversedCurve& curve,
                                    const TraversedCurve& other, int segment_count, double factor,
                                    bool ignore_scale, double* out) {
  const SrvView srv = curve.get_srv();
  const int dim = srv.dim;
  ArenaScope scope(context);
  double* gradient = allocate<double>(context, std::size_t(srv.count) * dim);
  const int* segment_offsets = curve.compute_segment_offsets(context, segment_count);

  // First with respect to the SRV.
  const double radial_component = context.reduce_sum(srv.count, [&](int edge) {
    double* row = gradient + std::size_t(edge) * dim;
    for (int k = 0; k < dim; ++k) row[k] = 0;
    for (int segment = segment_offsets[edge]; segment < segment_offsets[edge + 1]; ++segment) {
      const SegmentResidual residual(curve, other, segment);
      for (int k = 0; k < dim; ++k) row[k] += factor * residual.weight * residual[k];
    }
    return ignore_scale ? dot(row, srv[edge], dim) : 0;
  });

  // Then through the normalization, and through q = e / sqrt|e|.
  context.for_each(srv.count, [&](int edge) {
    double* row = gradient + std::size_t(edge) * dim;
    const double* q = srv[edge];
    for (int k = 0; k < dim; ++k) row[k] -= radial_component * q[k];
    const double squared_norm = dot(q, q, dim), length = squared_norm / square(curve.get_scale());
    // The distance has a cusp at an edge of zero length, which therefore contributes 0.
    const bool has_length = length > kMinEdgeExtent;
    const double projection = has_length ? dot(row, q, dim) / squared_norm : 0;
    const double scale = has_length ? curve.get_scale() * get_srv_scale(length) : 0;
    for (int k = 0; k < dim; ++k) row[k] = scale * (row[k] - projection / 2 * q[k]);
  });
  curve.write_point_gradient(context, {gradient, srv.count, dim}, out);
}

// The peak allocation of write_gradients, in arrays of the size of the larger curve.
inline constexpr int kGradientArrayCount = 4;

// `gradient_a` and `gradient_b` have the shapes of `a` and `b`. A null one is not computed.
template <class Context>
EC_DEVICE void write_gradients(Context& context, Curve a, Curve b, const MatchingView& matching,
                               const Options& options, double* gradient_a, double* gradient_b) {
  if (!gradient_a && !gradient_b) return;
  ArenaScope scope(context);
  const bool is_rotated = options.ignore_rotation || options.ignore_reflection;
  const TraversedCurve first(context, a, options, matching.path, false, nullptr);
  const TraversedCurve second(context, b, options, matching.path + 1, matching.reversed,
                              is_rotated ? matching.rotation : nullptr);
  const int segment_count = matching.path_size - 1;
  const double residual_norm = std::sqrt(context.reduce_sum(segment_count, [&](int segment) {
    const SegmentResidual residual(first, second, segment);
    double sum = 0;
    for (int k = 0; k < a.dim; ++k) sum += square(residual[k]);
    return sum;
  }));
  // Near 0, the rounding of the path can make the residual norm exceed the distance.
  const double factor = matching.distance > kZeroDistanceTolerance * first.get_srv_norm()
                            ? 1 / max(matching.distance, residual_norm)
                            : 0;
  if (gradient_a) {
    write_curve_gradient(context, first, second, segment_count, factor, options.ignore_scale,
                         gradient_a);
  }
  if (gradient_b) {
    write_curve_gradient(context, second, first, segment_count, factor, options.ignore_scale,
                         gradient_b);
  }
  context.check_cancellation(std::int64_t(matching.path_size) * a.dim);
}

// The gradients of one side of many pairs: for each pair, `stride` values, padded with zeros.
struct PaddedGradients {
  double* values;  // Null if they are not requested.
  std::int64_t stride;

  // Writes the padding after `curve`, and returns where the gradient goes.
  template <class Context>
  EC_DEVICE double* prepare_pair(Context& context, std::int64_t pair, Curve curve) const {
    if (!values) return nullptr;
    double *gradient = values + pair * stride,
           *padding = gradient + std::size_t(curve.count) * curve.dim;
    context.for_each(int(stride / curve.dim) - curve.count, [&](int point) {
      for (int k = 0; k < curve.dim; ++k) padding[std::size_t(point) * curve.dim + k] = 0;
    });
    return gradient;
  }
};

}  // namespace elasticurve::core
