dagplan_mlir_library(DagplanEmit
  Translate.cpp
  LINK DagplanPlanDialect DagplanPlanFormat)
