# Links against the glibc and the libraries of DAGPLAN_MANYLINUX_PREFIX, which
# scripts/wheel takes from conda-forge.

set(libraries ${DAGPLAN_MANYLINUX_PREFIX}/lib)
set(sysroot ${DAGPLAN_MANYLINUX_PREFIX}/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
  OUTPUT_VARIABLE libstdcxx OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libstdcxx PARENT_PATH gcc)

# Debian's libxxhash needs nothing new, and chooses its vectors at run time.
set_property(TARGET PkgConfig::Zip PROPERTY INTERFACE_LINK_LIBRARIES ${libraries}/libzip.so)
set_property(TARGET ZLIB::ZLIB PROPERTY IMPORTED_LOCATION_RELEASE ${libraries}/libz.so)

add_library(DagplanNewerGlibc STATIC ${CMAKE_CURRENT_LIST_DIR}/NewerGlibc.c)
target_compile_options(DagplanNewerGlibc PRIVATE -fvisibility=hidden --sysroot=${sysroot})

# An old system's libstdc++ lacks much of C++20, so the wheel has its own. All files
# share one copy, because exceptions, error categories and the handler of failed
# allocations pass between them. Its symbols have a version of their own, which
# keeps them apart from the process's libstdc++. The loader would merge those that
# are marked as unique in spite of that.
set(users ${wheel_targets})
file(CONFIGURE OUTPUT Empty.c CONTENT "")
file(CONFIGURE OUTPUT CxxExports.map CONTENT "DAGPLAN_CXX { global: *; };")
dagplan_wheel_library(dagplan-cxx ${PROJECT_BINARY_DIR}/Empty.c)
target_link_libraries(dagplan-cxx PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${libstdcxx}>)
target_link_options(dagplan-cxx PRIVATE
  LINKER:--version-script=${PROJECT_BINARY_DIR}/CxxExports.map)
foreach(target ${users})
  target_link_libraries(${target} PRIVATE dagplan-cxx)
  target_link_options(${target} PRIVATE -nostdlib++)
endforeach()

# If a module exported its instances of templates, the loader could replace them
# with those of the process's libstdc++.
file(CONFIGURE OUTPUT ModuleExports.map CONTENT "{ global: PyInit_*; dagplan*; local: *; };")
foreach(target ${wheel_modules})
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${PROJECT_BINARY_DIR}/ModuleExports.map)
endforeach()

foreach(target ${wheel_targets})
  target_link_libraries(${target} PRIVATE DagplanNewerGlibc dl m pthread rt)
  target_link_options(${target} PRIVATE
    --sysroot=${sysroot} --gcc-install-dir=${gcc} -L${libraries} LINKER:--no-gnu-unique)
  # Bundle.cmake finds the libraries by this path, and then removes it.
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${libraries})
endforeach()
