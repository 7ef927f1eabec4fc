# Replaces libLLVM, libMLIR and lld with libdagplan-llvm.so, which has only the
# code that the command and the planner's library reach.

set_property(TARGET DagplanMlir DagplanLld PROPERTY INTERFACE_LINK_LIBRARIES "")

# Lists the object files of a target and of the static libraries that it links.
function(dagplan_collect_objects target)
  list(APPEND users ${target})
  get_target_property(links ${target} LINK_LIBRARIES)
  foreach(link ${links})
    if(TARGET ${link} AND NOT link IN_LIST users)
      get_target_property(type ${link} TYPE)
      if(type STREQUAL STATIC_LIBRARY)
        dagplan_collect_objects(${link})
      endif()
    endif()
  endforeach()
  set(users ${users} PARENT_SCOPE)
endfunction()
dagplan_collect_objects(dagplan)
dagplan_collect_objects(dagplan-planner)
list(TRANSFORM users REPLACE .+ "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)

# lld refers to Polly and to all back ends, for link-time optimisation, which
# kernels do not use. Polly, and the back ends that have no folder among our
# targets, are replaced with functions that register nothing.
set(stubs [[
#include <llvm/Plugins/PassPlugin.h>
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "", "", [](llvm::PassBuilder &) {}};
}
]])
foreach(backend ${LLVM_TARGETS_TO_BUILD})
  if(NOT EXISTS ${PROJECT_SOURCE_DIR}/lib/Compiler/Target/${backend})
    foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
      string(APPEND stubs "extern \"C\" void LLVMInitialize${backend}${part}() {}\n")
    endforeach()
  endif()
endforeach()
file(CONFIGURE OUTPUT UnusedLlvm.cpp CONTENT "${stubs}")

# lld takes from these archives what is needed, in whatever order they come.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libLLVM*.a ${LLVM_LIBRARY_DIR}/libMLIR*.a)
dagplan_wheel_library(dagplan-llvm ${PROJECT_BINARY_DIR}/UnusedLlvm.cpp)
target_include_directories(dagplan-llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(dagplan-llvm PRIVATE ${LLD_ELF} ${LLD_COMMON} ${archives} z zstd)

set(exports ${PROJECT_BINARY_DIR}/LlvmExports.ld)
set(script ${CMAKE_CURRENT_LIST_DIR}/LlvmExports.cmake)
add_custom_command(TARGET dagplan-llvm PRE_LINK VERBATIM
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${objects}" -DOUTPUT=${exports} -P ${script})
target_link_options(dagplan-llvm PRIVATE ${exports} LINKER:-Bsymbolic LINKER:--undefined-version)
set_target_properties(dagplan-llvm PROPERTIES LINK_DEPENDS "${script};${objects}")
target_link_libraries(dagplan PRIVATE dagplan-llvm)
target_link_libraries(dagplan-planner PRIVATE dagplan-llvm)
