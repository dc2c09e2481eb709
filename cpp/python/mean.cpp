// The inner steps of the Karcher mean. The Python layer validates the curves and the shapes.
#include "row_matrix_conversion.hpp"
#include "runtime/parallel_for.hpp"
#include "statistics/mean_step.hpp"
#include "statistics/simplification.hpp"
#include "statistics/template_update.hpp"
#include "statistics/timed_polyline.hpp"

namespace elasticurve::python {
namespace {

using statistics::Matching;
using statistics::MeanState;
using statistics::RowMatrix;

// `alignments` holds objects with the attributes of elasticurve.Alignment.
MeanState create_mean_state(const CurveArrays& template_curve, const Curves& curves,
                            const py::sequence& alignments, const Options& options) {
  std::vector<Alignment> converted(curves.size());
  for (std::size_t index = 0; index < curves.size(); ++index) {
    const py::object source = alignments[index];
    const Array rotation = source.attr("rotation").cast<Array>();
    Alignment& alignment = converted[index];
    alignment.distance = source.attr("distance").cast<double>();
    alignment.path = convert_to_path<std::array<double, 2>>(source.attr("path").cast<Array>());
    alignment.rotation.assign(rotation.data(), rotation.data() + rotation.size());
    alignment.reversed = source.attr("reversed").cast<bool>();
  }
  return statistics::make_mean_state(make_curve_view(template_curve), make_curve_views(curves),
                                     converted, options);
}

Array get_distances(const MeanState& state) {
  Array distances(state.matchings.size());
  std::ranges::transform(state.matchings, distances.mutable_data(), &Matching::distance);
  return distances;
}

std::optional<MeanState> step_mean(const MeanState& state, const Array& weights, int max_edge_count,
                                   bool split_edges, double cut_fraction, const Options& options,
                                   int workers, py::handle solve_paths) {
  const statistics::MeanStepParameters parameters{max_edge_count, split_edges, cut_fraction,
                                                  wrap_path_solver(solve_paths)};
  const std::span<const double> weight_values = make_span(weights);
  return run_interruptibly(py::none(), [&](const Monitor& monitor) {
    return statistics::step_mean(state, weight_values, parameters, options, workers, monitor);
  });
}

// The timed polyline through a subset of the curve's vertices.
Array simplify_curve(const CurveArrays& curve, int max_edge_count, const Options& options) {
  const RowMatrix polyline = statistics::make_timed_polyline(make_curve_view(curve), options);
  std::vector<std::size_t> vertices;
  run_interruptibly(py::none(), [&](const Monitor& monitor) {
    cpu::parallel_for(1, 1, monitor, [&](cpu::CpuContext& context, std::int64_t) {
      vertices = statistics::simplify_polyline(context, statistics::compute_timed_edges(polyline),
                                               max_edge_count, options);
    });
  });
  vertices.push_back(polyline.get_row_count() - 1);
  RowMatrix simplified(vertices.size(), polyline.get_column_count());
  for (std::size_t row = 0; row < vertices.size(); ++row) {
    std::copy_n(polyline[vertices[row]], polyline.get_column_count(), simplified[row]);
  }
  return convert_to_array(simplified);
}

Array make_strictly_increasing(const py::array_t<double>& times, double start, double end) {
  const auto input = times.unchecked<1>();
  Array result(input.size());
  for (py::ssize_t k = 0; k < input.size(); ++k) result.mutable_data()[k] = input(k);
  statistics::make_strictly_increasing({result.mutable_data(), std::size_t(result.size())}, start,
                                       end);
  return result;
}

// A (polyline, path, distance) tuple for each matching.
py::list get_matchings(const MeanState& state) {
  py::list matchings;
  for (const Matching& matching : state.matchings) {
    const Array path({matching.path.size(), std::size_t(2)}, &matching.path.front().x);
    matchings.append(py::make_tuple(convert_to_array(matching.polyline), path, matching.distance));
  }
  return matchings;
}

// The positions, widths and timed SRV of the intervals.
py::tuple average_matchings(const MeanState& state, const Array& weights, bool split_edges) {
  cpu::CpuContext context({});
  const auto average =
      split_edges ? statistics::average_between_breakpoints : statistics::average_over_edges;
  const statistics::IntervalAverages averages =
      average(context, state.matchings, make_span(weights),
              int(state.template_polyline.get_row_count()) - 1);
  return py::make_tuple(convert_to_array(averages.positions), convert_to_array(averages.widths),
                        convert_to_array(averages.srv));
}

MeanState update_matchings(const MeanState& state, const Array& template_polyline, int vertex,
                           double previous_position, const Options& options) {
  const RowMatrix polyline = convert_to_row_matrix(template_polyline);
  return {polyline, statistics::update_matchings(state.matchings, polyline,
                                                 {vertex, previous_position}, options, 1, {})};
}

}  // namespace

void bind_mean(py::module_& module) {
  py::class_<MeanState>(module, "MeanState")
      .def(py::init(&create_mean_state))
      .def_property_readonly(
          "template_polyline",
          [](const MeanState& state) { return convert_to_array(state.template_polyline); })
      .def_property_readonly("distances", &get_distances);
  module.def("step_mean", &step_mean);
  module.def("simplify_curve", &simplify_curve);
  module.def("make_strictly_increasing", &make_strictly_increasing);

  py::module_ testing = module.def_submodule("testing");
  testing.def("get_matchings", &get_matchings);
  testing.def("average_matchings", &average_matchings);
  testing.def("update_matchings", &update_matchings);
}

}  // namespace elasticurve::python
