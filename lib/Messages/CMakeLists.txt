add_library(DagplanMessages STATIC
  CompactJoins.cpp
  GuessBatches.cpp
  Levelling.cpp
  Matching.cpp)
target_link_libraries(DagplanMessages PUBLIC DagplanSupport)
