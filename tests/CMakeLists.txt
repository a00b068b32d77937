find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# One level below the build folder, like bin/, so that tests find the workers as fftprof does.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/check)
add_compile_options(-O0)

add_library(fake_nvml MODULE support/fake_nvml.cc)
add_executable(fake_gpu_worker support/fake_gpu_worker.cc)
target_link_libraries(fake_gpu_worker PRIVATE profiler)

add_library(test_support STATIC support/checks.cc support/fixtures.cc support/shell.cc
  support/variants.cc)
target_compile_definitions(test_support PUBLIC
  FFTPROF_SOURCE_DIR="${PROJECT_SOURCE_DIR}" FFTPROF_BINARY_DIR="${PROJECT_BINARY_DIR}"
  FFTPROF_CMAKE="${CMAKE_COMMAND}" FFTPROF_FAKE_NVML="$<TARGET_FILE:fake_nvml>"
  FFTPROF_FAKE_GPU_WORKER="$<TARGET_FILE:fake_gpu_worker>"
  FFTPROF_COMPILER="${CMAKE_CXX_COMPILER}" FFTPROF_NVCC="${CMAKE_CUDA_COMPILER}"
  FFTPROF_HAVE_CUDA=$<BOOL:${FFTPROF_HAVE_CUDA}>
  FFTPROF_HAVE_RANGE_PROFILER=$<BOOL:${FFTPROF_HAVE_RANGE_PROFILER}>)
target_link_libraries(test_support PUBLIC importers profiler report GTest::gmock GTest::gtest_main)

function(fftprof_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LIBRARIES;PROPERTIES")
  add_executable(${name} ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE test_support ${test_LIBRARIES})
  add_dependencies(${name} fftprof fake_gpu_worker fake_nvml)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300 ${test_PROPERTIES})
endfunction()

fftprof_test(core_tests
  core/capture_test.cc core/catalogue_test.cc core/gearshifft_test.cc core/problem_test.cc
  core/significance_test.cc core/sweep_plan_test.cc core/text_test.cc)
fftprof_test(workloads_tests
  workloads/cpu_race_test.cc workloads/fftw_test.cc workloads/host_info_test.cc
  LIBRARIES profiler_cpu workloads_fftw fftw)
fftprof_test(profiler_tests
  profiler/activity_test.cc profiler/alias_plan_test.cc profiler/budget_test.cc
  profiler/launcher_test.cc profiler/machine_test.cc profiler/sampler_test.cc)
if(FFTPROF_HAVE_RANGE_PROFILER)
  fftprof_test(cupti_tests profiler/metric_set_test.cc LIBRARIES profiler_cuda)
endif()
fftprof_test(report_tests
  analysis/compare_test.cc analysis/findings_test.cc analysis/headroom_test.cc
  analysis/passes_test.cc analysis/peers_test.cc analysis/predict_test.cc analysis/timeline_test.cc
  analysis/verdict_test.cc
  browser/page_test.cc report/formats_test.cc report/sweep_test.cc
  LIBRARIES nlohmann_json::nlohmann_json)
fftprof_test(advice_tests
  advice/command_test.cc advice/formats_test.cc advice/investigation_test.cc advice/planning_test.cc
  advice/recipes_test.cc advice/step_test.cc
  LIBRARIES advisor nlohmann_json::nlohmann_json)
