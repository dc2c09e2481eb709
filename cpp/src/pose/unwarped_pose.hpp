// Method::none: the warp is the identity, so only the pose is optimized.
#pragma once

#include "geometry/vertex_times.hpp"
#include "pose/pose_candidate.hpp"

namespace elasticurve::core {

EC_DEVICE int write_identity_path(VertexTimes a, VertexTimes b, StartVertices start,
                                  Point* points) {
  PathWriter writer(points, {0, 0});
  const auto get_time_a = [&](int k) { return a.get_time(start.i + k) - a.get_time(start.i); };
  const auto get_time_b = [&](int k) { return b.get_time(start.j + k) - b.get_time(start.j); };
  for (int i = 0, j = 0; i < a.edge_count && j < b.edge_count;) {
    const double end_a = get_time_a(i + 1), end_b = get_time_b(j + 1), end_time = min(end_a, end_b);
    const double duration_a = end_a - get_time_a(i), duration_b = end_b - get_time_b(j);
    // The prefix sums of the time steps round differently on the two curves.
    const double tolerance =
        min(1e-15 * (a.edge_count + b.edge_count), 1e-6 * min(duration_a, duration_b));
    const bool a_ends = end_a <= end_time + tolerance, b_ends = end_b <= end_time + tolerance;
    writer.add_point({i + 1 - (a_ends ? 0 : min((end_a - end_time) / duration_a, 1.)),
                      j + 1 - (b_ends ? 0 : min((end_b - end_time) / duration_b, 1.))});
    i += a_ends;
    j += b_ends;
  }
  writer.add_axis_moves({double(a.edge_count), double(b.edge_count)});
  return writer.size();
}

// The gain is linear in the time shift until two vertices cross, so the optimal shift aligns two
// vertices. Tries the shifts that align a's first vertex, then all others near the best.
template <class Context>
EC_NOINLINE void align_unwarped(Context& context, const SrvPair& pair, VertexTimes a, VertexTimes b,
                                PoseCandidate& best) {
  ArenaScope scope(context);
  PoseCandidate candidate = allocate_candidate(context, pair);
  const auto try_start = [&](StartVertices start) {
    candidate.start = start;
    candidate.path.size =
        context.run_single([&] { return write_identity_path(a, b, start, candidate.path.points); });
    fit_rotation(context, pair, candidate);
    context.check_cancellation(8 * candidate.path.size);
    if (candidate.cost < best.cost) copy_candidate(context, candidate, pair.rotation_dim, best);
  };
  try_start({0, 0});
  if (!pair.closed) return;
  for (int j = 1; j < b.edge_count; ++j) try_start({0, j});
  const auto get_shift = [&](StartVertices start) {
    return b.get_time(start.j) - a.get_time(start.i);
  };
  const auto get_cyclic_distance = [](double shift, double other) {
    return std::fabs(std::remainder(shift - other, 1.));
  };
  // With uniform times, the shift for a's vertex i may have been tried already.
  const auto is_already_covered = [&](int i) {
    return get_cyclic_distance(b.get_time(round_to_int((1 - a.get_time(i)) * b.edge_count)),
                               -a.get_time(i)) < 1e-9;
  };
  // Few or nonuniform vertices leave wide gaps between those shifts.
  constexpr double kMaxExhaustiveCellCount = 1024;
  const bool is_exhaustive = double(a.edge_count) * b.edge_count <= kMaxExhaustiveCellCount;
  for (int i = 1; i < a.edge_count; ++i) {
    const double shift = get_shift(best.start);
    for (int j = 0; j < b.edge_count; ++j) {
      const double offset = get_cyclic_distance(get_shift({i, j}), shift);
      const bool is_new_and_near = offset > 1e-9 && offset < 1. / b.edge_count - 1e-9;
      if (is_exhaustive || is_new_and_near || (j == 0 && !is_already_covered(i))) try_start({i, j});
    }
    context.check_cancellation(8 * b.edge_count);
  }
}

}  // namespace elasticurve::core
