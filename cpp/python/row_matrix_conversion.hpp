// Conversions between NumPy arrays and the containers of statistics/.
#pragma once

#include <span>

#include "bindings.hpp"
#include "geometry/path.hpp"
#include "statistics/path_solver.hpp"
#include "statistics/row_matrix.hpp"

namespace elasticurve::python {

inline Array convert_to_array(std::span<const double> values) {
  return Array(values.size(), values.data());
}

inline Array convert_to_array(const statistics::RowMatrix& rows) {
  return Array({rows.get_row_count(), std::size_t(rows.get_column_count())}, rows[0]);
}

inline statistics::RowMatrix convert_to_row_matrix(const Array& array) {
  statistics::RowMatrix rows(array.shape(0), int(array.shape(1)));
  std::copy_n(array.data(), array.shape(0) * array.shape(1), rows[0]);
  return rows;
}

// `Point` is any aggregate of two doubles.
template <class Point>
std::vector<Point> convert_to_path(const Array& array) {
  const auto rows = array.unchecked<2>();
  std::vector<Point> path(rows.shape(0));
  for (py::ssize_t k = 0; k < rows.shape(0); ++k) path[k] = {rows(k, 0), rows(k, 1)};
  return path;
}

// `function` is None, or takes and returns arrays. It must outlive the result.
inline statistics::PathSolver wrap_path_solver(py::handle function) {
  if (function.is_none()) return {};
  return [function](Curve template_curve, std::span<const Curve> curves) {
    const py::gil_scoped_acquire gil;
    const auto copy_curve = [](Curve curve) {
      return CurveArrays(
          Array({curve.count, curve.dim}, curve.points),
          curve.times ? std::optional(Array(curve.count, curve.times)) : std::nullopt);
    };
    Curves copies;
    for (const Curve curve : curves) copies.push_back(copy_curve(curve));
    std::vector<statistics::OwnedPath> paths;
    for (const py::handle path : function(copy_curve(template_curve), copies))
      paths.push_back(convert_to_path<core::Point>(path.cast<Array>()));
    return paths;
  };
}

}  // namespace elasticurve::python
