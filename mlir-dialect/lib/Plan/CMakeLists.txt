dagplan_mlir_library(DagplanPlanDialect
  PlanDialect.cpp
  PlanOps.cpp
  LINK DagplanDagDialect)
