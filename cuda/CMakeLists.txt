# The slowest to compile first.
set(kernel_sources general.cu transforms.cu traceback.cu dp.cu exact_sweep.cu bound.cu
  greedy_gain.cu resnet_training.cu resnet_knots.cu monotone_runs.cu gradient.cu prepare.cu)
set(dispatch_sources batch_scheduler.cpp comparison.cpp job_runner.cpp pair_groups.cpp pipeline.cpp
  session.cpp transforms.cpp)
list(TRANSFORM kernel_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/)
list(TRANSFORM dispatch_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/dispatch/)

function(add_kernel_module name)
  pybind11_add_module(${name} NO_EXTRAS ${kernel_sources} ${dispatch_sources}
    ${PROJECT_SOURCE_DIR}/cuda/python/module.cpp ${PROJECT_SOURCE_DIR}/cuda/python/gradient.cpp
    ${ARGN})
  target_compile_definitions(${name} PRIVATE EC_MODULE=${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/cuda
    ${PROJECT_SOURCE_DIR}/cpp/include ${PROJECT_SOURCE_DIR}/cpp/src)
  install(TARGETS ${name} DESTINATION elasticurve)
endfunction()

if(ELASTICURVE_HAS_CUDA)
  add_kernel_module(_cuda primitives/runtime.cu)
  # A static runtime lets the module load, and explain itself, on a machine with no driver.
  set_target_properties(_cuda PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Static)
  target_compile_options(_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--threads=0>")
  # With ELASTICURVE_WERROR, a staged kernel that spills registers fails the build.
  foreach(stage traceback dp exact_sweep bound monotone_runs gradient prepare transforms
      greedy_gain resnet_knots resnet_training)
    set_property(SOURCE kernels/${stage}.cu APPEND PROPERTY COMPILE_OPTIONS -Xptxas=--warn-on-spills)
  endforeach()
  # At the default level, ptxas takes minutes and gigabytes on this kernel's call graph.
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    set_property(SOURCE kernels/general.cu APPEND PROPERTY COMPILE_OPTIONS -Xptxas=--Ofast-compile=min)
  endif()
  # A bound needs no correct rounding, only the margin that the sweep adds.
  set_property(SOURCE kernels/bound.cu APPEND PROPERTY COMPILE_OPTIONS
    --prec-div=false --prec-sqrt=false --ftz=true)
  # Training only selects a warp, whose cost is then computed in double precision.
  set_property(SOURCE kernels/resnet_training.cu APPEND PROPERTY COMPILE_OPTIONS
    --prec-div=false --prec-sqrt=false --ftz=true)
endif()

if(ELASTICURVE_EMULATE_CUDA)
  add_subdirectory(primitives/emulation)
endif()
