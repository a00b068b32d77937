# Code that is loaded into other people's programs needs only the C library. Above all it must not
# load this machine's libstdc++ ahead of a newer one that the program brings. The second argument
# lists what a library exports.
function(fftprof_guest target)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -O2)
  if(ARGC EQUAL 1)
    return()
  endif()
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${ARGV1})
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--version-script=${exports} LINKER:--no-undefined LINKER:-z,nodelete)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

# What the public library has too.
add_library(tracer_core OBJECT calls.cc channel.cc driver.cc symbols.cc)
fftprof_guest(tracer_core)
add_library(fftprof-tracer MODULE cufft_hooks.cc dlsym.cc hook.cc launchers.cc)
fftprof_guest(fftprof-tracer exports.map)
target_link_libraries(fftprof-tracer PRIVATE tracer_core)

if(FFTPROF_HAVE_CUDA)
  target_sources(tracer_core PRIVATE
    activity.cc counting.cc cupti_callbacks.cc cupti_library.cc cupti_records.cc flusher.cc)
  target_sources(fftprof-tracer PRIVATE nvtx.cc)
  target_link_libraries(tracer_core PUBLIC counters)
  target_compile_definitions(tracer_core PRIVATE FFTPROF_CUPTI_FOLDER="${CUPTI_FOLDER}")
else()
  target_sources(tracer_core PRIVATE no_toolkit.cc)
  target_sources(fftprof-tracer PRIVATE no_nvtx.cc)
endif()
set_target_properties(fftprof-tracer PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set_source_files_properties(dlsym.cc PROPERTIES
  COMPILE_OPTIONS "-foptimize-sibling-calls;-fno-sanitize=all;-fno-stack-protector")
install(TARGETS fftprof-tracer DESTINATION ${FFTPROF_WORKER_DIR})
