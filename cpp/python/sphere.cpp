// Curves on the unit sphere, and their planar images.
#include "bindings.hpp"
#include "validation/sphere_checks.hpp"

namespace elasticurve::python {
namespace {

using cpu::SphereTransport;
using cpu::Vector3;

Curve make_sphere_view(const CurveArrays& curve, cpu::CurveLabel label) {
  const Curve view = make_curve_view(curve);
  cpu::check_sphere_curve(view, label);
  return view;
}

Vector3 require_mean_point(std::span<const Curve> curves) {
  const std::optional<Vector3> point = cpu::compute_mean_point(curves);
  if (!point) cpu::throw_no_mean_point_error();
  return *point;
}

// `curve` has passed check_sphere_curve. The result shares its times.
CurveArrays flatten_arrays(const SphereTransport& transport, const CurveArrays& curve,
                           cpu::CurveLabel label) {
  const Curve view = make_curve_view(curve);
  Array points({py::ssize_t(view.count), py::ssize_t(2)});
  if (const auto edge = transport.flatten_curve(view, points.mutable_data()))
    cpu::throw_singular_edge_error(*edge, label);
  return {std::move(points), curve.second};
}

}  // namespace

void bind_sphere(py::module_& module) {
  module.def("check_sphere_curve", [](const CurveArrays& curve, const std::string& name) {
    make_sphere_view(curve, {name.c_str()});
  });

  module.def("compute_mean_point", [](const std::vector<std::pair<std::string, Curves>>& groups) {
    std::vector<Curve> views;
    for (const auto& [name, curves] : groups) {
      for (std::ptrdiff_t k = 0; k < std::ssize(curves); ++k)
        views.push_back(make_sphere_view(curves[k], {name.c_str(), k}));
    }
    return require_mean_point(views);
  });

  module.def("compute_tangent_frame",
             [](const Vector3& reference) { return SphereTransport(reference).get_frame(); });

  module.def("flatten_curves",
             [](Curves curves, const Vector3& reference, const std::string& name, bool is_indexed) {
               const SphereTransport transport(reference);
               for (std::ptrdiff_t k = 0; k < std::ssize(curves); ++k) {
                 const cpu::CurveLabel label{name.c_str(), is_indexed ? k : -1};
                 make_sphere_view(curves[k], label);
                 curves[k] = flatten_arrays(transport, curves[k], label);
               }
               return curves;
             });

  // One call, since three would take a fifth of the time of a distance between short curves.
  module.def("flatten_pair", [](const CurveArrays& a, const CurveArrays& b,
                                const std::optional<Vector3>& reference) {
    const Curve views[] = {make_sphere_view(a, {"a"}), make_sphere_view(b, {"b"})};
    const Vector3 point = reference ? *reference : require_mean_point(views);
    const SphereTransport transport(point);
    return std::tuple{flatten_arrays(transport, a, {"a"}), flatten_arrays(transport, b, {"b"}),
                      point};
  });

  module.def("integrate_curve",
             [](const Array& planar_points, const Vector3& start, const Vector3& reference) {
               const Curve view = make_points_view(planar_points);
               cpu::check_curve(view, {"planar_points"});
               cpu::check_dimension(view.dim, {"planar_points"}, 2, {"the tangent plane"});
               Array points({py::ssize_t(view.count), py::ssize_t(3)});
               SphereTransport(reference).integrate_curve(view, start, points.mutable_data());
               return points;
             });
}

}  // namespace elasticurve::python
