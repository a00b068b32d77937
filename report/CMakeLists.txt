add_library(report STATIC
  analysis.cc awkward_size.cc cpu_comparison.cc fftw_limits.cc findings.cc gpu_kernel_limits.cc
  kernel_limits.cc kernel_names.cc result.cc time_breakdown.cc traffic.cc verdict.cc warnings.cc
  render/csv.cc render/json.cc render/phrases.cc render/terminal.cc render/text.cc)
target_link_libraries(report PUBLIC core PRIVATE nlohmann_json::nlohmann_json)
