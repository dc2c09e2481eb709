find_package(Threads REQUIRED)

add_library(elasticurve STATIC
  src/alignment/geodesic.cpp
  src/alignment/landmarks/landmark_alignment.cpp
  src/alignment/landmarks/piecewise_pair.cpp
  src/alignment/landmarks/shared_rotation.cpp
  src/alignment/landmarks/split_curve.cpp
  src/alignment/pair_alignment.cpp
  src/alignment/partial/arc_fit.cpp
  src/alignment/partial/arc_search.cpp
  src/alignment/partial/arc_seeds.cpp
  src/alignment/partial/partial_alignment.cpp
  src/api/api.cpp
  src/batch/gradients.cpp
  src/batch/nearest.cpp
  src/batch/partial_nearest.cpp
  src/batch/prepared_collection.cpp
  src/geometry/closure.cpp
  src/geometry/sphere_transport.cpp
  src/geometry/transforms.cpp
  src/pose/closed/closed_alignment.cpp
  src/runtime/kernel_dispatch.cpp
  src/runtime/parallel_for.cpp
  src/solvers/exact/pruned_runs.cpp
  src/solvers/exact/row_sweep.cpp
  src/solvers/exact/vertex_bound.cpp
  src/solvers/optimal_path.cpp
  src/solvers/partial/free_end_sweep.cpp
  src/statistics/averaging.cpp
  src/statistics/dp_matcher.cpp
  src/statistics/limited_search.cpp
  src/statistics/matching.cpp
  src/statistics/mean_step.cpp
  src/statistics/registration.cpp
  src/statistics/simplification.cpp
  src/statistics/smoothing_spline.cpp
  src/statistics/template_aligner.cpp
  src/statistics/template_update.cpp
  src/statistics/timed_polyline.cpp
  src/statistics/warps.cpp
  src/validation/checks.cpp
  src/validation/landmark_checks.cpp
  src/validation/sphere_checks.cpp)
target_include_directories(elasticurve
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE src)
target_compile_features(elasticurve PUBLIC cxx_std_20)
target_link_libraries(elasticurve PUBLIC Threads::Threads)

# The library together with its private headers, for the modules and the tests.
add_library(elasticurve_internals INTERFACE)
target_include_directories(elasticurve_internals INTERFACE src)
target_link_libraries(elasticurve_internals INTERFACE elasticurve)

function(add_kernels name lanes)
  add_library(kernels_${name} OBJECT src/runtime/kernels.cpp)
  target_include_directories(kernels_${name} PRIVATE include src)
  target_compile_definitions(kernels_${name} PRIVATE EC_ISA=${name} EC_LANES=${lanes})
  target_compile_options(kernels_${name} PRIVATE -ffp-contract=fast ${ARGN})
  # The kernels start no thread and touch only one thread's arena, and take longest to instrument.
  if(ELASTICURVE_SANITIZE STREQUAL "thread")
    target_compile_options(kernels_${name} PRIVATE -fno-sanitize=thread)
  elseif(ELASTICURVE_SANITIZE)
    # AddressSanitizer checks the same accesses, and these checks take minutes to compile here.
    target_compile_options(kernels_${name} PRIVATE -fno-sanitize=null,alignment,pointer-overflow,object-size)
  endif()
  target_sources(elasticurve PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()

add_kernels(baseline 4)  # SSE2, or NEON
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ cstddef ELASTICURVE_X86)
if(ELASTICURVE_X86)
  add_kernels(avx2 8 -mavx2 -mfma)
  add_kernels(avx512 16 -mavx512f -mavx512vl -mavx512bw -mavx512dq -mfma -mprefer-vector-width=512)
  target_compile_definitions(elasticurve PRIVATE EC_X86_KERNELS)
endif()

if(ELASTICURVE_PYTHON)
  pybind11_add_module(_core NO_EXTRAS python/module.cpp python/checks.cpp python/comparisons.cpp
    python/geodesics.cpp python/gradients.cpp
    python/mean.cpp python/registration.cpp
    python/options.cpp python/testing.cpp python/sampled.cpp python/transforms.cpp
    python/sphere.cpp)
  target_link_libraries(_core PRIVATE elasticurve_internals)
  # Parsing and instantiating pybind11 is most of each file's build time.
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
  install(TARGETS _core DESTINATION elasticurve)
else()
  include(CMakePackageConfigHelpers)
  include(GNUInstallDirs)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/elasticurve)
  write_basic_package_version_file(elasticurveConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(TARGETS elasticurve EXPORT elasticurveTargets)
  install(EXPORT elasticurveTargets NAMESPACE elasticurve:: DESTINATION ${package_dir})
  install(FILES elasticurveConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/elasticurveConfigVersion.cmake
          DESTINATION ${package_dir})
  install(DIRECTORY include/elasticurve DESTINATION include)
endif()

if(ELASTICURVE_TESTS)
  add_subdirectory(tests)
endif()
