// Distances together with their gradients, computed without the GIL.
#include "batch/gradients.hpp"

#include "bindings.hpp"
#include "validation/checks.hpp"

namespace elasticurve::python {
namespace {

Array allocate_like(const Array& array) {
  return Array(std::vector(array.shape(), array.shape() + array.ndim()));
}

// Returns the distance and the two gradients, each in the shape of its curve's points.
py::tuple compute_gradient(const CurveArrays& a, const CurveArrays& b, const Options& options) {
  const Curve first = make_curve_view(a), second = make_curve_view(b);
  Array gradient_a = allocate_like(a.first), gradient_b = allocate_like(b.first);
  const core::PaddedGradients out_a{gradient_a.mutable_data(), gradient_a.size()},
      out_b{gradient_b.mutable_data(), gradient_b.size()};
  const double distance = run_interruptibly(py::none(), [&](const Monitor& monitor) {
    const Alignment alignment = align(first, second, options, monitor);
    cpu::write_pair_gradients({&first, 1}, {&second, 1}, {&alignment, 1}, options, 1, monitor,
                              out_a, out_b);
    return alignment.distance;
  });
  return py::make_tuple(distance, gradient_a, gradient_b);
}

// An array of shape (pair_count, largest point count, dim), or None if it is not requested.
struct GradientArray {
  py::object array = py::none();
  core::PaddedGradients view{};

  GradientArray(std::span<const Curve> curves, py::ssize_t pair_count, bool is_requested) {
    if (!is_requested) return;
    const Curve longest = curves.empty() ? Curve{} : std::ranges::max(curves, {}, &Curve::count);
    Array values({pair_count, py::ssize_t(longest.count), py::ssize_t(longest.dim)});
    view = {values.mutable_data(), std::int64_t(longest.count) * longest.dim};
    array = values;
  }
};

// Returns the distances and each side's gradients.
py::tuple compute_pair_gradients(const Curves& curves, const Curves& others, const Options& options,
                                 int workers, std::pair<bool, bool> is_requested) {
  const std::vector<Curve> first = make_curve_views(curves), second = make_curve_views(others);
  const py::ssize_t pair_count = cpu::get_paired_count(first.size(), second.size());
  const GradientArray curve_gradients(first, pair_count, is_requested.first),
      other_gradients(second, pair_count, is_requested.second);
  Array distances(pair_count);
  double* distance_values = distances.mutable_data();
  run_interruptibly(py::none(), [&](const Monitor& monitor) {
    const std::vector<Alignment> alignments = align(first, second, options, workers, monitor);
    std::ranges::transform(alignments, distance_values, &Alignment::distance);
    cpu::write_pair_gradients(first, second, alignments, options, workers, monitor,
                              curve_gradients.view, other_gradients.view);
  });
  return py::make_tuple(distances, curve_gradients.array, other_gradients.array);
}

}  // namespace

void bind_gradients(py::module_& module) {
  module.def("compute_gradient", &compute_gradient);
  module.def("compute_pair_gradients", &compute_pair_gradients);
}

}  // namespace elasticurve::python
