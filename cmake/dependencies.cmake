# Finds what symtest itself is built from, and says where its parts are staged and installed.

set(SYMTEST_LLVM 19 CACHE STRING "Major version of the LLVM to build against")
if(SYMTEST_LLVM LESS 17)
  message(FATAL_ERROR "LLVM ${SYMTEST_LLVM} is too old, since its libclang cannot tell operators "
                      "apart. symtest is tested with -DSYMTEST_LLVM=19")
endif()
find_program(SYMTEST_LLVM_CONFIG_${SYMTEST_LLVM} NAMES llvm-config-${SYMTEST_LLVM} llvm-config)
set(llvm_config "${SYMTEST_LLVM_CONFIG_${SYMTEST_LLVM}}")
if(NOT llvm_config)
  message(FATAL_ERROR "llvm-config-${SYMTEST_LLVM} was not found: install llvm-${SYMTEST_LLVM}-dev, "
                      "or choose another version with -DSYMTEST_LLVM=N")
endif()
foreach(item version bindir includedir libdir)
  string(TOUPPER ${item} name)
  execute_process(COMMAND "${llvm_config}" --${item} OUTPUT_VARIABLE LLVM_${name}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT LLVM_VERSION MATCHES "^${SYMTEST_LLVM}\\.")
  message(FATAL_ERROR "${llvm_config} is LLVM ${LLVM_VERSION}, not ${SYMTEST_LLVM}: install "
                      "llvm-${SYMTEST_LLVM}-dev, or choose that version with -DSYMTEST_LLVM=N")
endif()
add_compile_definitions(SYMTEST_LLVM_MAJOR=${SYMTEST_LLVM} SYMTEST_LLVM_BINDIR="${LLVM_BINDIR}")

# The pass takes LLVM's symbols from the clang that loads it, so it needs only the headers.
add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE "${LLVM_INCLUDEDIR}")
add_library(llvm INTERFACE)
target_link_directories(llvm INTERFACE "${LLVM_LIBDIR}")
target_link_libraries(llvm INTERFACE llvm_headers LLVM-${SYMTEST_LLVM})

# The engine reads public headers with the libclang of the same LLVM, so one libLLVM serves both.
if(NOT EXISTS "${LLVM_INCLUDEDIR}/clang-c/Index.h")
  message(FATAL_ERROR "${LLVM_INCLUDEDIR} has no clang-c/Index.h: install libclang-${SYMTEST_LLVM}-dev")
endif()
add_library(libclang INTERFACE)
target_link_libraries(libclang INTERFACE llvm_headers "${LLVM_LIBDIR}/libclang.so")

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(package z3 jansson inih libseccomp libxml-2.0 libxxhash libdw libelf)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

# A static library NAME for our own programs, and NAME-guest for libraries that other programs load.
# They differ only under SYMTEST_SANITIZE; see sanitize.cmake. Sets NAME_targets to those it builds.
function(symtest_guest_library name)
  set(targets ${name})
  add_library(${name} STATIC ${ARGN})
  if(SYMTEST_SANITIZE)
    list(APPEND targets ${name}-guest)
    add_library(${name}-guest STATIC ${ARGN})
    set_target_properties(${name} PROPERTIES OUTPUT_NAME ${name}-sanitized)
    set_target_properties(${name}-guest PROPERTIES OUTPUT_NAME ${name} GUEST ON)
  else()
    add_library(${name}-guest ALIAS ${name})
  endif()
  set_target_properties(${targets} PROPERTIES C_VISIBILITY_PRESET hidden)
  set(${name}_targets ${targets} PARENT_SCOPE)
endfunction()

# Stages and installs a program in bin/.
function(symtest_ship_program target)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SYMTEST_STAGE}/bin"
                                             INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} RUNTIME DESTINATION bin)
endfunction()

# Stages and installs a shared library or plugin in lib/symsan/.
function(symtest_ship_library target)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${SYMTEST_STAGE}/lib/symsan")
  # Every fork of a test program copies each of its mappings, so these have few.
  target_link_options(${target} PRIVATE LINKER:-z,noseparate-code,-z,norelro)
  install(TARGETS ${target} LIBRARY DESTINATION lib/symsan)
endfunction()

# Stages and installs a source file as it is, in `directory` below the prefix.
function(symtest_ship_file file directory)
  get_filename_component(name "${file}" NAME)
  configure_file("${file}" "${SYMTEST_STAGE}/${directory}/${name}" COPYONLY)
  install(FILES "${file}" DESTINATION "${directory}")
endfunction()
