#include "statistics/mean_step.hpp"

#include "runtime/parallel_for.hpp"
#include "statistics/template_update.hpp"
#include "statistics/timed_polyline.hpp"

namespace elasticurve::statistics {
namespace {

bool has_length(const RowMatrix& polyline) {
  for (std::size_t vertex = 0; vertex < polyline.get_row_count(); ++vertex) {
    for (int k = 0; k + 1 < polyline.get_column_count(); ++k) {
      if (polyline[vertex][k] != 0) return true;
    }
  }
  return false;
}

}  // namespace

MeanState make_mean_state(Curve template_curve, std::span<const Curve> curves,
                          std::span<const Alignment> alignments, const Options& options) {
  MeanState state{make_timed_polyline(template_curve, options), {}};
  state.matchings.reserve(curves.size());
  for (std::size_t index = 0; index < curves.size(); ++index) {
    state.matchings.push_back(make_matching(curves[index], alignments[index], options));
  }
  return state;
}

std::optional<MeanState> step_mean(const MeanState& state, std::span<const double> weights,
                                   const MeanStepParameters& parameters, const Options& options,
                                   int workers, const Monitor& monitor) {
  const int edge_count = int(state.template_polyline.get_row_count()) - 1;
  const auto average = parameters.split_edges ? average_between_breakpoints : average_over_edges;
  TemplateUpdate update;
  // A single job: serial sums do not depend on `workers`, and the context makes them interruptible.
  cpu::parallel_for(1, 1, monitor, [&](cpu::CpuContext& context, std::int64_t) {
    update = update_template(context, state.template_polyline,
                             average(context, state.matchings, weights, edge_count),
                             parameters.max_edge_count, options);
  });
  if (options.ignore_scale && !has_length(update.polyline)) return std::nullopt;

  const int vertex = int(parameters.cut_fraction * double(update.previous_positions.size()));
  std::vector<Matching> matchings = update_matchings(
      state.matchings, update.polyline, {vertex, update.previous_positions.at(vertex)}, options,
      workers, monitor, parameters.solve_paths);
  return MeanState{std::move(update.polyline), std::move(matchings)};
}

}  // namespace elasticurve::statistics
