dagplan_mlir_library(DagplanAnalysis
  Materialization.cpp
  MaterializationChecker.cpp
  LINK DagplanDagDialect)
