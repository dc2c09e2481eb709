#include "statistics/template_aligner.hpp"

#include "alignment/summary.hpp"
#include "validation/checks.hpp"

namespace elasticurve::statistics {
namespace {

Options fix_pose(Options options) {
  options.closed = options.ignore_rotation = options.ignore_scale = false;
  options.ignore_reflection = options.ignore_direction = false;
  return options;
}

// Lowers the alignment's cost by the optimal rotation for its path, and returns that rotation.
const double* fit_curve_rotation(cpu::CpuContext& context, core::PairAlignment& alignment,
                                 int dim) {
  const core::SrvPair pair{alignment.first->srv, alignment.second->srv, dim, false};
  core::PoseCandidate& candidate = alignment.candidate;
  if (pair.u.count == 0 || pair.v.count == 0 || candidate.cost <= core::kRoundingCost) {
    return nullptr;
  }
  double* rotation = candidate.rotation = core::allocate<double>(context, dim * dim);
  core::fit_rotation(context, pair, candidate);
  // If the pair was swapped, the fit rotates the template, so the curve needs the transpose.
  for (int row = 0; alignment.swapped && row < dim; ++row) {
    for (int k = 0; k < row; ++k) std::swap(rotation[row * dim + k], rotation[k * dim + row]);
  }
  return rotation;
}

}  // namespace

TemplateAligner::TemplateAligner(Curve template_curve, const Options& options)
    : options_(fix_pose(options)),
      preparation_(core::get_preparation_parameters(options_, template_curve.dim)),
      rotation_dim_(core::uses_rotation(options, template_curve.dim) ? template_curve.dim : 0) {
  cpu::check_curve(template_curve, {"template"});
  cpu::check_options(options_, template_curve.dim);
  storage_.resize(
      core::get_prepared_storage_size(template_curve.count, template_curve.dim, preparation_));
  template_ = core::prepare_curve(template_curve, preparation_, storage_.data());
}

TemplateAlignment TemplateAligner::align(cpu::CpuContext& context, Curve curve) const {
  cpu::check_grid_size(template_.point_count, curve.count, options_);
  double* storage = core::allocate<double>(
      context, core::get_prepared_storage_size(curve.count, curve.dim, preparation_));
  const core::PreparedCurve prepared = core::prepare_curve(curve, preparation_, storage);
  core::PairAlignment alignment =
      core::align_prepared_curves(context, template_, prepared, curve.dim, options_);
  const double* rotation =
      rotation_dim_ > 0 ? fit_curve_rotation(context, alignment, rotation_dim_) : nullptr;
  auto* points = core::allocate<core::Point>(
      context, core::get_output_path_capacity(template_.point_count, curve.count, options_));
  return {{points, core::write_output_path(alignment, points)}, alignment.get_distance(), rotation};
}

TemplateAlignment score_path(cpu::CpuContext& context, Curve template_curve, Curve curve,
                             core::Path path, const Options& options) {
  core::PreparationParameters preparation =
      core::get_preparation_parameters(fix_pose(options), curve.dim);
  preparation.keep_times = true;  // It keeps every edge, so that the path's indices apply.
  const auto prepare = [&](Curve input) {
    const std::size_t size = core::get_prepared_storage_size(input.count, input.dim, preparation);
    return core::prepare_curve(input, preparation, core::allocate<double>(context, size));
  };
  const core::PreparedCurve first = prepare(template_curve), second = prepare(curve);
  core::PairAlignment alignment{};
  alignment.first = &first, alignment.second = &second;
  alignment.candidate.path = path;
  alignment.candidate.cost = core::compute_path_cost(context, path, first.srv, second.srv);
  const double* rotation = core::uses_rotation(options, curve.dim)
                               ? fit_curve_rotation(context, alignment, curve.dim)
                               : nullptr;
  return {path, alignment.get_distance(), rotation};
}

}  // namespace elasticurve::statistics
