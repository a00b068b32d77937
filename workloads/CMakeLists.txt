fftprof_library(workloads host)
target_sources(workloads PRIVATE roofs/cpu_roofs.cc)
target_link_libraries(workloads PUBLIC core)
# In every build type: the roofs are only true when optimized and fused into multiply-adds.
set_source_files_properties(roofs/cpu_roofs.cc host/host_data.cc PROPERTIES
  COMPILE_OPTIONS "-O2;-ffp-contract=fast")

fftprof_library(workloads_fftw fftw)
target_link_libraries(workloads_fftw PUBLIC workloads PRIVATE fftw)
fftprof_library(workloads_mkl mkl)
target_link_libraries(workloads_mkl PUBLIC workloads PRIVATE ${CMAKE_DL_LIBS})

if(FFTPROF_HAVE_CUDA)
  add_library(kernels STATIC cuda/pass_kernels.cu cuda/repack_kernels.cu cuda/roof_kernels.cu
    cuda/signal_kernels.cu)
  set_target_properties(kernels PROPERTIES CUDA_RUNTIME_LIBRARY None UNITY_BUILD OFF)
  target_link_libraries(kernels PUBLIC CUDA::cudart_static)

  fftprof_library(workloads_cuda cuda cufft gpu)
  target_sources(workloads_cuda PRIVATE roofs/gpu_roofs.cc vkfft/vkfft_plan.cc)
  target_link_libraries(workloads_cuda PUBLIC workloads kernels CUDA::cufft ${CMAKE_DL_LIBS})

  set(FFTPROF_VKFFT_DIR "" CACHE PATH "A checkout of VkFFT, in place of the installed one. OFF does without")
  if(FFTPROF_VKFFT_DIR)
    find_path(vkfft_include vkFFT.h PATHS ${FFTPROF_VKFFT_DIR} PATH_SUFFIXES vkFFT NO_DEFAULT_PATH NO_CACHE REQUIRED)
  elseif(FFTPROF_VKFFT_DIR STREQUAL "")
    find_path(vkfft_include vkFFT.h NO_CACHE)
  endif()
  if(vkfft_include AND TARGET CUDA::nvrtc AND TARGET CUDA::cuda_driver)
    add_library(fftprof-vkfft MODULE vkfft/module.cc)
    target_include_directories(fftprof-vkfft SYSTEM PRIVATE ${vkfft_include})
    target_compile_definitions(fftprof-vkfft PRIVATE VKFFT_BACKEND=1
      CUDA_TOOLKIT_ROOT_DIR="${CUDAToolkit_TARGET_DIR}")
    # Its 30,000 lines only write source code, and would take minutes to optimize.
    target_compile_options(fftprof-vkfft PRIVATE -O0 -fno-sanitize=all)
    target_link_libraries(fftprof-vkfft PRIVATE CUDA::cuda_driver CUDA::cudart_static CUDA::nvrtc)
    set_target_properties(fftprof-vkfft PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${FFTPROF_WORKER_DIR}
      # The folder of the driver's stub must not be searched.
      INSTALL_RPATH "${CUDAToolkit_LIBRARY_DIR};/usr/local/cuda/lib64" INSTALL_RPATH_USE_LINK_PATH OFF
      BUILD_WITH_INSTALL_RPATH ON)
    add_dependencies(workloads_cuda fftprof-vkfft)
    # dpkg-shlibdeps must find every library, and the machine that builds may have no driver.
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/driver-stub)
    file(CREATE_LINK ${CUDA_cuda_driver_LIBRARY} ${PROJECT_BINARY_DIR}/driver-stub/libcuda.so.1 SYMBOLIC)
    install(TARGETS fftprof-vkfft DESTINATION ${FFTPROF_WORKER_DIR})
  else()
    file(REMOVE ${PROJECT_BINARY_DIR}/${FFTPROF_WORKER_DIR}/libfftprof-vkfft.so)
  endif()
endif()
