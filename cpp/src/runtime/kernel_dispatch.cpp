// Selects the kernels that this processor supports.
#include <atomic>
#include <stdexcept>

#include "elasticurve/elasticurve.hpp"
#include "runtime/kernels.hpp"

namespace elasticurve::cpu {

namespace baseline {
extern const Kernels kernels;
}
namespace avx2 {
extern const Kernels kernels;
}
namespace avx512 {
extern const Kernels kernels;
}

namespace {

std::vector<const Kernels*> get_supported_kernels() {
  std::vector<const Kernels*> supported{&baseline::kernels};
#if defined(EC_X86_KERNELS)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    supported.push_back(&avx2::kernels);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq")) {
      supported.push_back(&avx512::kernels);
    }
  }
#endif
  return supported;
}

std::atomic<const Kernels*>& get_active_pointer() {
  static std::atomic<const Kernels*> kernels{get_supported_kernels().back()};
  return kernels;
}

}  // namespace

const Kernels& get_active_kernels() {
  return *get_active_pointer().load(std::memory_order_relaxed);
}

}  // namespace elasticurve::cpu

namespace elasticurve {

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const cpu::Kernels* kernels : cpu::get_supported_kernels())
    names.emplace_back(kernels->name);
  return names;
}

std::string instruction_set() { return cpu::get_active_kernels().name; }

void use_instruction_set(const std::string& name) {
  std::string choices;
  for (const cpu::Kernels* kernels : cpu::get_supported_kernels()) {
    if (name == kernels->name) return cpu::get_active_pointer().store(kernels);
    choices += (choices.empty() ? "" : ", ") + std::string(kernels->name);
  }
  throw std::invalid_argument("instruction set must be one that this processor supports (" +
                              choices + "), got '" + name + "'");
}

}  // namespace elasticurve
