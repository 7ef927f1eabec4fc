# Writes to OUTPUT a linker script that keeps and exports the symbols of LLVM to
# which OBJECTS refer. Their version keeps them apart from any other LLVM in the
# process.

execute_process(COMMAND ${NM} --undefined-only --just-symbol-name ${OBJECTS}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n(LLVM|_Z[A-Za-z0-9_]*(4llvm|4mlir|3lld))[A-Za-z0-9_]*" symbols "${listing}")
list(REMOVE_DUPLICATES symbols)
list(JOIN symbols "" kept)
file(WRITE ${OUTPUT} "EXTERN(${kept})\nVERSION { DAGPLAN_LLVM { global: ${symbols}; local: *; }; }\n")
