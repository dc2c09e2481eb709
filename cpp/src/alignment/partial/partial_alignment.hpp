// All of an open curve a against the best arc of b, for Options::partial. It runs on the CPU only.
#pragma once

#include "elasticurve/elasticurve.hpp"
#include "geometry/prepared_curve.hpp"
#include "runtime/cpu_context.hpp"

namespace elasticurve::core {

// The options with which to prepare a or b: neither gets a canonical frame, and a is open.
constexpr Options get_partial_preparation_options(Options options, bool is_b) {
  options.ignore_rotation = false;
  options.closed &= is_b;
  return options;
}

double compute_partial_distance(cpu::CpuContext& context, const PreparedCurve& a,
                                const PreparedCurve& b, const Options& options);

Alignment compute_partial_alignment(cpu::CpuContext& context, const PreparedCurve& a,
                                    const PreparedCurve& b, const Options& options);

// True only if the partial distance exceeds `cutoff`.
bool exceeds_partial_cutoff(cpu::CpuContext& context, const PreparedCurve& a,
                            const PreparedCurve& b, const Options& options, double cutoff);

}  // namespace elasticurve::core
