#include "alignment/landmarks/landmark_alignment.hpp"

#include <algorithm>

#include "alignment/landmarks/shared_rotation.hpp"
#include "alignment/summary.hpp"

namespace elasticurve::core {
namespace {

using cpu::CpuContext;

// Two curves in the order of compare_split_curves, which makes the distance exactly symmetric.
struct OrderedCurves {
  OrderedCurves(const SplitCurve& a, const SplitCurve& b, int dim, const Options& options)
      : swapped(compare_split_curves(a, b) > 0),
        first(swapped ? b : a),
        second(swapped ? a : b),
        dim(dim),
        options(options) {}

  // Three landmarks fix the direction in which closed curves are matched.
  bool allows_variant(Variant variant) const {
    if (first.order == LandmarkOrder::undefined) return is_variant_allowed(options, dim, variant);
    return variant.reversed == (first.order != second.order) &&
           is_variant_allowed(options, dim, {variant.mirrored, false});
  }

  // The other solvers, and that of functions, are faster than the bounds.
  bool benefits_from_bounds() const {
    return options.method == Method::exact && (dim > 1 || options.penalty > 0);
  }

  const PreparedCurve& get_second_piece(std::size_t index, Variant variant) const {
    return second.pieces[variant.reversed ? second.pieces.size() - 1 - index : index];
  }

