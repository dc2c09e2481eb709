// Function qualifiers for code in namespace core, which compiles for both the CPU and the GPU.
// It allocates and loops only through a Context; runtime/cpu_context.hpp has the contract.
#pragma once

#if defined(__CUDACC__)
#define EC_DEVICE __device__ inline
#define EC_NOINLINE __device__ __noinline__
#define EC_OUTLINED __device__ __noinline__ inline
#define EC_HOST_DEVICE __host__ __device__ inline
#define EC_CONSTANT __device__ constexpr
#else
#define EC_DEVICE inline
#define EC_NOINLINE
#define EC_OUTLINED inline  // EC_NOINLINE for a function that is not a template.
#define EC_HOST_DEVICE inline
#define EC_CONSTANT inline constexpr
#endif
// Forced, so that the linker cannot substitute a copy compiled for another instruction set.
#define EC_FORCE_INLINE __attribute__((always_inline)) EC_DEVICE
