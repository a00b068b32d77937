# The public library is the tracer without its hooks, and as lean: `fftprof` itself does the rest in
# a process of its own. The tracer has the same functions, and under `trace` they come first.
add_library(library_api OBJECT c_api.cc recorder_link.cc)
target_include_directories(library_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
fftprof_guest(library_api)
target_sources(fftprof-tracer PRIVATE $<TARGET_OBJECTS:library_api>)

add_library(library SHARED plain_dlsym.cc ../profiler/tracer/no_nvtx.cc
  $<TARGET_OBJECTS:library_api>)
fftprof_guest(library exports.map)
target_link_libraries(library PRIVATE tracer_core)
target_include_directories(library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(library INTERFACE cxx_std_17)
set_target_properties(library PROPERTIES
  OUTPUT_NAME fftprof EXPORT_NAME fftprof SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

install(TARGETS library EXPORT fftprof DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
install(EXPORT fftprof NAMESPACE fftprof:: FILE fftprofConfig.cmake DESTINATION lib/cmake/fftprof)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(fftprofConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/fftprofConfigVersion.cmake DESTINATION lib/cmake/fftprof)
