# Links the files of the Python package so that they can leave this machine. Only
# the linking differs from the usual build, so both use the same object files.
# pyproject.toml asks for this with DAGPLAN_WHEEL.

set(DAGPLAN_MANYLINUX_PREFIX "" CACHE PATH "A conda environment with an old glibc to link against")

get_property(plugins GLOBAL PROPERTY DAGPLAN_MPI_PLUGINS)
set(wheel_modules _array _core _planner ${plugins})
set(wheel_targets dagplan dagplan-run dagplan-planner dagplan-runtime ${wheel_modules})

# Adds a shared library that only the wheel has.
function(dagplan_wheel_library name)
  add_library(${name} SHARED ${ARGN})
  target_link_options(${name} PRIVATE LINKER:-z,nodelete)
  set_property(TARGET ${name} PROPERTY INSTALL_RPATH $ORIGIN)
  install(TARGETS ${name} EXPORT dagplan LIBRARY DESTINATION lib)
  set(wheel_targets ${wheel_targets} ${name} PARENT_SCOPE)
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/Llvm.cmake)
if(DAGPLAN_MANYLINUX_PREFIX)
  include(${CMAKE_CURRENT_LIST_DIR}/Manylinux.cmake)
endif()

set_target_properties(${wheel_targets} PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/relinked
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/relinked)
foreach(target ${wheel_targets})
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:--gc-sections)
  if(NOT target IN_LIST wheel_modules)
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
endforeach()
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/Bundle.cmake COMPONENT python EXCLUDE_FROM_ALL)
