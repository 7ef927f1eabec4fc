dagplan_tablegen(
  ${PROJECT_SOURCE_DIR}/include/dagplan/Transforms/Fusion/Passes.td
  dagplan/Transforms/Fusion/Passes.h.inc -gen-pass-decls -name Fusion)

# Each file of this folder is a pass, and the folders below hold what they use.
dagplan_mlir_library(DagplanFusion
  BlockProducts.cpp
  ComposeGathers.cpp
  FoldMatrices.cpp
  FormGroups.cpp
  InlineMaps.cpp
  LowerEinsums.cpp
  LowerToMaps.cpp
  Simplify.cpp
  SkipZeros.cpp
  SplitMaps.cpp
  SplitReductions.cpp
  Gathers/IndexTable.cpp
  Gathers/Views.cpp
  Maps/Constants.cpp
  Maps/MapDraft.cpp
  Maps/NodeRewrites.cpp
  Maps/Products.cpp
  Maps/Reads.cpp
  Maps/SafeReads.cpp
  Maps/ZeroSigns.cpp
  Scheduling/DepthFirst.cpp
  Scheduling/Frontier.cpp
  Scheduling/HoistMaps.cpp
  Scheduling/OrderGroups.cpp
  Scheduling/Recompute.cpp
  Scheduling/RowAxes.cpp
  Scheduling/Schedule.cpp
  Scheduling/Tilings.cpp
  LINK DagplanScalar)
