// The gradients of many aligned pairs, on several threads.
#pragma once

#include "alignment/gradient.hpp"
#include "elasticurve/elasticurve.hpp"

namespace elasticurve::cpu {

// alignments[k] aligns curves[k] with others[k] under `options`; a side of one curve is broadcast.
// The result does not depend on `workers`.
void write_pair_gradients(std::span<const Curve> curves, std::span<const Curve> others,
                          std::span<const Alignment> alignments, const Options& options,
                          int workers, const Monitor& monitor,
                          core::PaddedGradients curve_gradients,
                          core::PaddedGradients other_gradients);

}  // namespace elasticurve::cpu
