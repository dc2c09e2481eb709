#include "solvers/optimal_path.hpp"

#include "runtime/cpu_context.hpp"

namespace elasticurve::core {

template SolverResult solve_exact(cpu::CpuContext&, SrvView, SrvView, SolverHint, bool, Path&);

}  // namespace elasticurve::core
