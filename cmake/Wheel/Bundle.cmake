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

set(licences ${prefix}/share/doc/dagplan/licenses)

# Copies the terms of a Debian package, and the texts that they refer to.
function(dagplan_copy_debian_licence package)
  file(READ /usr/share/doc/${package}/copyright terms)
  file(WRITE ${licences}/${package}.txt "${terms}")
  string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" texts "${terms}")
  foreach(text ${texts})
    cmake_path(GET text FILENAME name)
    file(COPY_FILE ${text} ${licences}/${name})
  endforeach()
endfunction()

# Copies the terms of the conda or Debian package that has the library.
function(dagplan_copy_licence library)
  cmake_path(GET library FILENAME name)
  cmake_path(GET library PARENT_PATH folder)
  file(GLOB records ${folder}/../conda-meta/*.json)
  foreach(record ${records})
    file(READ ${record} json)
    string(FIND "${json}" "\"lib/${name}\"" position)
    if(position GREATER 0)
      string(JSON package GET "${json}" name)
      string(JSON unpacked GET "${json}" extracted_package_dir)
      file(COPY ${unpacked}/info/licenses/ DESTINATION ${licences}/${package})
      return()
    endif()
  endforeach()
  execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner
    COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:,]+" package ${owner})
  dagplan_copy_debian_licence(${package})
endfunction()

# These two are linked from Debian's static libraries.
if(EXISTS ${prefix}/lib/libdagplan-llvm.so)
  dagplan_copy_debian_licence(libllvm22)
endif()
if(EXISTS ${prefix}/lib/libdagplan-cxx.so)
  dagplan_copy_debian_licence(libstdc++6)
endif()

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
execute_process(COMMAND patchelf --set-rpath $ORIGIN/lib ${modules} COMMAND_ERROR_IS_FATAL ANY)
