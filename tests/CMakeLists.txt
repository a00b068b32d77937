find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# One level below the build folder, like bin/, so that tests find the workers as fftprof does.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/check)
add_compile_options(-O0)

add_library(test_support STATIC support/checks.cc)
target_link_libraries(test_support PUBLIC profiler report GTest::gmock GTest::gtest_main)

function(fftprof_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LIBRARIES;PROPERTIES")
  add_executable(${name} ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE test_support ${test_LIBRARIES})
  add_dependencies(${name} fftprof)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300 ${test_PROPERTIES})
endfunction()

fftprof_test(gpu_tests gpu/gpu_test.cc PROPERTIES RUN_SERIAL ON)
install(TARGETS gpu_tests DESTINATION check COMPONENT gpu-check EXCLUDE_FROM_ALL)
