add_library(workloads STATIC
  cpu_roofs.cc host_buffer.cc host_data.cc host_info.cc output_check.cc parallel.cc)
target_link_libraries(workloads PUBLIC core)
# In every build type: the roofs are only true when optimized and fused into multiply-adds.
set_source_files_properties(cpu_roofs.cc host_data.cc PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")

add_library(workloads_fftw STATIC fftw/plan.cc)
target_link_libraries(workloads_fftw PUBLIC workloads PRIVATE fftw)

if(FFTPROF_HAVE_CUDA)
  add_library(kernels STATIC cuda/repack_kernels.cu cuda/roof_kernels.cu cuda/signal_kernels.cu)
  set_target_properties(kernels PROPERTIES CUDA_RUNTIME_LIBRARY None UNITY_BUILD OFF)
  target_link_libraries(kernels PUBLIC CUDA::cudart_static)

  add_library(workloads_cuda STATIC
    cuda/aliased_buffer.cc cuda/cufft_plan.cc cuda/cufft_rig.cc cuda/cufft_workload.cc
    cuda/device.cc cuda/device_check.cc cuda/gpu_roofs.cc cuda/loop.cc cuda/round_trip.cc
    cuda/runtime.cc cuda/streams.cc)
  target_link_libraries(workloads_cuda PUBLIC workloads kernels CUDA::cufft ${CMAKE_DL_LIBS})
endif()
