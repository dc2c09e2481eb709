// The optimal alignment of two prepared curves under all the options.
#pragma once

#include "alignment/parameters.hpp"
#include "pose/closed/closed_alignment.hpp"
#include "pose/pose_search.hpp"
#include "pose/resnet_pose.hpp"

namespace elasticurve::cpu {
class CpuContext;
}

namespace elasticurve::core {

// A reflection or reversal of the second curve, which no rotation produces.
struct Variant {
  bool mirrored, reversed;
};

inline constexpr int kVariantCount = 4;
constexpr Variant get_variant(int index) { return {index % 2 == 1, index / 2 == 1}; }

constexpr int get_alignment_path_capacity(int n, int m, const Options& options) {
  return options.method == Method::resnet ? get_resnet_path_capacity(n, m, options.training)
                                          : get_path_capacity(n, m);
}

constexpr int get_history_capacity(const Options& options) {
  return options.method == Method::resnet ? options.training.steps + 1 : 0;
}

// `cost` is that of the unit-norm SRVs. The optimal path does not depend on the sizes, and this
// form does not cancel.
EC_DEVICE double get_distance(const PreparedCurve& a, const PreparedCurve& b, double cost) {
  return std::sqrt(square(a.size - b.size) + a.size * b.size * max(cost, 0.));
}

// The largest relative gap of a distance that counts as proven.
inline constexpr double kProvenGap = 1e-6;

struct PairAlignment {
  const PreparedCurve *first,
      // In the order of compare_prepared_curves. The other fields refer to this order.
      *second;
  bool swapped;  // Whether `first` is the caller's b.
  Variant variant;
  PoseCandidate candidate;
  // No path and pose costs less than both this and the candidate.
  double cost_bound;
  CostHistory history;

  EC_DEVICE double get_distance() const { return convert_cost_to_distance(candidate.cost); }

  EC_DEVICE double get_lower_bound() const {
    return convert_cost_to_distance(min(cost_bound, candidate.cost));
  }

  // Gains are near 1, so rounding hides an absolute gap of 1e-12 in the cost.
  EC_DEVICE bool is_gap_closed() const {
    return get_lower_bound() >= (1 - kProvenGap * (1 + 1e-6)) * get_distance() ||
           cost_bound >= candidate.cost - 1e-12;
  }

