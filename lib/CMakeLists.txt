# These link no LLVM.
add_subdirectory(Support)
add_subdirectory(Allocation)
add_subdirectory(PlanFormat)

# These use MLIR.
