fftprof_proto_library(worker_proto worker.proto)
target_link_libraries(worker_proto PUBLIC capture_proto)

add_library(profiler STATIC
  activity.cc alias_plan.cc backend_link.cc capture_target.cc checkup.cc cpu_budget.cc jit_cache.cc
  launcher.cc memory_fit.cc nvml.cc roof_cache.cc sampler.cc session.cc sweep.cc turn.cc watchdog.cc
  worker_process.cc worker_server.cc)
target_link_libraries(profiler PUBLIC workloads worker_proto ${CMAKE_DL_LIBS})

add_library(profiler_fftw STATIC
  fftw/fftw_planning.cc fftw/fftw_profiler.cc fftw/fftw_rig.cc fftw/fftw_timing.cc)
target_link_libraries(profiler_fftw PUBLIC profiler workloads_fftw)
add_executable(fftprof-worker-fftw fftw/main.cc)
target_link_libraries(fftprof-worker-fftw PRIVATE profiler_fftw)
install(TARGETS fftprof-worker-fftw DESTINATION ${FFTPROF_WORKER_DIR})

if(FFTPROF_HAVE_CUDA)
  add_library(profiler_cuda STATIC
    cuda/activity_tracer.cc cuda/cufft_profiler.cc cuda/cupti_status.cc cuda/headroom_pass.cc
    cuda/nvtx.cc cuda/passes.cc)
  if(EXISTS ${CUPTI_INCLUDE_DIR}/cupti_range_profiler.h)
    target_sources(profiler_cuda PRIVATE cuda/counter_reader.cc cuda/metric_set.cc)
  else()
    target_sources(profiler_cuda PRIVATE cuda/no_counter_reader.cc)
  endif()
  target_link_libraries(profiler_cuda PUBLIC profiler workloads_cuda cupti)
  add_executable(fftprof-worker-cufft cuda/main.cc)
  target_link_libraries(fftprof-worker-cufft PRIVATE profiler_cuda)
  install(TARGETS fftprof-worker-cufft DESTINATION ${FFTPROF_WORKER_DIR})
else()
  # fftprof takes a worker's presence to mean a build with CUDA.
  file(REMOVE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fftprof-worker-cufft)
endif()

add_subdirectory(collector)
add_subdirectory(tracer)
