// Runs a job for each index. Its threads end with the call, so that fork is safe.
#pragma once

#include "elasticurve/elasticurve.hpp"
#include "runtime/cpu_context.hpp"

namespace elasticurve::cpu {

using Job = std::function<void(CpuContext&, std::int64_t index)>;

// Wraps `monitor` for preparation steps: it always reports 0 finished pairs.
Monitor make_preparation_monitor(const Monitor& monitor);

// The first exception, from a job or the monitor, cancels all workers and is rethrown.
void parallel_for(std::int64_t count, int workers, const Monitor& monitor, const Job& job);

}  // namespace elasticurve::cpu
