dagplan_mlir_library(DagplanPlanDialect
  PlanDialect.cpp
  PlanOps.cpp
  PlanTransfers.cpp
  LINK DagplanDagDialect DagplanPlanFormat)