  EC_DEVICE double convert_cost_to_distance(double cost) const {
    return core::get_distance(*first, *second, cost);
  }
};

constexpr bool is_variant_allowed(const Options& options, int dim, Variant variant) {
  // Outlines are traced counter-clockwise, so a mirror image is traced in the opposite direction.
  const bool is_outline = options.closed && dim == 2;
  return (!variant.mirrored || options.ignore_reflection) &&
         (!variant.reversed || options.ignore_direction || (variant.mirrored && is_outline));
}

// The margin keeps a symmetric shape unmirrored when its mirror image ties up to rounding.
constexpr bool is_better_variant(double cost, double incumbent_cost) {
  return cost < incumbent_cost * (1 - 1e-12) - 1e-28;
}

// Mirroring negates the last of the `dim` spatial coordinates.
template <class Context>
EC_DEVICE SrvView apply_variant(Context& context, SrvView srv, int dim, Variant variant) {
  if (!variant.mirrored && !variant.reversed) return srv;
  double* data = allocate<double>(context, std::size_t(srv.count) * srv.dim);
  context.for_each(srv.count, [&](int edge) {
    const double* from = srv[variant.reversed ? srv.count - 1 - edge : edge];
    for (int k = 0; k < srv.dim; ++k) {
      const bool is_negated = k < dim && variant.reversed != (variant.mirrored && k == dim - 1);
      data[std::size_t(edge) * srv.dim + k] = is_negated ? -from[k] : from[k];
    }
  });
  return {data, srv.count, srv.dim};
}

template <class Context>
EC_DEVICE SrvPair make_srv_pair(Context& context, const PairAlignment& alignment, Variant variant,
                                int dim, const Options& options) {
  return {alignment.first->srv, apply_variant(context, alignment.second->srv, dim, variant),
          uses_rotation(options, dim) ? dim : 0, options.closed};
}

// The rotation that undoes the two canonical frames.
template <class Context>
EC_DEVICE double* make_input_rotation(Context& context, const PairAlignment& alignment, int dim) {
  double* rotation = allocate<double>(context, dim * dim);
  context.for_each(dim * dim, [&](int entry) {
    rotation[entry] = dot(alignment.first->frame + entry / dim * dim,
                          alignment.second->frame + entry % dim * dim, dim);
  });
  return rotation;
}

// Returns a bound: no path and pose of this variant has a cost below all of it, `candidate` and
// `incumbent_cost`. It is kInfiniteCost for the exact optimum, and 0 without a proof.
template <class Context>
EC_NOINLINE double align_variant(Context& context, const PairAlignment& alignment,
                                 const SrvPair& pair, bool reversed, const Options& options,
                                 double incumbent_cost, PoseCandidate& candidate,
                                 CostHistory& history) {
  const PreparedCurve &a = *alignment.first, &b = *alignment.second;
  const VertexTimes times_a{a.times, a.edge_count, false}, times_b{b.times, b.edge_count, reversed};
  if (options.method == Method::resnet) {
    align_by_network(context, pair, times_a, times_b, options.training, options.effort, candidate,
                     history);
    return 0;
  }
  if (options.method == Method::none) {
    align_unwarped(context, pair, times_a, times_b, candidate);
    return 0;
  }
  const SearchParameters search = get_search_parameters(options);
  if (!pair.closed && pair.rotation_dim == 0) {
    fit_path(context, pair, search.solver,
             {.threshold = max(convert_cost_to_gain(incumbent_cost), 0.)}, candidate);
    return kInfiniteCost;
  }
  if (pair.rotation_dim > 2 ||
      (pair.rotation_dim == 2 && (!pair.closed || options.method == Method::dp))) {
    return optimize_rotation(context, pair, search,
                             make_input_rotation(context, alignment, pair.rotation_dim),
                             incumbent_cost, candidate);
  }
  if (pair.rotation_dim == 0 && has_few_start_vertices(pair, options.effort)) {
    try_all_start_vertices(context, pair, search.solver, candidate);
    return kInfiniteCost;
  }
  if (options.method == Method::dp) {
    search_poses(context, pair, search, candidate);
    return 0;
  }
  return align_closed_curves(
      context, pair, search.solver,
      {.gap = options.tolerance == kAutoTolerance ? kDefaultClosedGap : options.tolerance,
       .cost_offset = square(a.size - b.size) / (a.size * b.size),
       .incumbent_cost = incumbent_cost,
       .max_rotated_gain = a.spatial_norm * b.spatial_norm,
       .effort = options.effort},
      candidate);
}

#if !defined(__CUDACC__)
// Instantiated once, in pair_alignment.cpp, to shorten the build.
extern template double align_variant(cpu::CpuContext&, const PairAlignment&, const SrvPair&, bool,
                                     const Options&, double, PoseCandidate&, CostHistory&);
#endif

// kInfiniteCost unless u and v have the same edge count and the same first value.
template <class Context>
EC_DEVICE double compute_diagonal_cost(Context& context, SrvView u, SrvView v) {
  if (u.count != v.count || square(u.data[0] - v.data[0]) > kRoundingCost) return kInfiniteCost;
  return context.reduce_sum(u.count, [&](int edge) {
    double sum = 0;
    for (int k = 0; k < u.dim; ++k) sum += square(u[edge][k] - v[edge][k]);
    return sum;
  });
}

// The cost of a pair that needs no solver, or kInfiniteCost. Equal curves match vertex to vertex,
// and against a zero-length curve all paths cost the same. `order` is the result of
// compare_prepared_curves.
template <class Context>
EC_DEVICE double get_trivial_cost(Context& context, const PreparedCurve& a, const PreparedCurve& b,
                                  int order) {
  if (order == 0) return 0;
  if (a.srv.count == 0 || b.srv.count == 0) return 2;
  const double cost = a.times ? kInfiniteCost : compute_diagonal_cost(context, a.srv, b.srv);
  return cost <= kRoundingCost ? cost : kInfiniteCost;
}

// Allocates an alignment and its path. It is complete if its cost is below kInfiniteCost.
template <class Context>
EC_DEVICE PairAlignment initialize_alignment(Context& context, const PreparedCurve& a,
                                             const PreparedCurve& b, int dim,
                                             const Options& options) {
  const int order = compare_prepared_curves(a, b);
  const int capacity = get_alignment_path_capacity(a.srv.count, b.srv.count, options);
  PairAlignment alignment{
      .first = order > 0 ? &b : &a,
      .second = order > 0 ? &a : &b,
      .swapped = order > 0,
      .variant = {},
      .candidate = allocate_candidate(context, uses_rotation(options, dim) ? dim : 0, capacity),
      .cost_bound = options.method == Method::exact ? kInfiniteCost : 0,
      .history = {allocate<double>(context, get_history_capacity(options)), 0, true}};
  alignment.candidate.cost = get_trivial_cost(context, a, b, order);
  if (alignment.candidate.cost == kInfiniteCost) return alignment;
  const int n = alignment.first->srv.count;
  context.for_each(n + 1,
                   [&](int k) { alignment.candidate.path.points[k] = {double(k), double(k)}; });
  alignment.candidate.path.size = n + 1;
  alignment.history.count = options.method == Method::resnet;
  context.for_each(alignment.history.count,
                   [&](int) { alignment.history.costs[0] = alignment.candidate.cost; });
  return alignment;
}

// The result is allocated from `context`. `dim` is that of the input curves.
template <class Context>
EC_DEVICE PairAlignment align_prepared_curves(Context& context, const PreparedCurve& a,
                                              const PreparedCurve& b, int dim,
                                              const Options& options) {
  PairAlignment alignment = initialize_alignment(context, a, b, dim, options);
  if (alignment.candidate.cost < kInfiniteCost) return alignment;
  const int rotation_dim = uses_rotation(options, dim) ? dim : 0;
  const int capacity = get_alignment_path_capacity(a.srv.count, b.srv.count, options);
  for (int index = 0; index < kVariantCount; ++index) {
    const Variant variant = get_variant(index);
    if (!is_variant_allowed(options, dim, variant)) continue;
    ArenaScope scope(context);
    PoseCandidate candidate =
        index == 0 ? alignment.candidate : allocate_candidate(context, rotation_dim, capacity);
    CostHistory history{index == 0 ? alignment.history.costs
                                   : allocate<double>(context, get_history_capacity(options)),
                        0, true};
    const SrvPair pair = make_srv_pair(context, alignment, variant, dim, options);
    const double cost_bound = align_variant(context, alignment, pair, variant.reversed, options,
                                            alignment.candidate.cost, candidate, history);
    alignment.cost_bound = min(alignment.cost_bound, cost_bound);
    if (index == 0) {
      alignment.candidate = candidate;
      alignment.history = history;
    } else if (is_better_variant(candidate.cost, alignment.candidate.cost)) {
      copy_candidate(context, candidate, rotation_dim, alignment.candidate);
      copy_history(context, history, alignment.history);
      alignment.variant = variant;
    }
  }
  return alignment;
}

}  // namespace elasticurve::core
