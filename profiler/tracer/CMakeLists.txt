# Loaded into other people's programs, so it needs only the C library. Above all it must not load
# this machine's libstdc++ ahead of a newer one that the program brings.
add_library(fftprof-tracer MODULE
  calls.cc channel.cc cufft_hooks.cc dlsym.cc driver.cc hook.cc launchers.cc symbols.cc)
if(FFTPROF_HAVE_CUDA)
  target_sources(fftprof-tracer PRIVATE
    activity.cc cupti_callbacks.cc cupti_library.cc cupti_records.cc flusher.cc nvtx.cc)
  target_include_directories(fftprof-tracer SYSTEM PRIVATE
    ${CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  cmake_path(GET CUPTI_LIBRARY PARENT_PATH cupti_folder)
  target_compile_definitions(fftprof-tracer PRIVATE FFTPROF_CUPTI_FOLDER="${cupti_folder}")
else()
  target_sources(fftprof-tracer PRIVATE no_toolkit.cc)
endif()
set_target_properties(fftprof-tracer PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(fftprof-tracer PRIVATE -O2)
set_source_files_properties(dlsym.cc PROPERTIES
  COMPILE_OPTIONS "-foptimize-sibling-calls;-fno-sanitize=all;-fno-stack-protector")
target_link_options(fftprof-tracer PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined
  LINKER:-z,nodelete)
target_link_libraries(fftprof-tracer PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
install(TARGETS fftprof-tracer DESTINATION ${FFTPROF_WORKER_DIR})
