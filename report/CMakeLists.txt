foreach(asset chart.css report.css report.js)
  string(REPLACE . _ variable ${asset})
  file(READ assets/${asset} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS assets/${asset})
endforeach()
configure_file(assets.h.in ${PROJECT_BINARY_DIR}/generated/report/assets.h @ONLY)

add_library(analysis STATIC
  advice/advice.cc advice/changes.cc advice/speedup.cc
  analysis.cc awkward_size.cc cpu_comparison.cc fftw_limits.cc findings.cc gpu_kernel_limits.cc
  headroom.cc imported_limits.cc kernel_limits.cc kernel_names.cc peaks.cc peers.cc regimes.cc
  result.cc series.cc time_breakdown.cc traffic.cc verdict.cc warnings.cc
  trace/call_findings.cc trace/model.cc trace/neighbours.cc trace/plan_findings.cc trace/result.cc
  trace/trace.cc trace/transform.cc trace/warnings.cc)
target_link_libraries(analysis PUBLIC core)

add_library(across_devices STATIC
  compare/comparison.cc compare/differences.cc compare/gate.cc compare/pairing.cc
  compare/traces.cc compare/work_split.cc predict/kernel_forecast.cc predict/machine_model.cc predict/plan_model.cc
  predict/prediction.cc)
target_link_libraries(across_devices PUBLIC analysis)

add_library(charts STATIC
  charts/bars.cc charts/bound_map.cc charts/canvas.cc charts/comparison_charts.cc charts/curves.cc
  charts/plot.cc charts/roofline.cc charts/speedups.cc charts/timeline.cc render/markup.cc)
target_link_libraries(charts PUBLIC across_devices)

add_library(report STATIC
  render/across/comparison_conclusions.cc render/across/comparison_data.cc
  render/across/comparison_document.cc render/across/prediction_data.cc
  render/across/prediction_document.cc
  render/conclusions.cc render/csv.cc render/csv_writer.cc render/document.cc render/html.cc
  render/json.cc render/json_writer.cc render/machine.cc render/markdown.cc render/perfetto.cc
  render/phrases.cc render/table_builder.cc render/tables.cc render/terminal.cc render/text.cc
  render/trace/comparison_report.cc render/trace/phrases.cc render/trace/trace_data.cc
  render/trace/trace_document.cc)
target_sources(report PRIVATE
  render/advice/advice_data.cc render/advice/advice_document.cc render/advice/conclusions.cc
  render/advice/phrases.cc render/advice/plan_code.cc render/advice/python_recipes.cc
  render/advice/recipes.cc render/peers_report.cc)
target_link_libraries(report PUBLIC charts PRIVATE nlohmann_json::nlohmann_json)
