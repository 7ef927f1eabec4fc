# Defines dagplan_library, which makes one library of the sources of a folder.

# Each layer's headers get an include path of their own, which a library passes on to those that
# link it. Including a layer that is not linked is then a compile error.
file(GLOB layers RELATIVE ${PROJECT_SOURCE_DIR}/include/dagplan CONFIGURE_DEPENDS include/dagplan/*)
foreach(layer ${layers})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/layers/${layer}/dagplan)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/dagplan/${layer}
    ${PROJECT_BINARY_DIR}/layers/${layer}/dagplan/${layer} SYMBOLIC)
endforeach()

# dagplan_library(<name> <folder>... [MLIR] [PASSES] [LINK <libraries>...])
#
# Every .cpp file in the folders and below them is compiled, so a new file needs no edit here.
# MLIR builds against MLIR, and PASSES also generates the passes of the folder's Passes.td.
function(dagplan_library name)
  cmake_parse_arguments(ARG "MLIR;PASSES" "" "LINK" ${ARGN})
  list(TRANSFORM ARG_UNPARSED_ARGUMENTS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(Dagplan${name} STATIC ${sources})
  target_link_libraries(Dagplan${name} PUBLIC ${ARG_LINK})
  list(GET sources 0 source)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  if(source MATCHES "^lib/([^/]+)")
    target_include_directories(Dagplan${name} PUBLIC ${PROJECT_BINARY_DIR}/layers/${CMAKE_MATCH_1})
  endif()
  if(ARG_MLIR OR ARG_PASSES)
    dagplan_use_mlir(Dagplan${name})
  endif()
  if(ARG_PASSES)
    cmake_path(ABSOLUTE_PATH ARG_UNPARSED_ARGUMENTS OUTPUT_VARIABLE folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/lib)
    cmake_path(GET folder FILENAME group)
    dagplan_tablegen(${PROJECT_SOURCE_DIR}/include/dagplan/${folder}/Passes.td
      dagplan/${folder}/Passes.h.inc -gen-pass-decls -name ${group})
  endif()
endfunction()
