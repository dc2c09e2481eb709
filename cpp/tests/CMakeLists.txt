find_package(doctest REQUIRED)

add_executable(elasticurve_tests
  main.cpp
  test_base.cpp
  test_geometry.cpp
  test_validation.cpp
  test_arithmetic.cpp
  test_runtime.cpp
  test_solvers.cpp
  test_pose.cpp
  test_alignment.cpp
  test_batch.cpp
  test_statistics.cpp
  test_api.cpp
  stress/test_random_pairs.cpp)
target_include_directories(elasticurve_tests PRIVATE .)
target_link_libraries(elasticurve_tests PRIVATE elasticurve_internals doctest::doctest)
target_compile_definitions(elasticurve_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# One translation unit instantiates the solver templates once, which dominates the build time.
set_target_properties(elasticurve_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

add_test(NAME unit COMMAND elasticurve_tests --test-suite-exclude=stress)
add_test(NAME stress COMMAND elasticurve_tests --test-suite=stress)
