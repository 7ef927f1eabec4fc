# Open MPI and MPICH differ in ABI, so each that is installed gets a plugin. The
# runtime loads one only under a launcher.
add_custom_target(DagplanMpiPlugins)

function(dagplan_mpi_plugin name package)
  pkg_check_modules(${name} IMPORTED_TARGET ${package})
  if(NOT ${name}_FOUND)
    return()
  endif()
  set(target dagplan-mpi-${name})
  add_library(${target} MODULE MpiCommunicator.cpp MpiTransport.cpp)
  target_link_libraries(${target} PRIVATE PkgConfig::${name})
  target_compile_definitions(${target} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  add_dependencies(DagplanMpiPlugins ${target})
endfunction()

find_package(PkgConfig REQUIRED)
dagplan_mpi_plugin(openmpi ompi-c)
dagplan_mpi_plugin(mpich mpich)
