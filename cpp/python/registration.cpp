// The inner steps of registration and smoothing. The Python layer validates the shapes:
// samples are (count, grid size) or (count, grid size, dim), and warps are (count, grid size).
// Python.h must precede the standard headers.
#include "bindings.hpp"
// The core.
#include "geometry/edge_srv.hpp"
#include "row_matrix_conversion.hpp"
#include "runtime/parallel_for.hpp"
#include "statistics/registration.hpp"
#include "statistics/smoothing_spline.hpp"

namespace elasticurve::python {
namespace {

using statistics::LinearInterpolator;
using statistics::RegistrationParameters;
using statistics::RowMatrix;

statistics::GridSamples make_samples_view(const Array& samples) {
  return {samples.data(), std::size_t(samples.shape(0)),
          samples.ndim() > 2 ? int(samples.shape(2)) : 1};
}

struct RegistrationStepArrays {
  Array warps;
  double cost;
  Array next_template;
};

// Holds what is constant during one registration.
class Registrar {
 public:
  Registrar(const Array& grid, double min_slope, double max_shift, double smoothing,
            const Options& options, int workers, const py::object& solve_paths)
      : grid_(grid),
        solve_paths_(solve_paths),
        parameters_{
            make_span(grid_), {min_slope, max_shift}, smoothing, wrap_path_solver(solve_paths_)},
        options_(options),
        workers_(workers) {}

  RegistrationStepArrays step(const Array& samples, const Array& template_values, bool median,
                              py::handle progress) const {
    const statistics::GridSamples view = make_samples_view(samples);
    const double* values = template_values.data();
    const auto result = run_interruptibly(progress, [&](const Monitor& monitor) {
      return statistics::step_registration(view, values, median, parameters_, options_, workers_,
                                           monitor);
    });
    const std::vector shape(samples.shape() + 1, samples.shape() + samples.ndim());
    return {convert_to_array(result.warps), result.cost, Array(shape, result.next_template[0])};
  }

  // The centered warps, and the centering.
  py::tuple center_warps(const Array& warps, const Array& template_values) const {
    const Curve curve = make_points_view(template_values);
    RowMatrix rows = convert_to_row_matrix(warps);
    const RowMatrix centering = run_interruptibly(py::none(), [&](const Monitor& monitor) {
      return statistics::center_warps(rows, curve, parameters_, workers_, monitor);
    });
    return py::make_tuple(convert_to_array(rows), convert_to_array(centering));
  }

  Array apply_centering(const Array& warps, const Array& centering,
                        const Array& template_values) const {
    const Curve curve = make_points_view(template_values);
    RowMatrix rows = convert_to_row_matrix(warps);
    const RowMatrix inner_warps = convert_to_row_matrix(centering);
    run_interruptibly(py::none(), [&](const Monitor& monitor) {
      statistics::apply_centering(rows, inner_warps, curve, parameters_, workers_, monitor);
    });
    return convert_to_array(rows);
  }

  Array compute_warps(const Array& samples, const Array& template_values,
                      py::handle progress) const {
    const statistics::GridSamples view = make_samples_view(samples);
    const double* values = template_values.data();
    return convert_to_array(run_interruptibly(progress, [&](const Monitor& monitor) {
      return statistics::compute_warps(view, values, parameters_, options_, workers_, monitor);
    }));
  }

  Array refine_warps(const Array& warps, const Array& samples, const Array& template_values) const {
    const statistics::GridSamples view = make_samples_view(samples);
    const double* values = template_values.data();
    RowMatrix rows = convert_to_row_matrix(warps);
    run_interruptibly(py::none(), [&](const Monitor& monitor) {
      statistics::refine_warps(rows, view, values, parameters_, options_, workers_, monitor);
    });
    return convert_to_array(rows);
  }

