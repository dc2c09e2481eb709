#include "pose/closed/closed_alignment.hpp"

#include "runtime/cpu_context.hpp"

namespace elasticurve::core {

template double align_closed_curves(cpu::CpuContext&, const SrvPair&, const SolverParameters&,
                                    const CertificateParameters&, PoseCandidate&);

}  // namespace elasticurve::core
