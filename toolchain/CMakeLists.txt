add_library(toolchain STATIC arguments.c base.c cache.c callers.c clang.c compile.c deferred.c
                             deferred_link.c deferred_object.c finish_link.c generated.c link.c
                             link_input.c modules.c notes.c object.c project.c shared_parse.c
                             snapshots.c unexplored.c)
target_link_libraries(toolchain PUBLIC support protocol PRIVATE PkgConfig::libelf)

add_library(symsan-parse MODULE plugin/shared_parse.cpp)
target_link_libraries(symsan-parse PRIVATE llvm_headers)
target_compile_options(symsan-parse PRIVATE -fno-rtti -fno-exceptions -g0)
set_target_properties(symsan-parse PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
symtest_ship_library(symsan-parse)

# What the wrapper links into the project's programs. It is never sanitized, even when we are.
add_library(symsan-twin SHARED linked_in/dlopen.c linked_in/proc_self_exe.c)
symtest_ship_library(symsan-twin)
add_library(symsan-fuzz STATIC linked_in/fuzz_main.c)
add_library(symsan-unsanitized STATIC linked_in/sanitizer_stubs.c)
set_target_properties(symsan-fuzz symsan-unsanitized PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY "${SYMTEST_STAGE}/lib/symsan")
install(TARGETS symsan-fuzz symsan-unsanitized ARCHIVE DESTINATION lib/symsan)
foreach(target symsan-twin symsan-fuzz symsan-unsanitized)
  target_compile_options(${target} PRIVATE -fno-sanitize=all -fno-lto -gdwarf-4)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  set_target_properties(${target} PROPERTIES GUEST ON)
endforeach()

add_executable(symsan-variants variants.c)
target_link_libraries(symsan-variants PRIVATE toolchain)
symtest_ship_program(symsan-variants)
symtest_ship_file(volatile.txt share/symsan)

function(add_wrapper name is_cxx)
  add_executable(${name} wrapper.c)
  target_compile_definitions(${name} PRIVATE WRAPPER_IS_CXX=${is_cxx})
  target_link_libraries(${name} PRIVATE toolchain)
  target_link_options(${name} PRIVATE LINKER:--build-id) # a compiler cache's key has it
  add_dependencies(${name} symsan-pass symsan-parse symsan-rt symsan-twin symsan-fuzz
                   symsan-unsanitized symsan-variants)
  symtest_ship_program(${name})
endfunction()
add_wrapper(symsan-cc false)
add_wrapper(symsan-c++ true)

add_executable(symsan-configure configure.c)
target_link_libraries(symsan-configure PRIVATE toolchain)
symtest_ship_program(symsan-configure)
symtest_ship_file(make/GNUmakefile share/symsan)
symtest_ship_file(make/symtest.mk share/symsan)
