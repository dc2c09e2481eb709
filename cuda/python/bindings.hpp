// What the binding files share.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "kernels/pairs.hpp"

namespace elasticurve::cuda {

// Converts to whichever pointer a task needs.
struct Address {
  std::uintptr_t value;

  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(value);
  }
};

using Pointer = std::uintptr_t;
using ReleaseGil = pybind11::call_guard<pybind11::gil_scoped_release>;

// The arrays of an AlignmentOutput, in the order of its members.
using AlignmentPointers = std::array<Pointer, 5>;

inline AlignmentOutput to_alignment_output(const AlignmentPointers& pointers, int first_pair) {
  const auto [fields, paths, path_offsets, rotations, histories] = pointers;
  return {Address{fields},    Address{paths},     Address{path_offsets},
          Address{rotations}, Address{histories}, first_pair};
}

void bind_gradient(pybind11::module_& module);

}  // namespace elasticurve::cuda
