// Typed, stack-ordered allocation from a context.
#pragma once

#include <cstddef>

#include "base/macros.hpp"

namespace elasticurve::core {

// Releases everything that was allocated from `context` during its lifetime.
template <class Context>
class ArenaScope {
 public:
  EC_DEVICE explicit ArenaScope(Context& context) : context_(context), mark_(context.get_mark()) {}
  EC_DEVICE ~ArenaScope() { context_.release(mark_); }
  ArenaScope(const ArenaScope&) = delete;
  ArenaScope& operator=(const ArenaScope&) = delete;

 private:
  Context& context_;
  typename Context::Mark mark_;
};

template <class T, class Context>
EC_DEVICE T* allocate(Context& context, std::size_t count) {
  return static_cast<T*>(context.allocate_bytes(count * sizeof(T)));
}

}  // namespace elasticurve::core
