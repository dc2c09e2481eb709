// Types and conversions for all parts of the Python module.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <climits>
#include <optional>

#include "elasticurve/elasticurve.hpp"

namespace elasticurve::python {

namespace py = pybind11;

using Array = py::array_t<double, py::array::c_style>;

// Points and times. The Python layer ensures that their shapes match.
using PointsAndTimes = std::pair<Array, std::optional<Array>>;

// In Python, a pair; a curve with landmarks is a subclass of tuple that has them as an attribute.
struct CurveArrays : PointsAndTimes {
  using PointsAndTimes::PointsAndTimes;
  // Unlike a default Array, a null one allocates nothing.
  CurveArrays() : PointsAndTimes(py::reinterpret_steal<Array>(py::handle()), std::nullopt) {}

  std::vector<int> landmarks;
};

inline Curve make_curve_view(const CurveArrays& arrays) {
  const Array& points = arrays.first;
  const std::optional<Array>& times = arrays.second;
  const auto get_extent = [&](int axis) {
    return int(std::min<py::ssize_t>(points.shape(axis), INT_MAX));
  };
  return {points.data(),
          get_extent(0),
          points.ndim() > 1 ? get_extent(1) : 1,
          times ? times->data() : nullptr,
          arrays.landmarks.data(),
          int(arrays.landmarks.size())};
}

inline Curve make_points_view(const Array& points) {
  return make_curve_view({points, std::nullopt});
}

inline std::span<const double> make_span(const Array& values) {
  return {values.data(), std::size_t(values.size())};
}

using Curves = std::vector<CurveArrays>;

inline std::vector<Curve> make_curve_views(const Curves& curves) {
  std::vector<Curve> views;
  views.reserve(curves.size());
  for (const CurveArrays& curve : curves) views.push_back(make_curve_view(curve));
  return views;
}

// Runs work(monitor), where the monitor raises pending signals and calls `progress` unless it is
// None.
template <class Work>
auto run_interruptibly(py::handle progress, Work work) {
  const Monitor monitor = [progress](std::int64_t finished) {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!progress.is_none()) progress(finished);
  };
  const py::gil_scoped_release no_gil;
  return work(monitor);
}

void bind_checks(py::module_& module);
void bind_comparisons(py::module_& module);
void bind_geodesics(py::module_& module);
void bind_gradients(py::module_& module);
void bind_mean(py::module_& module);
void bind_registration(py::module_& module);
void bind_options(py::module_& module);
void bind_sampled(py::module_& module);
void bind_sphere(py::module_& module);
void bind_testing(py::module_& module);
void bind_transforms(py::module_& module);

}  // namespace elasticurve::python

template <>
struct pybind11::detail::type_caster<elasticurve::python::CurveArrays> {
  using Pair = elasticurve::python::PointsAndTimes;
  PYBIND11_TYPE_CASTER(elasticurve::python::CurveArrays, make_caster<Pair>::name);

  bool load(handle source, bool convert) {
    make_caster<Pair> pair;
    if (!pair.load(source, convert)) return false;
    static_cast<Pair&>(value) = cast_op<Pair>(std::move(pair));
    if (!PyTuple_CheckExact(source.ptr()))
      value.landmarks = getattr(source, "landmarks", tuple()).cast<std::vector<int>>();
    return true;
  }

  static handle cast(const Pair& arrays, return_value_policy policy, handle parent) {
    return make_caster<Pair>::cast(arrays, policy, parent);
  }
};
