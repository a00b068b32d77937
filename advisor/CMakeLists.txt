add_library(advisor STATIC
  advisor.cc apply.cc contest.cc investigation.cc nearby_sizes.cc shortlist.cc sizing.cc
  subjects.cc)
target_link_libraries(advisor PUBLIC analysis profiler)