 private:
  Array grid_;
  py::object solve_paths_;
  RegistrationParameters parameters_;
  Options options_;
  int workers_;
};

// Each open curve at sorted fractions of its time span, as (count, fraction count, dim).
// `fractions` has one row for all the curves, or one row per curve.
Array interpolate_curves(const Curves& curves, const Array& fractions) {
  const std::vector<Curve> views = make_curve_views(curves);
  const std::size_t size = fractions.shape(1), dim = views.at(0).dim;
  Array result({views.size(), size, dim});
  std::vector<double> knots;
  cpu::CpuContext context({});
  for (std::size_t index = 0; index < views.size(); ++index) {
    const core::Polyline<double> line(views[index], false);
    const double start = line.get_time(0), span = line.get_time(line.get_edge_count()) - start;
    knots.resize(views[index].count);
    for (int k = 0; k < views[index].count; ++k) knots[k] = (line.get_time(k) - start) / span;
    const core::ArenaScope scope(context);
    const std::span times(fractions.data(fractions.shape(0) > 1 ? index : 0), size);
    LinearInterpolator(context, knots, times)
        .interpolate(views[index].points, int(dim), result.mutable_data(index));
  }
  return result;
}

// Each warp at the same sorted times.
Array interpolate_warps(const Array& warps, const Array& grid, const Array& times) {
  Array result({warps.shape(0), times.size()});
  cpu::CpuContext context({});
  const LinearInterpolator interpolator(context, make_span(grid), make_span(times));
  for (py::ssize_t row = 0; row < warps.shape(0); ++row) {
    interpolator.interpolate(warps.data(row), 1, result.mutable_data(row));
  }
  return result;
}

Array convert_path_to_warp(const Array& path, const Array& grid) {
  std::vector<core::Point> points = convert_to_path<core::Point>(path);
  Array warp(grid.size());
  if (points.empty() || points.back().x != double(grid.size() - 1)) {
    throw py::value_error(
        py::str("path must end at x = {}, the last index of grid").format(grid.size() - 1));
  }
  cpu::CpuContext context({});
  statistics::convert_path_to_warp(context, {points.data(), int(points.size())}, make_span(grid),
                                   warp.mutable_data());
  return warp;
}

// Applies an in-place conversion to a copy of each vector along the last axis.
template <auto kConvert>
Array convert_vectors(const Array& vectors) {
  Array result(std::vector(vectors.shape(), vectors.shape() + vectors.ndim()), vectors.data());
  const int dim = int(vectors.shape(vectors.ndim() - 1));
  if (dim > 0) kConvert(result.mutable_data(), result.size() / dim, dim);
  return result;
}

// The fitted values, the residual sum of squares and its degrees of freedom. `values` has one row
// per sample.
py::tuple fit_smoothing_spline(const Array& values, const Array& steps,
                               const std::optional<Array>& weights, bool closed, int order,
                               double width) {
  const statistics::SplineGrid grid{
      make_span(steps), weights ? make_span(*weights) : statistics::ConstSpan(), closed};
  Array result({values.shape(0), values.shape(1)});
  const double* input = values.data();
  double* out = result.mutable_data();
  const int column_count = int(values.shape(1));
  statistics::SplineFit fit;
  run_interruptibly(py::none(), [&](const Monitor& monitor) {
    cpu::parallel_for(1, 1, monitor, [&](cpu::CpuContext& context, std::int64_t) {
      fit = statistics::fit_smoothing_spline(context, grid, order, width, input, column_count, out);
    });
  });
  return py::make_tuple(result, fit.residual_sum, fit.residual_dof);
}

Array smooth_warp(const Array& warp, const Array& grid, double width) {
  Array result(warp.size(), warp.data());
  statistics::WarpSmoother(make_span(grid), width).smooth(result.mutable_data());
  return result;
}

}  // namespace

void bind_registration(py::module_& module) {
  py::class_<RegistrationStepArrays>(module, "RegistrationStep")
      .def_readonly("warps", &RegistrationStepArrays::warps)
      .def_readonly("cost", &RegistrationStepArrays::cost)
      .def_readonly("next_template", &RegistrationStepArrays::next_template);
  py::class_<Registrar>(module, "Registrar")
      .def(py::init<const Array&, double, double, double, const Options&, int, const py::object&>())
      .def("step", &Registrar::step)
      .def("center_warps", &Registrar::center_warps)
      .def("apply_centering", &Registrar::apply_centering)
      .def("compute_warps", &Registrar::compute_warps)
      .def("refine_warps", &Registrar::refine_warps);
  module.def("fit_smoothing_spline", &fit_smoothing_spline);
  module.def("interpolate_curves", &interpolate_curves);
  module.def("interpolate_warps", &interpolate_warps);
  module.def("convert_path_to_warp", &convert_path_to_warp);
  module.def("convert_edges_to_srv", &convert_vectors<core::convert_edges_to_srv>);
  module.def("convert_srv_to_edges", &convert_vectors<core::convert_srv_to_edges>);
  module.def_submodule("testing").def("smooth_warp", &smooth_warp);
}

}  // namespace elasticurve::python
