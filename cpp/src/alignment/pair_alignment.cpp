#include "alignment/pair_alignment.hpp"

#include "runtime/cpu_context.hpp"

namespace elasticurve::core {

template double align_variant(cpu::CpuContext&, const PairAlignment&, const SrvPair&, bool,
                              const Options&, double, PoseCandidate&, CostHistory&);

}  // namespace elasticurve::core
