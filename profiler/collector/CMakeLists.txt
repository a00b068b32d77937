add_library(collector STATIC
  attribution.cc child.cc collect.cc environment.cc fft_clock.cc foreground.cc
  geometry.cc graph_tags.cc inbox.cc names.cc
  overlap.cc ownership.cc plan.cc plan_book.cc process_log.cc row.cc signal_relay.cc totals.cc
  traced_roofs.cc)
# It must keep up with a program that makes a call every few microseconds.
target_compile_options(collector PRIVATE -O2)
target_link_libraries(collector PUBLIC profiler absl::flat_hash_map)
