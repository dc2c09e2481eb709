#include "batch/gradients.hpp"

#include "runtime/parallel_for.hpp"

namespace elasticurve::cpu {
namespace {

// Below this fraction of the SRVs' norm, the distance needs the residual form, which does not
// cancel.
constexpr double kMinRelativeDistance = 1e-4;

// An open function's SRV, and for each edge the derivative of the gain with respect to it.
class FunctionSide {
 public:
  FunctionSide(CpuContext& context, Curve curve)
      : edge_count(curve.count - 1),
        srv(core::allocate<double>(context, edge_count)),
        gain_gradient(core::allocate<double>(context, edge_count)) {
    for (int edge = 0; edge < edge_count; ++edge) {
      const double step = curve.points[edge + 1] - curve.points[edge], size = std::fabs(step);
      srv[edge] = size > core::kMinEdgeExtent ? std::copysign(std::sqrt(size), step) : 0;
      gain_gradient[edge] = 0;
      length += size;
    }
  }

  // By the midpoint, since rounding may put an end of the segment just outside its edge.
  int get_edge(double from, double to) const {
    return std::min(int((from + to) / 2), edge_count - 1);
  }

  // Differentiates distance^2 = length_a + length_b - 2 gain. An edge of zero length contributes 0.
  void write_gradient(double distance, double* out) const {
    const double factor = 0.5 / distance;
    double previous = 0;
    for (int edge = 0; edge < edge_count; ++edge) {
      const double q = srv[edge];
      const double current = q != 0 ? factor * ((q - gain_gradient[edge]) / std::fabs(q)) : 0;
      out[edge] = previous - current;
      previous = current;
    }
    out[edge_count] = previous;
  }

  const int edge_count;
  double *const srv, *const gain_gradient;
  double length = 0;
};

// The general code takes longer than aligning two smooth functions. Returns false, and writes
// nothing, if the pair needs it.
bool try_write_function_gradients(CpuContext& context, Curve a, Curve b, const Alignment& alignment,
                                  const Options& options, double* gradient_a, double* gradient_b) {
  if (a.dim != 1 || options.closed || options.ignore_scale || alignment.reversed ||
      alignment.rotation[0] < 0 || !(gradient_a || gradient_b))
    return false;
  core::ArenaScope scope(context);
  const FunctionSide first(context, a), second(context, b);
  if (!(alignment.distance > kMinRelativeDistance * std::sqrt(first.length + second.length)))
    return false;
  for (std::size_t segment = 1; segment < alignment.path.size(); ++segment) {
    const auto &from = alignment.path[segment - 1], &to = alignment.path[segment];
    const int i = first.get_edge(from[0], to[0]), j = second.get_edge(from[1], to[1]);
    const double weight = std::sqrt((to[0] - from[0]) * (to[1] - from[1]));
    first.gain_gradient[i] += weight * second.srv[j];
    second.gain_gradient[j] += weight * first.srv[i];
  }
  if (gradient_a) first.write_gradient(alignment.distance, gradient_a);
  if (gradient_b) second.write_gradient(alignment.distance, gradient_b);
  return true;
}

}  // namespace

void write_pair_gradients(std::span<const Curve> curves, std::span<const Curve> others,
                          std::span<const Alignment> alignments, const Options& options,
                          int workers, const Monitor& monitor,
                          core::PaddedGradients curve_gradients,
                          core::PaddedGradients other_gradients) {
  parallel_for(alignments.size(), workers, monitor, [&](CpuContext& context, std::int64_t pair) {
    const Curve a = curves[pair % curves.size()], b = others[pair % others.size()];
    const Alignment& alignment = alignments[pair];
    double* gradient_a = curve_gradients.prepare_pair(context, pair, a);
    double* gradient_b = other_gradients.prepare_pair(context, pair, b);
    if (try_write_function_gradients(context, a, b, alignment, options, gradient_a, gradient_b))
      return;
    const core::MatchingView matching{alignment.distance, alignment.path.front().data(),
                                      int(alignment.path.size()), alignment.rotation.data(),
                                      alignment.reversed};
    core::write_gradients(context, a, b, matching, options, gradient_a, gradient_b);
  });
}

}  // namespace elasticurve::cpu
