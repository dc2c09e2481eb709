// Operations on one curve.
#include "geometry/transforms.hpp"

#include "bindings.hpp"
#include "validation/checks.hpp"

namespace elasticurve::python {
namespace {

core::Polyline<double> make_checked_polyline(const CurveArrays& curve, bool closed) {
  cpu::check_curve(make_curve_view(curve), {"curve"});
  return {make_curve_view(curve), closed};
}

// A new array, filled by write(data).
template <class Write>
Array make_filled_array(py::ssize_t row_count, py::ssize_t dim, Write write) {
  Array array({row_count, dim});
  write(array.mutable_data());
  return array;
}

}  // namespace

void bind_transforms(py::module_& module) {
  module.def("compute_vertex_times", [](const CurveArrays& curve, bool closed) {
    const core::Polyline line(make_curve_view(curve), closed);
    Array times(line.get_edge_count() + 1);
    for (int vertex = 0; vertex <= line.get_edge_count(); ++vertex)
      times.mutable_data()[vertex] = line.get_time(vertex);
    return times;
  });

  module.def("srvt", [](const CurveArrays& curve, bool closed) {
    const auto line = make_checked_polyline(curve, closed);
    return make_filled_array(line.get_edge_count(), line.get_dim(),
                             [&](double* out) { core::write_srvt(line, out); });
  });

  module.def("inverse_srvt", [](const CurveArrays& srv, const Array& start) {
    const Curve view = make_curve_view(srv);
    return make_filled_array(view.count + 1, view.dim, [&](double* out) {
      core::write_inverse_srvt(view, start.data(), out);
    });
  });

  module.def("resample", [](const CurveArrays& curve, bool closed, int count) {
    const auto line = make_checked_polyline(curve, closed);
    return make_filled_array(count, line.get_dim(),
                             [&](double* out) { core::write_resampled(line, count, out); });
  });
}

}  // namespace elasticurve::python
