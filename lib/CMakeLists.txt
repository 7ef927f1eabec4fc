# These link no LLVM.
add_subdirectory(Support)
add_subdirectory(Allocation)
add_subdirectory(Messages)
add_subdirectory(PlanFormat)
add_subdirectory(Transfers)
add_subdirectory(Runtime)
add_subdirectory(MpiPlugin)
add_subdirectory(RunCommands)

# These use MLIR.
add_subdirectory(Import)
add_subdirectory(Analysis)
add_subdirectory(Transforms/Graph)
