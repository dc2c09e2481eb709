# Source properties are per directory, so only here are the kernels plain C++.
set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX)
add_kernel_module(_cuda_emulated runtime.cpp warp.cpp)
target_compile_definitions(_cuda_emulated PRIVATE EC_EMULATION)
# The fibres switch stacks, which a shadow stack and the fortified longjmp forbid.
# Kernels read arrays through wider types.
target_compile_options(_cuda_emulated PRIVATE -fcf-protection=none -U_FORTIFY_SOURCE -fno-strict-aliasing)
# Optimizing the bindings would only lengthen the build.
set_source_files_properties(${PROJECT_SOURCE_DIR}/cuda/python/module.cpp
  ${PROJECT_SOURCE_DIR}/cuda/python/gradient.cpp PROPERTIES COMPILE_OPTIONS -O0)
