// The DP over monotone runs, for functions with too many runs to evaluate every block.
#pragma once

#include "geometry/path.hpp"

namespace elasticurve::cpu {
class CpuContext;
}

namespace elasticurve::core {

// u and v must be monotone runs. Returns false, without a path, if windows are the faster method.
bool try_solve_pruned_runs(cpu::CpuContext& context, SrvView u, SrvView v, Path& path);

}  // namespace elasticurve::core
