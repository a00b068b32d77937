fftprof_proto_library(worker_proto worker/worker.proto)
target_link_libraries(worker_proto PUBLIC capture_proto)

fftprof_library(profiler gpu session worker)
target_link_libraries(profiler PUBLIC workloads worker_proto ${CMAKE_DL_LIBS})

# A CPU worker is this code and one library's plans.
add_library(profiler_cpu OBJECT cpu/convolution.cc cpu/cpu_planning.cc cpu/cpu_profiler.cc cpu/cpu_rig.cc
  cpu/cpu_timing.cc cpu/plan_in_parts.cc)
target_link_libraries(profiler_cpu PUBLIC profiler)
set_source_files_properties(cpu/convolution.cc PROPERTIES COMPILE_OPTIONS -O3)
add_library(cpu_main OBJECT cpu/main.cc)
target_link_libraries(cpu_main PUBLIC profiler)
foreach(library fftw mkl)
  add_executable(fftprof-worker-${library})
  target_link_libraries(fftprof-worker-${library} PRIVATE cpu_main profiler_cpu workloads_${library})
  install(TARGETS fftprof-worker-${library} DESTINATION ${FFTPROF_WORKER_DIR})
endforeach()

if(FFTPROF_HAVE_CUDA)
  add_subdirectory(counters)
  add_library(profiler_cuda STATIC
    cuda/activity_tracer.cc cuda/gpu_profiler.cc cuda/headroom_pass.cc cuda/nvtx.cc
    cuda/passes.cc cuda/sampled_gpus.cc)
  target_link_libraries(profiler_cuda PUBLIC profiler workloads_cuda counters cupti)
  add_executable(fftprof-worker-cufft cuda/main.cc)
  target_link_libraries(fftprof-worker-cufft PRIVATE profiler_cuda)
  # A package may go to a machine whose toolkit is not where this one's is.
  set_property(TARGET fftprof-worker-cufft APPEND PROPERTY INSTALL_RPATH
    ${CUDAToolkit_LIBRARY_DIR} ${CUPTI_FOLDER} /usr/local/cuda/lib64 /usr/local/cuda/extras/CUPTI/lib64)
  install(TARGETS fftprof-worker-cufft DESTINATION ${FFTPROF_WORKER_DIR})
else()
  # fftprof takes a worker's presence to mean a build with CUDA.
  file(REMOVE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fftprof-worker-cufft)
endif()

add_subdirectory(collector)
add_subdirectory(tracer)
