// Distances and alignments, run without the GIL.
#include "bindings.hpp"

namespace elasticurve::python {
namespace {

// A struct sequence has named fields, and is as cheap to build and to read as a tuple.
py::handle bind_alignment_result(py::module_& module) {
  static PyStructSequence_Field fields[] = {{"distance", nullptr},    {"angle", nullptr},
                                            {"path", nullptr},        {"rotation", nullptr},
                                            {"reversed", nullptr},    {"proven", nullptr},
                                            {"history", nullptr},     {"converged", nullptr},
                                            {"lower_bound", nullptr}, {}};
  static PyStructSequence_Desc description{"elasticurve._core.AlignmentResult", nullptr, fields,
                                           int(std::size(fields)) - 1};
  // The reference is never released, so the handle stays valid.
  const py::handle type(reinterpret_cast<PyObject*>(PyStructSequence_NewType(&description)));
  if (!type) throw py::error_already_set();
  module.attr("AlignmentResult") = type;
  return type;
}

py::object convert_alignment(py::handle type, const Alignment& alignment, py::ssize_t dim) {
  py::object values[] = {
      py::float_(alignment.distance),
      py::float_(alignment.angle),
      Array({py::ssize_t(alignment.path.size()), py::ssize_t(2)}, alignment.path.front().data()),
      Array({dim, dim}, alignment.rotation.data()),
      py::bool_(alignment.reversed),
      py::bool_(alignment.proven),
      alignment.history.empty() ? py::object(py::none())
                                : Array(alignment.history.size(), alignment.history.data()),
      py::bool_(alignment.converged),
      py::float_(alignment.lower_bound)};
  PyObject* result = PyStructSequence_New(reinterpret_cast<PyTypeObject*>(type.ptr()));
  if (!result) throw py::error_already_set();
  py::ssize_t index = 0;
  for (py::object& value : values) PyStructSequence_SetItem(result, index++, value.release().ptr());
  return py::reinterpret_steal<py::object>(result);
}

}  // namespace

void bind_comparisons(py::module_& module) {
  const py::handle result_type = bind_alignment_result(module);

  module.def("distance", [](const CurveArrays& a, const CurveArrays& b, const Options& options) {
    const Curve first = make_curve_view(a), second = make_curve_view(b);
    return run_interruptibly(py::none(), [&](const Monitor& monitor) {
      return distance(first, second, options, monitor);
    });
  });

  module.def(
      "align", [result_type](const CurveArrays& a, const CurveArrays& b, const Options& options) {
        const Curve first = make_curve_view(a), second = make_curve_view(b);
        const Alignment alignment = run_interruptibly(py::none(), [&](const Monitor& monitor) {
          return align(first, second, options, monitor);
        });
        return convert_alignment(result_type, alignment, first.dim);
      });

  module.def("align_pairs", [result_type](const Curves& curves, const Curves& others,
                                          const Options& options, int workers,
                                          const py::object& progress) {
    const std::vector<Curve> first = make_curve_views(curves), second = make_curve_views(others);
    const auto alignments = run_interruptibly(progress, [&](const Monitor& monitor) {
      return align(first, second, options, workers, monitor);
    });
    py::list results;
    for (const Alignment& alignment : alignments)
      results.append(convert_alignment(result_type, alignment, first[0].dim));
    return results;
  });

  module.def("nearest", [](const Curves& curves, const std::optional<Curves>& others, int k,
                           const Options& options, int workers, const py::object& progress) {
    const std::vector<Curve> rows = make_curve_views(curves),
                             columns = others ? make_curve_views(*others) : rows;
    const auto neighbours = run_interruptibly(progress, [&](const Monitor& monitor) {
      return others ? nearest(rows, columns, k, options, workers, monitor)
                    : nearest(rows, k, options, workers, monitor);
    });
    Array distances({rows.size(), std::size_t(k)});
    py::array_t<std::int64_t> indices({rows.size(), std::size_t(k)});
    for (std::size_t index = 0; index < neighbours.size(); ++index) {
      distances.mutable_data()[index] = neighbours[index].distance;
      indices.mutable_data()[index] = neighbours[index].index;
    }
    return py::make_tuple(distances, indices);
  });

  module.def("pairwise", [](const Curves& curves, const std::optional<Curves>& others,
                            const Options& options, int workers, const py::object& progress) {
    const std::vector<Curve> rows = make_curve_views(curves),
                             columns = others ? make_curve_views(*others) : rows;
    Array matrix({rows.size(), columns.size()});
    double* out = matrix.mutable_data();
    run_interruptibly(progress, [&](const Monitor& monitor) {
      others ? pairwise(rows, columns, out, options, workers, monitor)
             : pairwise(rows, out, options, workers, monitor);
    });
    return matrix;
  });
}

}  // namespace elasticurve::python
