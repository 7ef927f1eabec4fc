dagplan_mlir_library(DagplanDagDialect
  DagDialect.cpp
  Expr.cpp
  LINK DagplanSupport)
