# Runs at installation, and copies the libraries that the installed files need
# into lib/. They get names of their own, so that neither dagplan nor another
# package in the process is given the other's copy.

set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
file(GLOB programs ${prefix}/bin/*)
file(GLOB libraries ${prefix}/lib/libdagplan-*.so)
file(GLOB modules ${prefix}/*.so)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} LIBRARIES ${libraries} MODULES ${modules}
  RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES "^ld-linux" "^libdagplan-"
    "^lib(c|dl|gcc_s|m|mvec|pthread|rt|stdc\\+\\+|z)\\.so")

# Copies the terms of the Debian package that has the library, and the texts
# that they refer to.
function(dagplan_copy_licence library)
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner
    COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:,]+" package ${owner})
  file(READ /usr/share/doc/${package}/copyright terms)
  file(WRITE ${prefix}/share/doc/dagplan/licenses/${package}.txt "${terms}")
  string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" texts "${terms}")
  foreach(text ${texts})
    cmake_path(GET text FILENAME name)
    file(COPY_FILE ${text} ${prefix}/share/doc/dagplan/licenses/${name})
  endforeach()
endfunction()

foreach(path ${needed})
  cmake_path(GET path FILENAME name)
  string(REPLACE ".so" "-dagplan.so" own ${name})
  file(COPY_FILE ${path} ${prefix}/lib/${own})
  execute_process(COMMAND patchelf --set-soname ${own} ${prefix}/lib/${own}
    COMMAND_ERROR_IS_FATAL ANY)
  dagplan_copy_licence(${path})
  list(APPEND libraries ${prefix}/lib/${own})
  list(APPEND renames --replace-needed ${name} ${own})
endforeach()

execute_process(COMMAND patchelf ${renames} ${programs} ${libraries} ${modules}
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND patchelf --set-rpath $ORIGIN/../lib ${programs} ${libraries}
  COMMAND_ERROR_IS_FATAL ANY)
