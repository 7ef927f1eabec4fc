add_library(DagplanSupport STATIC
  DType.cpp)
