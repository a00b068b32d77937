add_executable(fftprof
  advise.cc command_line.cc compare.cc console.cc doctor.cc import.cc main.cc options.cc output.cc
  predict.cc report.cc run.cc sweep.cc trace.cc)
target_link_libraries(fftprof PRIVATE advisor collector profiler report CLI11::CLI11)
set_target_properties(fftprof PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# CLI11 is slow to optimize, and parses a command line just as fast without.
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS -O0)
add_dependencies(fftprof fftprof-tracer fftprof-worker-fftw)
if(FFTPROF_HAVE_CUDA)
  add_dependencies(fftprof fftprof-worker-cufft)
endif()
install(TARGETS fftprof DESTINATION bin)
