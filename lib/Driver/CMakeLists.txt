dagplan_mlir_library(DagplanDriver
  Pipeline.cpp
  Planner.cpp
  LINK DagplanCodegen DagplanConversion DagplanEmit DagplanGraphTransforms
    DagplanTransferTransforms)
