// Binds the gradient kernel. Pointers arrive as integers.
#include "dispatch/gradient.hpp"

#include "python/bindings.hpp"

namespace elasticurve::cuda {
namespace {

// The addresses of the points, the offsets and the gradients (0 if not requested), the curve count,
// and the largest point count.
using SideFields = std::tuple<Pointer, Pointer, Pointer, int, int>;

GradientSide to_gradient_side(const SideFields& fields, int dim) {
  const auto [points, offsets, gradients, curve_count, max_point_count] = fields;
  return {{Address{points}, Address{offsets}, nullptr, dim},
          curve_count,
          {Address{gradients}, std::int64_t(max_point_count) * dim}};
}

// `alignments` has the addresses that align_pairs has filled for the same pairs.
void run_gradient_job(Session& session, const SideFields& a, const SideFields& b, int dim,
                      const Options& options, int first_pair, int pair_count,
                      const AlignmentPointers& alignments, Pointer distances) {
  const GradientJob job{to_gradient_side(a, dim), to_gradient_side(b, dim), options,
                        to_alignment_output(alignments, first_pair), Address{distances}};
  compute_gradients(session, job, pair_count);
}

}  // namespace

void bind_gradient(pybind11::module_& module) {
  module.def("compute_gradients", &run_gradient_job, ReleaseGil());
}

}  // namespace elasticurve::cuda
