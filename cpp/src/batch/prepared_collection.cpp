#include "batch/prepared_collection.hpp"

#include <stdexcept>

#include "runtime/parallel_for.hpp"
#include "validation/landmark_checks.hpp"

namespace elasticurve::cpu {

// Below about a millisecond of work, threads would cost more than they save.
constexpr std::size_t kMinParallelStorageSize = 200'000;

PreparedCollection::PreparedCollection(std::span<const Curve> curves, const char* argument,
                                       bool indexed)
    : curves_(curves), argument_(argument), indexed_(indexed) {
  for (std::int64_t k = 0; k < size(); ++k) {
    check_curve(curves[k], get_label(k));
    check_dimension(curves[k].dim, get_label(k), get_dim(), get_label(0));
    if (curves[k].landmark_count != curves[0].landmark_count)
      throw_landmark_count_error(curves[k], get_label(k), curves[0], get_label(0));
    second_max_point_count_ =
        std::max(second_max_point_count_, std::min(max_point_count_, curves[k].count));
    max_point_count_ = std::max(max_point_count_, curves[k].count);
  }
}

void PreparedCollection::check_against(const PreparedCollection& others,
                                       const Options& options) const {
  if (size() == 0 || others.size() == 0) return check_options(options, 1);
  check_dimension(others.get_dim(), others.get_label(0), get_dim(), get_label(0));
  check_options(options, get_dim());
  check_grid_size(max_point_count_,
                  &others == this ? second_max_point_count_ : others.max_point_count_, options);
  if (options.partial && (has_landmarks() || others.has_landmarks()))
    throw std::invalid_argument("partial=True is not available for curves with landmarks");
  if (others.curves_[0].landmark_count != curves_[0].landmark_count)
    throw_landmark_count_error(others.curves_[0], others.get_label(0), curves_[0], get_label(0));
  if (has_landmarks()) check_landmark_options(options);
  if (!options.ignore_scale) return;
  for (const PreparedCollection* collection : {this, &others}) {
    for (std::int64_t k = 0; k < collection->size(); ++k)
      check_has_length(collection->curves_[k], collection->get_label(k));
  }
}

void PreparedCollection::prepare(const Options& options, int workers, const Monitor& monitor) {
  const core::PreparationParameters parameters =
      core::get_preparation_parameters(options, size() > 0 ? get_dim() : 1);
  std::vector<std::size_t> offsets(curves_.size() + 1);
  for (std::size_t k = 0; k < curves_.size(); ++k) {
    offsets[k + 1] =
        offsets[k] + core::get_prepared_storage_size(curves_[k].count, get_dim(), parameters);
  }
  storage_.reset(new double[offsets.back()]);
  prepared_.resize(curves_.size());
  const int thread_count = offsets.back() < kMinParallelStorageSize ? 1 : workers;
  parallel_for(size(), thread_count, make_preparation_monitor(monitor),
               [&](CpuContext& context, std::int64_t k) {
                 prepared_[k] =
                     core::prepare_curve(curves_[k], parameters, storage_.get() + offsets[k]);
                 context.check_cancellation((offsets[k + 1] - offsets[k]) *
                                            (parameters.canonical_frame ? get_dim() : 1));
               });
}

void PreparedCollection::split_curves(const Options& options, int workers, const Monitor& monitor) {
  if (size() == 0) return;
  for (std::int64_t k = 0; k < size(); ++k)
    check_landmarks(curves_[k], options.closed, get_label(k));
  const core::PreparationParameters parameters =
      core::get_preparation_parameters(options, get_dim());
  split_.resize(curves_.size());
  const std::size_t storage_size =
      size() * core::get_prepared_storage_size(max_point_count_, get_dim(), parameters);
  parallel_for(size(), storage_size < kMinParallelStorageSize ? 1 : workers,
               make_preparation_monitor(monitor), [&](CpuContext& context, std::int64_t k) {
                 split_[k] = core::split_at_landmarks(curves_[k], parameters);
                 context.check_cancellation(std::int64_t(curves_[k].count) * (get_dim() + 3));
               });
}

}  // namespace elasticurve::cpu
