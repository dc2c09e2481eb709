// Geodesics between aligned curves, the closure projection, and the sphere's exp and log.
#include "alignment/geodesic.hpp"
#include "bindings.hpp"
#include "geometry/closure.hpp"
#include "geometry/sphere.hpp"

namespace elasticurve::python {
namespace {

Array copy_array(const Array& array) {
  return Array(std::vector(array.shape(), array.shape() + array.ndim()), array.data());
}

// Applies a map at `base` to each vector along the last axis of `vectors`.
template <auto kWriteMap>
Array apply_sphere_map(const Array& base, const Array& vectors) {
  const py::ssize_t size = base.size();
  if (vectors.ndim() == 0 || vectors.shape(vectors.ndim() - 1) != size) {
    throw py::value_error(py::str("vectors must have {} values along the last axis, got shape {}")
                              .format(size, vectors.attr("shape")));
  }
  Array out = copy_array(vectors);
  for (py::ssize_t offset = 0; offset < out.size(); offset += size) {
    const std::span vector(out.mutable_data() + offset, size);
    kWriteMap(std::span(base.data(), size), vector, vector);
  }
  return out;
}

Array project_to_closed(const Array& srv) {
  Array out = copy_array(srv);
  cpu::project_to_closed(std::span(out.mutable_data(), out.size()), int(out.shape(1)));
  return out;
}

cpu::Geodesic create_geodesic(const Array& first, const Array& last, bool closed,
                              bool ignore_scale) {
  const py::object first_shape = first.attr("shape"), last_shape = last.attr("shape");
  if (first.ndim() != 2 || first.shape(0) < 2 || first_shape.not_equal(last_shape)) {
    throw py::value_error(
        py::str("first and last must have the same shape (n, d) with n >= 2, got {} and {}")
            .format(first_shape, last_shape));
  }
  return {make_curve_view({first, {}}), make_curve_view({last, {}}), closed, ignore_scale};
}

Array compute_curve(const cpu::Geodesic& geodesic, double fraction) {
  Array points({geodesic.get_point_count(), geodesic.get_dim()});
  geodesic.write_curve(fraction, points.mutable_data());
  return points;
}

}  // namespace

void bind_geodesics(py::module_& module) {
  module.def("compute_sphere_exp", &apply_sphere_map<cpu::write_sphere_exp>);
  module.def("compute_sphere_log", &apply_sphere_map<cpu::write_sphere_log>);
  module.def("project_to_closed", &project_to_closed);
  py::class_<cpu::Geodesic>(module, "Geodesic")
      .def(py::init(&create_geodesic))
      .def("compute_curve", &compute_curve);
}

}  // namespace elasticurve::python
