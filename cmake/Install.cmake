# The component "native" is the commands and the C API. With "python" added, the
# prefix is the package's folder, and needs no other library but the system's.
# The folders are fixed, because the runtime looks for its plugins in ../lib.

get_property(plugins GLOBAL PROPERTY DAGPLAN_MPI_PLUGINS)
set(libraries dagplan-runtime)
set(programs dagplan-run ${plugins})
set(folders RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME native)
if(DAGPLAN_BUILD_COMPILER)
  list(APPEND libraries dagplan-planner)
  list(APPEND programs dagplan)
  set(mlir_tools dagplan-opt dagplan-plugin)
  install(TARGETS ${mlir_tools} COMPONENT mlir ${folders})
endif()

# Builds what is installed, without the tests.
add_custom_target(dagplan-products)
add_dependencies(dagplan-products ${libraries} ${programs} ${mlir_tools})
set_property(TARGET ${libraries} ${programs} ${mlir_tools}
  PROPERTY INSTALL_RPATH "$ORIGIN/../lib" ${LLVM_LIBRARY_DIR})

install(TARGETS ${programs} ${folders})
install(TARGETS ${libraries} EXPORT dagplan ${folders})
install(DIRECTORY include/dagplan-c DESTINATION include)

include(CMakePackageConfigHelpers)
# The C API only grows, so any later release serves.
write_basic_package_version_file(dagplanConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT dagplan NAMESPACE dagplan:: FILE dagplanTargets.cmake DESTINATION lib/cmake/dagplan)
install(FILES cmake/dagplanConfig.cmake ${PROJECT_BINARY_DIR}/dagplanConfigVersion.cmake
  DESTINATION lib/cmake/dagplan)

set(docs share/doc/dagplan)
install(DIRECTORY docs/schemas DESTINATION share/dagplan)
install(FILES LICENSE DESTINATION ${docs} RENAME copyright)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${docs} COMPONENT manual)
install(DIRECTORY docs examples DESTINATION ${docs} USE_SOURCE_PERMISSIONS COMPONENT manual)
# These are compiled in.
foreach(package libcli11-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright OPTIONAL
    DESTINATION ${docs}/licenses RENAME ${package}.txt)
endforeach()

if(TARGET DagplanPython)
  add_dependencies(DagplanPython ${libraries} ${programs})
  set_target_properties(_array _core _planner PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
  install(TARGETS _array _core _planner DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
  if(DAGPLAN_WHEEL)
    include(cmake/Wheel/Wheel.cmake)
  endif()
endif()
