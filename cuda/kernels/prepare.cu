// Checks each curve and makes its unit SRV, in both precisions.
#include "alignment/parameters.hpp"
#include "kernels/thread_context.cuh"
#include "primitives/launch.cuh"

namespace elasticurve::cuda {

// Returns the edge count, or kInvalidCurve.
template <class Real>
EC_FORCE_INLINE int prepare_curve(const PrepareTask<Real>& task, int index, int dim) {
  BasicCurve<Real> curve = task.input.get_curve(index);
  curve.dim = dim;
  count_work(curve.count);
  if (core::find_out_of_range_value(curve) >= 0) return kInvalidCurve;
  const std::int64_t* offsets = task.storage_offsets + index;
  ThreadContext context(task.storage + offsets[0], offsets[1] - offsets[0]);
  const auto parameters = core::get_preparation_parameters(task.options, curve.dim);
  const core::PreparedCurve prepared = core::prepare_curve(
      curve, parameters,
      core::allocate<double>(context,
                             core::get_prepared_storage_size(curve.count, curve.dim, parameters)));
  task.curves[index] = {prepared, core::convert_to_float(context, prepared.srv)};
  return task.options.ignore_scale && prepared.spatial_norm == 0 ? kInvalidCurve
                                                                 : prepared.srv.count;
}

template <class Real>
EC_FORCE_INLINE void run_warp(const PrepareTask<Real>& task) {
  for_each_item(task.curve_count, [&](int index) __attribute__((always_inline)) {
    // A constant dimension removes the loops over coordinates, which are most of the instructions.
    const int dim = task.input.dim;
    task.edge_counts[index] = dim == 2   ? prepare_curve(task, index, 2)
                              : dim == 3 ? prepare_curve(task, index, 3)
                                         : prepare_curve(task, index, dim);
  });
}

EC_INSTANTIATE_KERNEL(PrepareTask<float>);
EC_INSTANTIATE_KERNEL(PrepareTask<double>);

}  // namespace elasticurve::cuda