  const bool swapped;
  const SplitCurve &first, &second;
  const int dim;
  const Options& options;
};

struct PiecewiseAlignment {
  PiecewisePair pair;
  PiecewiseCandidate candidate;
  Variant variant;
};

// It omits the pieces of zero size, on which all paths have zero gain.
PiecewisePair make_piecewise_pair(CpuContext& context, const OrderedCurves& curves,
                                  Variant variant) {
  PiecewisePair pair{{}, 0, uses_rotation(curves.options, curves.dim) ? curves.dim : 0, 0};
  pair.pieces.reserve(curves.first.pieces.size());
  for (std::size_t k = 0; k < curves.first.pieces.size(); ++k) {
    const PreparedCurve &a = curves.first.pieces[k], &b = curves.get_second_piece(k, variant);
    const double size_a = curves.first.get_relative_size(a),
                 size_b = curves.second.get_relative_size(b), weight = size_a * size_b;
    pair.size_cost += square(size_a - size_b);
    pair.max_rotated_gain += weight * a.spatial_norm * b.spatial_norm;
    if (weight > 0)
      pair.pieces.push_back(
          {a.srv, apply_variant(context, b.srv, curves.dim, variant), weight, int(k)});
  }
  std::ranges::sort(pair.pieces, {}, [](const PiecePair& piece) {
    return std::pair(-piece.get_cell_count(), piece.index);
  });
  return pair;
}

// Method::none: the warp is linear in time between landmarks.
void write_linear_paths(const OrderedCurves& curves, PiecewiseAlignment& alignment) {
  for (std::size_t k = 0; k < alignment.pair.pieces.size(); ++k) {
    const int index = alignment.pair.pieces[k].index;
    const PreparedCurve &a = curves.first.pieces[index],
                        &b = curves.get_second_piece(index, alignment.variant);
    Path& path = alignment.candidate.pieces[k].path;
    path.size = write_identity_path({a.times, a.edge_count, false},
                                    {b.times, b.edge_count, alignment.variant.reversed}, {0, 0},
                                    path.points);
  }
}

// Matches vertex to vertex, if that costs no more than rounding at the identity rotation.
bool try_diagonal_paths(CpuContext& context, const PiecewisePair& pair,
                        PiecewiseCandidate& candidate) {
  double cost = pair.size_cost;
  for (std::size_t k = 0; k < pair.pieces.size() && cost <= kRoundingCost; ++k) {
    const PiecePair& piece = pair.pieces[k];
    candidate.pieces[k].cost = compute_diagonal_cost(context, piece.u, piece.v);
    if (candidate.pieces[k].cost == kInfiniteCost) return false;
    cost += piece.weight * candidate.pieces[k].cost;
    Path& path = candidate.pieces[k].path;
    for (path.size = 0; path.size <= piece.u.count; ++path.size)
      path.points[path.size] = {double(path.size), double(path.size)};
  }
  if (cost <= kRoundingCost) candidate.cost = cost;
  return cost <= kRoundingCost;
}

// Returns a bound on the cost, as align_variant does.
double solve_variant(CpuContext& context, const OrderedCurves& curves, double incumbent_cost,
                     PiecewiseAlignment& alignment) {
  const PiecewisePair& pair = alignment.pair;
  if (curves.options.method == Method::none) {
    write_linear_paths(curves, alignment);
    fit_rotation(context, pair, alignment.candidate);
    return 0;
  }
  if (try_diagonal_paths(context, pair, alignment.candidate)) return kInfiniteCost;
  const SearchParameters search = get_search_parameters(curves.options);
  if (pair.rotation_dim > 0 && !pair.pieces.empty())
    return optimize_shared_rotation(context, pair, search, incumbent_cost, alignment.candidate);
  fit_paths(context, pair, search.solver, alignment.candidate);
  return kInfiniteCost;
}

// The best alignment over the variants, and a bound on the cost of any other.
std::pair<PiecewiseAlignment, double> align_pieces(CpuContext& context,
                                                   const OrderedCurves& curves) {
  PiecewiseAlignment best{{}, {nullptr, {}, kInfiniteCost}, {}};
  double cost_bound = curves.options.method == Method::exact ? kInfiniteCost : 0;
  for (int index = 0; index < kVariantCount; ++index) {
    const Variant variant = get_variant(index);
    if (!curves.allows_variant(variant)) continue;
    PiecewiseAlignment next{make_piecewise_pair(context, curves, variant), {}, variant};
    const double incumbent_cost = best.candidate.cost;
    if (incumbent_cost < kInfiniteCost && curves.benefits_from_bounds() &&
        is_gain_excluded(context, next.pair, convert_cost_to_gain(incumbent_cost)))
      continue;
    next.candidate = allocate_candidate(context, next.pair);
    cost_bound = min(cost_bound, solve_variant(context, curves, incumbent_cost, next));
    if (is_better_variant(next.candidate.cost, incumbent_cost)) best = std::move(next);
  }
  return {std::move(best), cost_bound};
}

// A PairAlignment without a path, which converts costs to distances. It refers to `sizes`.
PairAlignment make_cost_summary(const OrderedCurves& curves, double cost, double cost_bound,
                                PreparedCurve (&sizes)[2]) {
  sizes[0].size = curves.first.size, sizes[1].size = curves.second.size;
  PairAlignment summary{};
  summary.first = &sizes[0], summary.second = &sizes[1];
  summary.candidate.cost = cost, summary.cost_bound = cost_bound;
  return summary;
}

double compute_angle(CpuContext& context, const OrderedCurves& curves,
                     const PiecewiseAlignment& alignment) {
  const double norm_a = curves.first.spatial_norm, norm_b = curves.second.spatial_norm;
  if (norm_a == 0 || norm_b == 0) return norm_a == norm_b ? 0 : kPi / 2;
  const auto get_scales = [&](int index) {
    return std::pair(
        curves.first.get_relative_size(curves.first.pieces[index]) / norm_a,
        curves.second.get_relative_size(curves.get_second_piece(index, alignment.variant)) /
            norm_b);
  };
  double squared_chord = 0;
  for (int index = 0; index < int(curves.first.pieces.size()); ++index) {
    const auto [scale_a, scale_b] = get_scales(index);
    if (scale_a * scale_b > 0) continue;
    squared_chord +=
        square(scale_a * curves.first.pieces[index].spatial_norm) +
        square(scale_b * curves.get_second_piece(index, alignment.variant).spatial_norm);
  }
  for (std::size_t k = 0; k < alignment.pair.pieces.size(); ++k) {
    ArenaScope scope(context);
    const SrvPair piece = rotate_piece(context, alignment.pair, k, alignment.candidate.rotation);
    const auto [scale_a, scale_b] = get_scales(alignment.pair.pieces[k].index);
    squared_chord += sum_squared_residuals(context, alignment.candidate.pieces[k].path, piece.u,
                                           piece.v, curves.dim, scale_a, scale_b);
  }
  return 2 * std::asin(min(std::sqrt(squared_chord) / 2, 1.));
}

// The orthogonal matrix that aligns the caller's b with a.
std::vector<double> make_output_rotation(const OrderedCurves& curves,
                                         const PiecewiseAlignment& alignment) {
  const int dim = curves.dim;
  std::vector<double> rotation(std::size_t(dim) * dim);
  for (int row = 0; row < dim; ++row) {
    for (int column = 0; column < dim; ++column) {
      const double value = alignment.pair.rotation_dim > 0
                               ? alignment.candidate.rotation[row * dim + column]
                               : double(row == column);
      rotation[curves.swapped ? std::size_t(column) * dim + row : std::size_t(row) * dim + column] =
          alignment.variant.mirrored && column == dim - 1 ? -value : value;
    }
  }
  return rotation;
}

// In indices of the caller's a and b. Invalidates the paths of `alignment`.
std::vector<std::array<double, 2>> make_output_path(CpuContext& context,
                                                    const OrderedCurves& curves,
                                                    const PiecewiseAlignment& alignment) {
  const SplitCurve &a = curves.swapped ? curves.second : curves.first,
                   &b = curves.swapped ? curves.first : curves.second;
  const bool reversed = alignment.variant.reversed;
  const int piece_count = int(a.pieces.size());
  std::vector<const PoseCandidate*> solutions(piece_count);
  for (std::size_t k = 0; k < alignment.pair.pieces.size(); ++k)
    solutions[alignment.pair.pieces[k].index] = &alignment.candidate.pieces[k];
  const int start_b =
      reversed ? (b.point_count - 1 - b.first_vertex) % b.edge_count : b.first_vertex;
  std::vector<std::array<double, 2>> path{{double(a.first_vertex), double(start_b)}};
  for (int step = 0; step < piece_count; ++step) {
    const int index = curves.swapped && reversed ? piece_count - 1 - step : step;
    PairAlignment piece{};
    piece.first = &curves.first.pieces[index];
    piece.second = &curves.get_second_piece(index, alignment.variant);
    piece.swapped = curves.swapped, piece.variant = alignment.variant;
    ArenaScope scope(context);
    Point* points = allocate<Point>(
        context, get_output_path_capacity(piece.first->point_count, piece.second->point_count,
                                          curves.options));
    int size;
    if (solutions[index]) {
      piece.candidate = *solutions[index];
      size = write_output_path(piece, points);
    } else {
      PathWriter writer(points, {0, 0});
      writer.add_line({double(a.pieces[step].edge_count),
                       double(b.pieces[reversed ? piece_count - 1 - step : step].edge_count)});
      size = writer.size();
    }
    const auto [x, y] = path.back();
    for (int k = 1; k < size; ++k) {
      const std::array<double, 2> point{x + points[k].x, y + points[k].y};
      if (point != path.back()) path.push_back(point);
    }
  }
  return path;
}

}  // namespace

double compute_landmark_distance(CpuContext& context, const SplitCurve& a, const SplitCurve& b,
                                 int dim, const Options& options) {
  const OrderedCurves curves(a, b, dim, options);
  PreparedCurve sizes[2]{};
  return make_cost_summary(curves, align_pieces(context, curves).first.candidate.cost, 0, sizes)
      .get_distance();
}

Alignment compute_landmark_alignment(CpuContext& context, const SplitCurve& a, const SplitCurve& b,
                                     int dim, const Options& options) {
  const OrderedCurves curves(a, b, dim, options);
  const auto [best, cost_bound] = align_pieces(context, curves);
  PreparedCurve sizes[2]{};
  const PairAlignment summary = make_cost_summary(curves, best.candidate.cost, cost_bound, sizes);
  Alignment alignment;
  alignment.distance = summary.get_distance();
  alignment.lower_bound = summary.get_lower_bound();
  alignment.proven = options.method == Method::exact && summary.is_gap_closed();
  alignment.angle = compute_angle(context, curves, best);
  alignment.rotation = make_output_rotation(curves, best);
  alignment.reversed = best.variant.reversed;
  alignment.path = make_output_path(context, curves, best);
  return alignment;
}

bool exceeds_landmark_cutoff(CpuContext& context, const SplitCurve& a, const SplitCurve& b, int dim,
                             const Options& options, double cutoff) {
  const OrderedCurves curves(a, b, dim, options);
  if (!curves.benefits_from_bounds() || a.size * b.size == 0) return false;
  const double max_cost = (square(cutoff) - square(a.size - b.size)) / (a.size * b.size);
  if (!(max_cost < 2)) return false;
  // The margin keeps ties, which the index decides.
  const double min_gain =
      convert_cost_to_gain(max_cost) - 1e-9 * (1 + square(cutoff) / (a.size * b.size));
  for (int index = 0; index < kVariantCount; ++index) {
    ArenaScope scope(context);
    const Variant variant = get_variant(index);
    if (curves.allows_variant(variant) &&
        !is_gain_excluded(context, make_piecewise_pair(context, curves, variant), min_gain))
      return false;
  }
  return true;
}

}  // namespace elasticurve::core
