dagplan_tablegen(${PROJECT_SOURCE_DIR}/include/dagplan/Transforms/Transfers/Passes.td
  dagplan/Transforms/Transfers/Passes.h.inc -gen-pass-decls -name Transfer)

dagplan_mlir_library(DagplanTransferTransforms
  LevelApart.cpp
  PlanTransfers.cpp
  ResolveLayouts.cpp
  TileMessages.cpp
  VerifyPlan.cpp
  LINK DagplanAnalysis DagplanEmit DagplanFusion DagplanTransfers)
