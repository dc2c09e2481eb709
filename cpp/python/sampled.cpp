// Warps that are linear between the nodes of a grid. The Python layer validates the shapes.
#include "bindings.hpp"
#include "solvers/sampled/chord_cost.hpp"
#include "solvers/sampled/node_cost.hpp"

namespace elasticurve::python {
namespace {

using namespace sampled;

View get_row(const Array& rows, py::ssize_t row) {
  return {rows.data(row), std::size_t(rows.shape(1))};
}

template <class Cost>
Array optimize_from_rows(const Cost& cost, const Array& grid, const Array& starts, int step_count) {
  std::vector<View> rows;
  for (py::ssize_t row = 0; row < starts.shape(0); ++row) rows.push_back(get_row(starts, row));
  const Values warp = optimize_warp(cost, rows, make_span(grid), step_count);
  return Array(warp.size(), warp.data());
}

}  // namespace

void bind_sampled(py::module_& module) {
  module.def(
      "limit_slopes",
      [](const Array& warps, const Array& grid, double min_slope, double max_shift) {
        Array result({warps.shape(0), warps.shape(1)}, warps.data());
        for (py::ssize_t row = 0; row < warps.shape(0); ++row) {
          enforce_limits({result.mutable_data(row), std::size_t(grid.size())}, make_span(grid),
                         {min_slope, max_shift});
        }
        return result;
      },
      py::arg("warps"), py::arg("grid"), py::arg("min_slope"), py::arg("max_shift") = 1.0);
  module.def("optimize_node_warp", [](const Array& q1, const Array& q2, const Array& grid,
                                      const Array& starts, int step_count) {
    const NodeCost cost(make_points_view(q1), make_points_view(q2), make_span(grid));
    return optimize_from_rows(cost, grid, starts, step_count);
  });
  module.def("optimize_chord_warp", [](const Array& a, const Array& b, const Array& grid,
                                       const Array& starts, int step_count) {
    const ChordCost cost(make_points_view(a), make_points_view(b));
    return optimize_from_rows(cost, grid, starts, step_count);
  });
}

}  // namespace elasticurve::python
