// The edges and parameter values of an input curve.
#pragma once

#include "base/math.hpp"
#include "elasticurve/options.hpp"

namespace elasticurve::core {

inline constexpr double kMaxMagnitude = 1e150;

// Whether `value` is finite, and small enough that no length or distance overflows.
EC_HOST_DEVICE bool is_in_range(double value) { return std::fabs(value) <= kMaxMagnitude; }

// Smaller displacements count as zero, since their inverses would overflow.
inline constexpr double kMinEdgeExtent = 1e-300;

// The index of the first coordinate that fails is_in_range, or -1.
template <class Real>
EC_HOST_DEVICE std::int64_t find_out_of_range_value(BasicCurve<Real> curve) {
  for (std::int64_t k = 0; k < std::int64_t(curve.count) * curve.dim; ++k) {
    if (!is_in_range(curve.points[k])) return k;
  }
  return -1;
}

// The Euclidean norm of component(0..dim - 1), rescaled if the squares overflow or underflow.
template <class Component>
EC_HOST_DEVICE double compute_safe_norm(int dim, Component component) {
  const auto sum_scaled = [&](double scale) {
    double sum = 0;
    for (int k = 0; k < dim; ++k) sum += (component(k) * scale) * (component(k) * scale);
    return sum;
  };
  const double sum = sum_scaled(1);
  if (sum > 1e-280 && sum < 1e280) return std::sqrt(sum);
  const double scale = sum > 1 ? 0x1p-600 : 0x1p600;
  return std::sqrt(sum_scaled(scale)) / scale;
}

// The SRV of an edge e that takes `duration` is e times this. A pause has the SRV 0.
EC_HOST_DEVICE double get_srv_scale(double length, double duration = 1) {
  return length > 0 ? 1 / (std::sqrt(length) * std::sqrt(duration)) : 0;
}

// Whether the gap between the curve's ends is a rounding error beside the offset of `point` from
// the first point.
template <class Real>
EC_HOST_DEVICE bool is_end_gap_negligible(BasicCurve<Real> curve, int point) {
  const auto get_offset = [&](int index) {
    const Real* coordinates = curve.points + std::size_t(index) * curve.dim;
    double offset = 0;
    for (int k = 0; k < curve.dim; ++k)
      offset = std::max(offset, std::fabs(double(coordinates[k]) - curve.points[k]));
    return offset;
  };
  return get_offset(curve.count - 1) <= 1e-13 * get_offset(point);
}

template <class Real>
class Polyline {
 public:
  EC_HOST_DEVICE Polyline(BasicCurve<Real> curve, bool closed)
      : curve_(curve),
        closed_(closed),
        edge_count_(curve.count - 1 + (closed && !has_coincident_ends())) {}
  // For a caller that has already tested a closed curve's ends, which takes linear time.
  EC_HOST_DEVICE Polyline(BasicCurve<Real> curve, bool closed, int edge_count)
      : curve_(curve), closed_(closed), edge_count_(edge_count) {}

  EC_HOST_DEVICE int get_dim() const { return curve_.dim; }
  EC_HOST_DEVICE int get_point_count() const { return curve_.count; }
  EC_HOST_DEVICE int get_edge_count() const { return edge_count_; }
  EC_HOST_DEVICE bool is_closed() const { return closed_; }
  EC_HOST_DEVICE bool has_times() const { return curve_.times; }

  // `vertex` is in [0, edge count]; on a closed curve the last vertex equals the first.
  EC_HOST_DEVICE double get_coordinate(int vertex, int k) const {
    return get_input_coordinate(closed_ && vertex == edge_count_ ? 0 : vertex, k);
  }
  EC_HOST_DEVICE double get_displacement(int edge, int k) const {
    return get_coordinate(edge + 1, k) - get_coordinate(edge, k);
  }

  EC_HOST_DEVICE double get_time(int vertex) const {
    const double* times = curve_.times;
    if (!times) return double(vertex) / edge_count_;
    const int last = curve_.count - 1;
    return vertex <= last ? times[vertex] : times[last] + (times[last] - times[0]) / last;
  }
  EC_HOST_DEVICE double get_duration(int edge) const {
    return curve_.times ? get_time(edge + 1) - get_time(edge) : 1. / edge_count_;
  }
  EC_HOST_DEVICE double get_time_fraction(int edge) const {
    return get_duration(edge) / (get_time(edge_count_) - get_time(0));
  }

  EC_HOST_DEVICE double get_length(int edge) const {
    return compute_safe_norm(get_dim(), [&](int k) { return get_displacement(edge, k); });
  }

  // The unit for get_scaled_length, in which squares neither overflow nor underflow.
  EC_HOST_DEVICE double get_max_displacement() const {
    double maximum = 0;
    for (int edge = 0; edge < edge_count_; ++edge) {
      for (int k = 0; k < get_dim(); ++k)
        maximum = std::max(maximum, std::fabs(get_displacement(edge, k)));
    }
    return maximum > kMinEdgeExtent ? maximum : 1;
  }

  EC_HOST_DEVICE double get_scaled_length(int edge, double inverse_unit) const {
    if (get_dim() == 1) return std::fabs(get_displacement(edge, 0) * inverse_unit);
    double sum = 0;
    for (int k = 0; k < get_dim(); ++k) {
      const double component = get_displacement(edge, k) * inverse_unit;
      sum += component * component;
    }
    return std::sqrt(sum);
  }

 private:
  EC_HOST_DEVICE double get_input_coordinate(int point, int k) const {
    return curve_.points[std::size_t(point) * curve_.dim + k];
  }

  // Whether the last point equals the first, up to rounding errors such as that of sin(2 pi).
  EC_HOST_DEVICE bool has_coincident_ends() const {
    for (int point = 0; point < curve_.count; ++point) {
      if (is_end_gap_negligible(curve_, point)) return true;
    }
    return false;
  }

  BasicCurve<Real> curve_;
  bool closed_;
  int edge_count_;
};

}  // namespace elasticurve::core
