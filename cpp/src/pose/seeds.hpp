// The initial poses of a search: the local maxima of a coarse scan over rotations and starts.
#pragma once

#include "arithmetic/pose_scan.hpp"
#include "pose/pose_candidate.hpp"

namespace elasticurve::core {

struct RotationSet {
  double* data;
  int count, dim;
  double squared_spacing;  // About the squared Frobenius distance between neighbours.

  EC_DEVICE double* operator[](int index) const { return data + std::size_t(index) * dim * dim; }
};

EC_DEVICE double get_squared_distance(const double* a, const double* b, int dim) {
  return 2 * (dim - dot(a, b, dim * dim));
}

// Super-Fibonacci spirals (Alexa, 2022) spread any number of unit quaternions evenly.
EC_DEVICE void set_uniform_rotation(double* matrix, int index, int count) {
  const double s = index + 0.5, inner = std::sqrt(s / count), outer = std::sqrt(1 - s / count);
  const double alpha = 2 * kPi * s / 1.4142135623730951, beta = 2 * kPi * s / 1.5337511687552043;
  const double quaternion[] = {inner * std::sin(alpha), inner * std::cos(alpha),
                               outer * std::sin(beta), outer * std::cos(beta)};
  set_quaternion_rotation(matrix, quaternion);
}

// The optimal rotations for simple paths: straight from evenly spaced starts for closed curves, and
// with one corner for open ones. Above three dimensions, no uniform sample is dense enough.
template <class Context>
EC_DEVICE void fit_simple_paths(Context& context, const SrvPair& pair, double* rotations,
                                int count) {
  const int n = pair.u.count, m = pair.v.count;
  ArenaScope scope(context);
  PoseCandidate candidate = allocate_candidate(context, pair);
  for (int index = 0; index < count; ++index) {
    candidate.rotation = rotations + std::size_t(index) * pair.rotation_dim * pair.rotation_dim;
    candidate.start.j = pair.closed ? index * m / count : 0;
    // The R2 low-discrepancy sequence on the unit square, starting at its centre.
    const double x = 0.5 + index * 0.7548776662466927, y = 0.5 + index * 0.5698402909980532;
    candidate.path.size = context.run_single([&] {
      PathWriter writer(candidate.path.points, {0, 0});
      if (!pair.closed) writer.add_line({n * (x - int(x)), m * (y - int(y))});
      writer.add_line({double(n), double(m)});
      return writer.size();
    });
    fit_rotation(context, pair, candidate);
  }
}

// `vector_count` is the requested number of seeds, in units of kMaxLanes.
template <class Context>
EC_DEVICE RotationSet make_seed_rotations(Context& context, const SrvPair& pair, int vector_count) {
  const int dim = pair.rotation_dim;
  if (dim == 0) return {nullptr, 1, 0, 0};
  // In three dimensions, the default is 176 uniform rotations, about 45 degrees apart.
  const int fitted_count = dim == 2 ? 0 : kMaxLanes * (dim == 3 ? 1 : vector_count);
  const int uniform_count = kMaxLanes * (dim == 2   ? vector_count
                                         : dim == 3 ? 5 * vector_count + 1
                                                    : 0);
  const double spacing = dim == 2   ? 2 * kPi / uniform_count
                         : dim == 3 ? std::cbrt(8 * kPi * kPi / uniform_count)
                                    : 0.3;
  const RotationSet rotations{
      allocate<double>(context, std::size_t(fitted_count + uniform_count) * dim * dim),
      fitted_count + uniform_count, dim, 2 * spacing * spacing};
  context.for_each(uniform_count, [&](int index) {
    double* matrix = rotations[fitted_count + index];
    // Jittered, since regular polygons would otherwise start only at stationary points.
    const double angle = spacing * (index + 0.2 * std::sin(2.4 * index));
    if (dim == 2) set_planar_rotation(matrix, std::cos(angle), std::sin(angle));
    if (dim == 3) set_uniform_rotation(matrix, index, uniform_count);
  });
  if (fitted_count > 0) fit_simple_paths(context, pair, rotations.data, fitted_count);
  return rotations;
}

// A start that is off by half this spacing loses little gain.
inline constexpr int kScanStartCount = 16;

template <class Context>
EC_DEVICE PoseScanTask run_pose_scan(Context& context, const SrvPair& pair, RotationSet rotations) {
  const int m = pair.v.count, dim = pair.v.dim, lane_count = round_up_to_lanes(rotations.count);
  const int start_count = pair.closed ? min(m, kScanStartCount) : 1;
  float* v = allocate<float>(context, std::size_t(2 * m) * dim * lane_count);
  context.for_each(lane_count, [&](int lane) {
    const double* rotation = rotations[min(lane, rotations.count - 1)];
    for (int j = 0; j < m; ++j) {
      for (int k = 0; k < dim; ++k) {
        const double value = k < rotations.dim
                                 ? dot(rotation + k * rotations.dim, pair.v[j], rotations.dim)
                                 : pair.v[j][k];
        v[std::size_t(j * dim + k) * lane_count + lane] =
            v[std::size_t((j + m) * dim + k) * lane_count + lane] = narrow_to_float(value);
      }
    }
  });
  const PoseScanTask task{convert_to_float(context, pair.u),
                          v,
                          pair.u.count,
                          m,
                          dim,
                          lane_count,
                          start_count,
                          allocate<float>(context, start_count * lane_count)};
  context.scan_poses(task);
  return task;
}

// For each rotation, zeroes the gain at every start that is not a local maximum.
template <class Context>
EC_DEVICE void suppress_non_maxima(Context& context, const PoseScanTask& scan) {
  context.for_each(scan.rotation_count, [&](int r) {
    const auto gain = [&](int start) -> float& {
      return scan.gains[start * scan.rotation_count + r];
    };
    const float first = gain(0);
    float previous = gain(scan.start_count - 1);
    for (int start = 0; start < scan.start_count; ++start) {
      const float current = gain(start),
                  next = start + 1 < scan.start_count ? gain(start + 1) : first;
      if (current < previous || current < next) gain(start) = 0;
      previous = current;
    }
  });
}

// Assigns the best distinct poses of the coarse `pair` to at most `count` candidates, and returns
// their number.
template <class Context>
EC_NOINLINE int find_seeds(Context& context, const SrvPair& pair, PoseCandidate* candidates,
                           int count, double gain_margin) {
  ArenaScope scope(context);
  const RotationSet rotations =
      make_seed_rotations(context, pair, round_up_to_lanes(count) / kMaxLanes);
  const PoseScanTask scan = run_pose_scan(context, pair, rotations);
  suppress_non_maxima(context, scan);
  const int dim = rotations.dim, max_count = min(count, scan.start_count * rotations.count);
  float min_gain = 0;
  for (int seed_count = 0; seed_count < max_count; ++seed_count) {
    const float seed_gain = context.run_single([&] {
      int start = 0, index = 0;
      float best = -1;
      for (int s = 0; s < scan.start_count; ++s) {
        for (int r = 0; r < rotations.count; ++r) {
          const float gain = scan.gains[s * scan.rotation_count + r];
          if (gain > best) best = gain, start = s, index = r;
        }
      }
      candidates[seed_count].start = {0, scan.get_start_vertex(start)};
      for (int entry = 0; entry < dim * dim; ++entry)
        candidates[seed_count].rotation[entry] = rotations[index][entry];
      for (int r = 0; r < rotations.count; ++r) {
        if (r == index || get_squared_distance(rotations[r], rotations[index], dim) <
                              rotations.squared_spacing / 2) {
          scan.gains[start * scan.rotation_count + r] = -1;
        }
      }
      return best;
    });
    if (seed_gain < min_gain) return seed_count;
    min_gain = max(min_gain, float(seed_gain - gain_margin));
    context.check_cancellation(scan.start_count * scan.rotation_count);
  }
  return max_count;
}

}  // namespace elasticurve::core
