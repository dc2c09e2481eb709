// The geodesic between two aligned curves: a straight line between their SRVs, or with scale
// ignored, a great circle along which the length changes geometrically.
#pragma once

#include <vector>

#include "elasticurve/options.hpp"

namespace elasticurve::cpu {

class Geodesic {
 public:
  // `first` and `last` have the same shape, and their k-th points correspond. If `closed`, each
  // repeats its first point.
  Geodesic(Curve first, Curve last, bool closed, bool ignore_scale);

  int get_point_count() const { return point_count_; }
  int get_dim() const { return dim_; }

  // Writes the row-major points of the curve at `fraction` in [0, 1]. The start point moves
  // linearly, and a closed curve is projected so that it closes.
  void write_curve(double fraction, double* out) const;

 private:
  struct Endpoint {
    std::vector<double> points;
    std::vector<double> srv;  // Of unit norm, or 0.
    double norm;
  };

  static Endpoint make_endpoint(Curve curve);
  std::vector<double> interpolate_srv(double fraction) const;

  int point_count_, dim_;
  bool closed_, ignore_scale_;
  Endpoint first_, last_;
  double angle_;
};

}  // namespace elasticurve::cpu
