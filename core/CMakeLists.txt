fftprof_proto_library(capture_proto capture.proto)

add_library(core STATIC
  capture.cc capture_writer.cc conditions.cc files.cc frame.cc names.cc number.cc problem.cc
  problem_list.cc problem_spec.cc ranges.cc spelling.cc statistics.cc sweep_plan.cc text.cc validate.cc)
set_source_files_properties(names.cc PROPERTIES COMPILE_DEFINITIONS FFTPROF_VERSION="${PROJECT_VERSION}")
target_link_libraries(core
  PUBLIC capture_proto absl::function_ref absl::status absl::statusor absl::str_format absl::strings
  PRIVATE ZLIB::ZLIB)
