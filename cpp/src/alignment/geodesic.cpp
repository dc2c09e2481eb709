#include "alignment/geodesic.hpp"

#include "geometry/closure.hpp"
#include "geometry/sphere.hpp"
#include "geometry/transforms.hpp"

namespace elasticurve::cpu {
namespace {

std::vector<double> combine_linearly(double weight_u, std::span<const double> u, double weight_v,
                                     std::span<const double> v) {
  std::vector<double> sum(u.size());
  for (std::size_t k = 0; k < sum.size(); ++k) sum[k] = weight_u * u[k] + weight_v * v[k];
  return sum;
}

}  // namespace

Geodesic::Geodesic(Curve first, Curve last, bool closed, bool ignore_scale)
    : point_count_(first.count),
      dim_(first.dim),
      closed_(closed),
      ignore_scale_(ignore_scale),
      first_(make_endpoint(first)),
      last_(make_endpoint(last)),
      angle_(ignore_scale ? compute_sphere_angle(first_.srv, last_.srv) : 0) {}

Geodesic::Endpoint Geodesic::make_endpoint(Curve curve) {
  const std::size_t value_count = std::size_t(curve.count) * curve.dim;
  std::vector<double> srv(value_count - curve.dim);
  core::write_srvt(core::Polyline(Curve{curve.points, curve.count, curve.dim}, false), srv.data());
  const double norm = normalize_values(srv);
  return {{curve.points, curve.points + value_count}, std::move(srv), norm};
}

std::vector<double> Geodesic::interpolate_srv(double fraction) const {
  if (!ignore_scale_) {
    return combine_linearly((1 - fraction) * first_.norm, first_.srv, fraction * last_.norm,
                            last_.srv);
  }
  // Proportional to sin(t * angle_), and not 0 when angle_ is.
  const auto compute_weight = [&](double t) { return t * compute_sinc(t * angle_); };
  std::vector<double> srv = combine_linearly(compute_weight(1 - fraction), first_.srv,
                                             compute_weight(fraction), last_.srv);
  normalize_values(srv);
  scale_values(srv, std::pow(first_.norm, 1 - fraction) * std::pow(last_.norm, fraction));
  return srv;
}

void Geodesic::write_curve(double fraction, double* out) const {
  if (fraction == 0 || fraction == 1) {
    std::ranges::copy((fraction == 0 ? first_ : last_).points, out);
    return;
  }
  std::vector<double> srv = interpolate_srv(fraction);
  if (closed_) project_to_closed(srv, dim_);
  const std::vector<double> start =
      combine_linearly(1 - fraction, std::span(first_.points).first(dim_), fraction, last_.points);
  core::write_inverse_srvt(Curve{srv.data(), point_count_ - 1, dim_}, start.data(), out);
  if (closed_) std::ranges::copy(start, out + srv.size());
}

}  // namespace elasticurve::cpu
