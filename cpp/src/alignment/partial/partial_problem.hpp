// One pair of a partial matching. The pose is applied to a, which is usually the shorter curve.
#pragma once

#include "alignment/pair_alignment.hpp"
#include "alignment/partial/unrolled_curve.hpp"
#include "runtime/cpu_context.hpp"

namespace elasticurve::core {

struct LengthRange {
  double lo, hi;
};

struct PartialPose {
  int variant;                   // For get_variant.
  std::vector<double> rotation;  // Applied after the variant. Empty unless rotation is ignored.
};

// Gains and lengths refer to both curves at length 1. A cost is a squared distance over a's length.
class PartialProblem {
 public:
  // Both curves must have a length.
  PartialProblem(cpu::CpuContext& cpu_context, const PreparedCurve& a, const PreparedCurve& b,
                 const Options& comparison)
      : context(cpu_context),
        options(comparison),
        curve(b.srv, options.closed),
        dim(a.srv.dim),
        size_ratio(b.size / a.size),
        lengths{options.min_coverage, 1},
        u_(a.srv) {
    // A shorter arc has at most one vertex, so a longer one is similar to it.
    if (options.ignore_scale)
      lengths.lo = max(lengths.lo, max(curve.get_min_edge_length(), kMinScaledLength));
    for (int index = 0; index < kVariantCount; ++index) {
      if (is_variant_allowed(options, dim, get_variant(index))) variants.push_back(index);
    }
  }

  bool has_rotation() const { return uses_rotation(options, dim); }

  // In the precision that a sweep has, on gains that include the potential.
  bool is_feasible(double length) const {
    return length >= lengths.lo * (1 - 1e-12) - 1e-15 && length <= lengths.hi * (1 + 1e-12);
  }

  double get_cost(double gain, double length) const {
    return options.ignore_scale ? 2 - 2 * gain / std::sqrt(length)
                                : 1 + square(size_ratio) * length - 2 * size_ratio * gain;
  }
  // The inverse of get_cost.
  double get_gain(double cost, double length) const {
    return options.ignore_scale ? (1 - cost / 2) * std::sqrt(length)
                                : (1 + square(size_ratio) * length - cost) / (2 * size_ratio);
  }
  // The derivative of get_gain by the length. A sweep maximizes gain - price * length.
  double get_price(double cost, double length) const {
    return options.ignore_scale ? max(1 - cost / 2, 1e-6) / (2 * std::sqrt(length))
                                : size_ratio / 2;
  }

  // The feasible lengths at which a path can have at most this cost. It may be empty.
  LengthRange get_viable_lengths(double cost) const {
    if (options.ignore_scale) return lengths;
    const double root = std::sqrt(cost) + 1e-7;
    return {max(lengths.lo, square(max(1 - root, 0.) / size_ratio)),
            min(lengths.hi, square((1 + root) / size_ratio))};
  }

  OwnedSrv make_posed_srv(const PartialPose& pose) const {
    ArenaScope scope(context);
    const SrvView source = apply_variant(context, u_, dim, get_variant(pose.variant));
    OwnedSrv posed{{source[0], source[source.count]}, dim};
    for (int i = 0; i < source.count && !pose.rotation.empty(); ++i) {
      for (int k = 0; k < dim; ++k)
        posed.values[std::size_t(i) * dim + k] = dot(&pose.rotation[k * dim], source[i], dim);
    }
    return posed;
  }

  cpu::CpuContext& context;
  const Options& options;
  const UnrolledCurve curve;
  const int dim;
  const double size_ratio;  // Of b to a.
  LengthRange lengths;      // The feasible ones.
  std::vector<int> variants;

 private:
  // The potential of shorter arcs is so large that their gains have too few significant digits.
  static constexpr double kMinScaledLength = 1e-6;

  SrvView u_;
};

}  // namespace elasticurve::core
