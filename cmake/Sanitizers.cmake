# The runtime is a shared library, so that the tests can preload it into Python
# and stock mlir-opt, which load our libraries.
if(DAGPLAN_SANITIZERS MATCHES thread)
  set(runtime tsan)
else()
  set(runtime asan)
endif()
execute_process(COMMAND ${CMAKE_CXX_COMPILER}
  -print-file-name=libclang_rt.${runtime}-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE DAGPLAN_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET DAGPLAN_SANITIZER_RUNTIME PARENT_PATH folder)
list(APPEND CMAKE_BUILD_RPATH ${folder})

add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_compile_options(-fsanitize=${DAGPLAN_SANITIZERS} -fno-sanitize-recover=all)
add_link_options(-fsanitize=${DAGPLAN_SANITIZERS} -shared-libsan)
