# The libraries that turn a graph into a plan's folder, in the order of the pipeline.

find_package(ZLIB REQUIRED)
dagplan_library(Import Import MLIR LINK DagplanDagDialect ZLIB::ZLIB)

dagplan_library(Analysis Analysis MLIR LINK DagplanDagDialect DagplanTransfers DagplanVerify)
dagplan_library(Scalar Scalar MLIR LINK DagplanDagDialect)

dagplan_library(GraphTransforms Transforms/Graph PASSES LINK DagplanAnalysis)
dagplan_library(Fusion Transforms/Fusion PASSES LINK DagplanMachine DagplanScalar)
dagplan_library(TransferTransforms Transforms/Transfers PASSES
  LINK DagplanAnalysis DagplanFusion DagplanMachine DagplanMemoryTransforms DagplanTransfers)
dagplan_library(PlacementTransforms Transforms/Placement PASSES
  LINK DagplanPlacement DagplanPlanDialect DagplanScalar)
dagplan_library(MemoryTransforms Transforms/Memory PASSES
  LINK DagplanPlacement DagplanPlanDialect)
dagplan_library(CheckpointTransforms Transforms/Checkpoint PASSES
  LINK DagplanAnalysis DagplanPlanDialect)

dagplan_library(DagToPlan Conversion/DagToPlan PASSES LINK DagplanAllocation DagplanFusion DagplanPlanDialect)
dagplan_library(Linalg Conversion/Linalg PASSES LINK DagplanFusion DagplanGraphTransforms)

add_subdirectory(Target)

dagplan_library(Emit Emit MLIR LINK DagplanPlanDialect)

dagplan_library(Pipeline Pipeline PASSES
  LINK DagplanCheckpointTransforms DagplanDagToPlan DagplanEmit DagplanGraphTransforms DagplanImport
    DagplanMemoryTransforms DagplanPlacementTransforms DagplanTarget DagplanTransferTransforms)