set(recipe_includes ${FFTW_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
if(TARGET fftprof-vkfft)
  get_target_property(vkfft_includes fftprof-vkfft INCLUDE_DIRECTORIES)
  list(APPEND recipe_includes ${vkfft_includes})
endif()
list(JOIN recipe_includes " -I" recipe_includes)
target_compile_definitions(advice_tests PRIVATE FFTPROF_RECIPE_FLAGS="-I${recipe_includes}"
  FFTPROF_HAVE_VKFFT=$<TARGET_EXISTS:fftprof-vkfft>)
fftprof_test(cli_tests
  cli/across_test.cc cli/cluster_test.cc cli/install_test.cc cli/report_test.cc
  cli/run_test.cc cli/sweep_test.cc
  LIBRARIES nlohmann_json::nlohmann_json)
fftprof_test(trace_tests
  trace/across_test.cc trace/analysis_test.cc trace/causes_test.cc trace/collector_test.cc
  trace/command_test.cc trace/data_checks_test.cc trace/formats_test.cc trace/gains_test.cc
  trace/library_test.cc trace/lines_test.cc trace/loops_test.cc trace/recording_test.cc
  trace/fftw_test.cc trace/repetition_test.cc trace/selection_test.cc trace/tracer_test.cc
  trace/counted_test.cc trace/fft_kernels_test.cc trace/sampling_test.cc
  LIBRARIES collector nlohmann_json::nlohmann_json)
# It links FFTW's shared libraries, which fftprof itself may not.
add_executable(fftw_programs fftw_programs/programs.cc)
target_compile_options(fftw_programs PRIVATE -O1 -g -fno-sanitize=all)
target_link_options(fftw_programs PRIVATE -fno-sanitize=all)
target_include_directories(fftw_programs SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
target_link_libraries(fftw_programs PRIVATE ${FFTW_fftw3f_threads_LIBRARY} ${FFTW_fftw3f_LIBRARY}
  ${FFTW_fftw3_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(trace_tests fftw_programs)
install(TARGETS fftw_programs RUNTIME_DEPENDENCIES PRE_INCLUDE_REGEXES fftw PRE_EXCLUDE_REGEXES .
  RUNTIME DESTINATION check COMPONENT gpu-check EXCLUDE_FROM_ALL
  LIBRARY DESTINATION check/lib COMPONENT gpu-check EXCLUDE_FROM_ALL)
# The package is tested beside a link to this build, in place of the tree that a wheel holds.
set(package ${PROJECT_BINARY_DIR}/python/fftprof)
file(MAKE_DIRECTORY ${package})
file(GLOB modules ${PROJECT_SOURCE_DIR}/python/fftprof/*.py)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY ${package}/tree)
foreach(folder bin libexec)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/${folder} ${package}/tree/${folder} SYMBOLIC)
endforeach()
if(EXISTS /usr/bin/python3 AND NOT FFTPROF_SANITIZE)
  add_test(NAME PythonPackage COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/python/test_package.py)
  set_tests_properties(PythonPackage PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;FAKE_CUDA=${PROJECT_BINARY_DIR}/check/fake_cuda")
endif()
fftprof_test(golden_tests golden/abridge.cc golden/golden_test.cc
  LIBRARIES nlohmann_json::nlohmann_json ZLIB::ZLIB)
add_subdirectory(fuzz)
fftprof_test(robustness_tests
  robustness/fault_test.cc robustness/fuzz_replay_test.cc robustness/property_test.cc
  LIBRARIES fuzz_targets ZLIB::ZLIB)
fftprof_test(gpu_tests
  gpu/advise_test.cc gpu/counted_test.cc gpu/cupti_failure_test.cc gpu/gpu_test.cc gpu/library_test.cc gpu/trace_test.cc
  LIBRARIES advisor PROPERTIES RUN_SERIAL ON)
install(TARGETS gpu_tests DESTINATION check COMPONENT gpu-check EXCLUDE_FROM_ALL)
# Linked with static cuFFT it has 300 MB, so the test that needs it compiles it.
file(COPY gpu/static_fft.cu DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
install(FILES gpu/static_fft.cu DESTINATION check COMPONENT gpu-check EXCLUDE_FROM_ALL)
if(FFTPROF_HAVE_CUDA)
  fftprof_test(in_process_gpu_tests gpu/aliasing_test.cc gpu/repack_test.cc
    LIBRARIES profiler_cuda PROPERTIES RUN_SERIAL ON)
  add_executable(known_counts gpu/known_counts.cc)
  target_link_libraries(known_counts PRIVATE CUDA::cufft CUDA::cufftw CUDA::cudart_static)
  add_executable(known_bytes gpu/known_bytes.cu)
  target_link_libraries(known_bytes PRIVATE CUDA::cudart_static)
  add_executable(declared_calls gpu/declared_calls.cc)
  target_link_libraries(declared_calls PRIVATE library CUDA::cufft CUDA::cudart_static)
  set_property(TARGET declared_calls APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib)
  add_library(failing_cupti MODULE gpu/failing_cupti.cc)
  set_target_properties(failing_cupti PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(gpu_tests declared_calls failing_cupti known_bytes known_counts)
  add_subdirectory(fake_cuda)
  add_dependencies(trace_tests recorded_program traced_program)
  add_dependencies(cli_tests traced_program)
  install(TARGETS declared_calls failing_cupti in_process_gpu_tests known_bytes known_counts
    DESTINATION check COMPONENT gpu-check EXCLUDE_FROM_ALL)
endif()
