// The library's input validation, for the backends that do not call the CPU solvers.
#include "batch/prepared_collection.hpp"
#include "bindings.hpp"
#include "validation/landmark_checks.hpp"

namespace elasticurve::python {
namespace {

// The point count and the dimension of each curve.
using Sizes = py::array_t<std::int64_t, py::array::c_style | py::array::forcecast>;

std::vector<Curve> make_size_only_views(const Sizes& sizes) {
  const auto size = sizes.unchecked<2>();
  const auto saturate_to_int = [](std::int64_t value) {
    return int(std::min<std::int64_t>(value, INT_MAX));
  };
  std::vector<Curve> views;
  for (py::ssize_t k = 0; k < size.shape(0); ++k)
    views.push_back({nullptr, saturate_to_int(size(k, 0)), saturate_to_int(size(k, 1))});
  return views;
}

void check_collections(const std::vector<Curve>& rows,
                       const std::optional<std::vector<Curve>>& columns, const Options& options,
                       const char* name) {
  const cpu::PreparedCollection first(rows, name);
  if (!columns) return first.check_against(first, options);
  first.check_against({*columns, "others"}, options);
}

}  // namespace

void bind_checks(py::module_& module) {
  module.def("check_curve", [](const CurveArrays& curve, const std::string& name) {
    cpu::check_curve(make_curve_view(curve), {name.c_str()});
  });

  module.def("check_landmarks", [](const CurveArrays& curve, bool closed, const std::string& name) {
    cpu::check_landmarks(make_curve_view(curve), closed, {name.c_str()});
  });

  module.def("check_curves",
             [](const Curves& curves, const std::optional<Curves>& others, Options options) {
               options.closed = false;  // Disables the grid size limit for Method::none.
               check_collections(make_curve_views(curves),
                                 others ? std::optional(make_curve_views(*others)) : std::nullopt,
                                 options, "curves");
             });

  module.def(
      "check_sizes",
      [](const Sizes& curves, const std::optional<Sizes>& others, const Options& options,
         const std::string& name) {
        check_collections(make_size_only_views(curves),
                          others ? std::optional(make_size_only_views(*others)) : std::nullopt,
                          options, name.c_str());
      },
      py::arg("curves"), py::arg("others"), py::arg("options"), py::arg("name") = "curves");

  module.def("check_neighbour_count", &cpu::check_neighbour_count);
  module.def("get_paired_count", &cpu::get_paired_count);
  module.def("raise_zero_length_error",
             [](const std::string& name) { cpu::throw_zero_length_error({name.c_str()}); });
}

}  // namespace elasticurve::python
