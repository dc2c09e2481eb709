// The initial beam of a search, on copies of the curves that have uniform edge lengths.
#pragma once

#include "pose/beam.hpp"
#include "pose/rigid_fits.hpp"

namespace elasticurve::core {

// Maps a candidate on coarse copies to an approximate one on their source curves.
template <class Context>
EC_DEVICE void map_candidate_to_source(Context& context, const CoarseCurve& u, const CoarseCurve& v,
                                       PoseCandidate& candidate) {
  const double n = u.positions[u.srv.count], m = v.positions[v.srv.count];
  const StartVertices from = candidate.start, to{round_to_int(u.map_to_source(from.i)),
                                                 round_to_int(v.map_to_source(from.j))};
  context.for_each(candidate.path.size, [&](int k) {
    Point& point = candidate.path.points[k];
    point = {clamp(u.map_to_source(from.i + point.x) - to.i, 0., n),
             clamp(v.map_to_source(from.j + point.y) - to.j, 0., m)};
    if (k == 0) point = {0, 0};
    if (k == candidate.path.size - 1) point = {n, m};
  });
  candidate.start = {to.i % int(n), to.j % int(m)};
  candidate.cost = kInfiniteCost;
}

// The copies on which the DP ranks the seeds.
struct IntermediateCurves {
  CoarseCurve u, v;
  SrvPair pair;
};

template <class Context>
EC_DEVICE IntermediateCurves make_intermediate_curves(Context& context, const SrvPair& pair,
                                                      int max_edge_count) {
  // With fewer edges, the DP's paths are too coarse to rank poses.
  constexpr int kMinEdgeCount = 48;
  const int edge_count = clamp(max(pair.u.count, pair.v.count), kMinEdgeCount, max_edge_count);
  const CoarseCurve u = coarsen_curve(context, pair.u, edge_count),
                    v = coarsen_curve(context, pair.v, edge_count);
  return {u, v, {u.srv, v.srv, pair.rotation_dim, pair.closed}};
}

// Its neighbourhood is the smallest that retains paths with steep segments.
constexpr AlternationParameters get_seed_ranking_parameters() {
  return {.solver = {.method = Method::dp, .neighbourhood = 4},
          .max_rounds = 1,
          .band_radius = kFullGrid};
}

// The larger of the fractions of their lengths that the curves lose in coarse copies.
template <class Context>
EC_DEVICE double measure_fine_detail(Context& context, const SrvPair& pair) {
  const int edge_count = clamp(max(pair.u.count, pair.v.count) / 3, 2, kScanEdgeCount);
  ArenaScope scope(context);
  const auto compute_length = [&](SrvView srv) {
    return context.reduce_sum(
        srv.count, [&](int edge) { return dot(srv[edge], srv[edge], pair.rotation_dim); });
  };
  const auto compute_lost_fraction = [&](SrvView srv) {
    const double length = compute_length(srv);
    return length > 0 ? 1 - compute_length(coarsen_curve(context, srv, edge_count).srv) / length
                      : 0;
  };
  return max(compute_lost_fraction(pair.u), compute_lost_fraction(pair.v));
}

// Above this detail, as on coils and noise, the scan ranks poses poorly and there are many minima.
inline constexpr double kMaxSmoothDetail = 0.1;

// At effort 1, which multiplies each.
struct SeedCounts {
  int scan_count;
  double scan_margin = 1;  // Below the highest gain of the scan.
  // For each parametrization: the fits of the whole curves, and the windows with one fit each.
  int rigid_count = 0, window_count = 0;
};

// Appends the rigid fits in one parametrization.
template <class Context>
EC_NOINLINE void add_rigid_fits(Context& context, const SrvPair& pair,
                                const IntermediateCurves& curves, Parametrization parametrization,
                                int rigid_count, int window_count, Beam<Context>& beam) {
  // A window must be long enough to identify its match, and too short for a warp to decorrelate it.
  constexpr int kMinWindowEdgeCount = 12, kWindowsPerCurve = 32;
  ArenaScope scope(context);
  RigidFitter fitter(context, pair, parametrization);
  const int size = fitter.get_size();
  int* shifts = allocate<int>(context, rigid_count);
  // On open curves, a shift stands for a trimmed end, and only its rotation is kept.
  const auto add_window = [&](IndexRange window, int max_count) {
    const int count = fitter.find_shifts(window, max_count, 0, shifts);
    for (int k = 0; k < count; ++k) {
      PoseCandidate& seed = beam.candidates[beam.count++];
      const StartVertices start = fitter.fit_pose(window, shifts[k], seed.rotation);
      context.run_single([&] {
        seed.start = {curves.u.find_nearest_vertex(start.i), curves.v.find_nearest_vertex(start.j)};
      });
    }
  };
  add_window({0, size - 1}, rigid_count);
  const int width = clamp(kMinWindowEdgeCount * size / max(pair.u.count, pair.v.count),
                          max(size / kWindowsPerCurve, 1), size);
  for (int k = 0; k < window_count; ++k) {
    const int first = int((size - width) * (k + 0.5) / window_count);
    add_window({first, first + width - 1}, 1);
  }
}

// The poses of the coarse scan and of the rigid fits, on the intermediate curves and without paths.
template <class Context>
EC_NOINLINE Beam<Context> make_seed_beam(Context& context, const SrvPair& pair,
                                         const IntermediateCurves& curves, SeedCounts counts,
                                         int effort) {
  const CoarseCurve scan_u = coarsen_curve(context, curves.u.srv, kScanEdgeCount),
                    scan_v = coarsen_curve(context, curves.v.srv, kScanEdgeCount);
  const int rigid_count = counts.rigid_count * effort, window_count = counts.window_count * effort;
  Beam beam(context, counts.scan_count * effort + 2 * (rigid_count + window_count),
            pair.rotation_dim, get_path_capacity(curves.u.srv.count, curves.v.srv.count));
  beam.count = find_seeds(context, {scan_u.srv, scan_v.srv, pair.rotation_dim, pair.closed},
                          beam.candidates, counts.scan_count * effort, counts.scan_margin * effort);
  beam.update_candidates([&](PoseCandidate& candidate) {
    map_candidate_to_source(context, scan_u, scan_v, candidate);
  });
  if (rigid_count == 0 || pair.rotation_dim == 0) return beam;
  add_rigid_fits(context, pair, curves, Parametrization::arc_length, rigid_count, window_count,
                 beam);
  add_rigid_fits(context, pair, curves, Parametrization::vertex_index, rigid_count, window_count,
                 beam);
  return beam;
}

// Moves the beam from the intermediate curves to `pair`, with approximate paths.
template <class Context>
EC_DEVICE void map_beam_to_source(Context& context, const SrvPair& pair,
                                  const IntermediateCurves& curves, Beam<Context>& beam) {
  beam.update_candidates([&](PoseCandidate& candidate) {
    map_candidate_to_source(context, curves.u, curves.v, candidate);
    const Path coarse = candidate.path;
    candidate.path.points =
        allocate<Point>(context, max(get_path_capacity(pair.u.count, pair.v.count), coarse.size));
    context.for_each(coarse.size, [&](int k) { candidate.path.points[k] = coarse.points[k]; });
  });
}

// Appends the best rigid fit after a greedy step on the source curves. On a long coil, each turn
// gives a fit, and the intermediate curves are too coarse to rank them. The beam must have been
// pruned, so that it has a free slot.
template <class Context>
EC_NOINLINE void add_best_rigid_fit(Context& context, const SrvPair& pair, int effort,
                                    Beam<Context>& beam) {
  constexpr double kMinRelativeScore = 0.7;
  const int max_count = effort * (has_cheap_rotation_fit(pair) ? 256 : 4);
  PoseCandidate best = allocate_candidate(context, pair);
  for (int index = 0; index < 2; ++index) {
    ArenaScope scope(context);
    RigidFitter fitter(context, pair,
                       index == 0 ? Parametrization::arc_length : Parametrization::vertex_index);
    PoseCandidate candidate = allocate_candidate(context, pair);
    int* shifts = allocate<int>(context, max_count);
    const int count = pair.closed ? fitter.find_shifts({0, fitter.get_size() - 1}, max_count,
                                                       kMinRelativeScore, shifts)
                                  : 1;
    for (int k = 0; k < count; ++k) {
      fitter.fit_candidate(pair.closed ? shifts[k] : 0, candidate);
      alternate_path_and_rotation(context, pair,
                                  {.solver = {.method = Method::exact},
                                   .max_rounds = 1,
                                   .band_radius = 2,
                                   .tolerance = 1e-2,
                                   .is_greedy = true},
                                  candidate);
      if (candidate.cost < best.cost) copy_candidate(context, candidate, pair.rotation_dim, best);
    }
  }
  if (best.cost == kInfiniteCost) return;
  context.run_single([&] { beam.candidates[beam.count] = best; });
  ++beam.count;
}

}  // namespace elasticurve::core
