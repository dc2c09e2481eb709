#include "alignment/partial/arc_seeds.hpp"

namespace elasticurve::core {
namespace {

// An arc is represented by this many chords, and arcs start at every second one.
constexpr int kChordCount = 24, kStartStride = 2;
constexpr double kLengthRatio = 1.2;
// Seeds whose ends are closer than this fraction of the length lead to the same optimum.
constexpr double kMinSeedSeparation = 0.15;

// The SRV of `count` consecutive chords, each across the length `step`, scaled as if that were 1.
OwnedSrv compute_chords(const UnrolledCurve& curve, int dim, double step, int count) {
  OwnedSrv chords{std::vector<double>(std::size_t(count) * dim), dim};
  double from = 0;
  for (int index = 0; index < count; ++index) {
    double* chord = &chords.values[std::size_t(index) * dim];
    for (const double end = curve.get_position((index + 1) * step); from < end;) {
      const double to = min(int(from) + 1., end), *edge = curve.get_edge(int(from));
      const double scale = (to - from) * std::sqrt(dot(edge, edge, dim)) / step;
      for (int k = 0; k < dim; ++k) chord[k] += scale * edge[k];
      from = to;
    }
    const double scale = get_srv_scale(std::sqrt(dot(chord, chord, dim)));
    for (int k = 0; k < dim; ++k) chord[k] *= scale;
  }
  return chords;
}

// The cosine of the angle between two sequences of chords, at the best rotation if there is one.
double fit_chords(const PartialProblem& problem, SrvView u, SrvView v, PartialPose& pose) {
  const int dim = problem.dim, size = kChordCount * dim;
  const double norm = std::sqrt(dot(u.data, u.data, size) * dot(v.data, v.data, size)) + 1e-100;
  problem.context.check_cancellation(size);
  if (!problem.has_rotation()) return dot(u.data, v.data, size) / norm;
  ArenaScope scope(problem.context);
  double *covariance = allocate<double>(problem.context, 2 * dim * dim),
         *copy = covariance + dim * dim;
  for (int entry = 0; entry < dim * dim; ++entry) {
    double sum = 0;
    for (int k = 0; k < kChordCount; ++k) sum += v[k][entry / dim] * u[k][entry % dim];
    covariance[entry] = copy[entry] = sum;
  }
  pose.rotation.resize(dim * dim);
  solve_procrustes(problem.context, copy, dim, pose.rotation.data());
  return dot(covariance, pose.rotation.data(), dim * dim) / norm;
}

void insert_seed(const ArcSeed& seed, std::size_t capacity, std::vector<ArcSeed>& seeds) {
  if (seeds.size() == capacity && seed.cost >= seeds.back().cost) return;
  const auto is_near = [&](const ArcSeed& other) {
    const double shift = seed.offset - other.offset, radius = kMinSeedSeparation * seed.length;
    return seed.pose.variant == other.pose.variant && std::fabs(shift) < radius &&
           std::fabs(shift + seed.length - other.length) < radius;
  };
  const auto position = std::ranges::upper_bound(seeds, seed.cost, {}, &ArcSeed::cost);
  if (std::any_of(seeds.begin(), position, is_near)) return;
  const auto inserted = seeds.insert(position, seed);
  seeds.erase(std::remove_if(inserted + 1, seeds.end(), is_near), seeds.end());
  if (seeds.size() > capacity) seeds.pop_back();
}

LengthRange get_seed_lengths(const PartialProblem& problem, double min_scaled_length) {
  if (problem.options.ignore_scale) return {max(problem.lengths.lo, min_scaled_length), 1};
  // The second limit keeps the number of chords proportional to the number of edges.
  const double shortest = max(problem.lengths.lo, 0.25 / problem.curve.get_edge_count());
  const double length = clamp(1 / square(problem.size_ratio), shortest, 1.);
  return {max(length / 2, shortest), length};
}

}  // namespace

std::vector<ArcSeed> find_arc_seeds(const PartialProblem& problem, int count,
                                    double min_scaled_length) {
  const int dim = problem.dim;
  std::vector<OwnedSrv> patterns;
  for (const int variant : problem.variants) {
    const OwnedSrv u = problem.make_posed_srv({variant, {}});
    patterns.push_back(compute_chords({u.get_view(), false}, dim, 1. / kChordCount, kChordCount));
  }
  const LengthRange lengths = get_seed_lengths(problem, min_scaled_length);
  std::vector<ArcSeed> seeds;
  ArcSeed seed{};
  for (seed.length = lengths.hi;; seed.length = max(seed.length / kLengthRatio, lengths.lo)) {
    const double step = seed.length / kChordCount;
    const int last_start = int(problem.curve.get_max_start_offset(seed.length) / step);
    const OwnedSrv chords = compute_chords(problem.curve, dim, step, last_start + kChordCount);
    for (std::size_t index = 0; index < patterns.size(); ++index) {
      seed.pose.variant = problem.variants[index];
      for (int start = 0; start <= last_start; start += kStartStride) {
        const double cosine = fit_chords(problem, patterns[index].get_view(),
                                         {chords.get_view()[start], kChordCount, dim}, seed.pose);
        seed.cost = problem.get_cost(cosine * std::sqrt(seed.length), seed.length);
        seed.offset = start * step;
        insert_seed(seed, count, seeds);
      }
    }
    if (seed.length <= lengths.lo) return seeds;
  }
}

}  // namespace elasticurve::core
