# Adds the target `symtest` once the project's own CMakeLists.txt has been read to its end.
# Projects set old policies; these functions keep the ones that they were defined under.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# Tells the compiler wrapper where the sources are. Every object depends on this file, which changes
# when a symtest.ini comes or goes.
function(_symsan_write_root)
  # After `cmake -B tests`, what lies in the build directory is not all generated.
  if(NOT EXISTS "${CMAKE_BINARY_DIR}/.symsan/root")
    string(REGEX REPLACE "([][*?])" "[\\1]" build "${CMAKE_BINARY_DIR}")
    file(GLOB sources "${build}/*.c" "${build}/*.cc" "${build}/*.cpp" "${build}/*.cxx")
    if(sources)
      file(WRITE "${CMAKE_BINARY_DIR}/.symsan/among-sources" "")
    endif()
  endif()
  set(root "${CMAKE_SOURCE_DIR}")
  string(REGEX REPLACE "([][*?])" "[\\1]" pattern "${root}")
  file(GLOB settings CONFIGURE_DEPENDS "${pattern}/symtest.ini")
  file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/.symsan/root" CONTENT "@root@\n@settings@\n" @ONLY)
endfunction()

# Appends to `in_all` the targets at or below `directory` that `all` builds, and to `optional` the
# programs that it does not.
function(_symsan_sort_targets directory directory_in_all)
  get_property(excluded DIRECTORY "${directory}" PROPERTY EXCLUDE_FROM_ALL)
  if(excluded)
    set(directory_in_all FALSE)
  endif()
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    get_property(excluded TARGET ${target} PROPERTY EXCLUDE_FROM_ALL)
    if(directory_in_all AND NOT excluded AND NOT type STREQUAL "INTERFACE_LIBRARY")
      list(APPEND in_all ${target})
    elseif(type STREQUAL "EXECUTABLE")
      list(APPEND optional ${target})
    endif()
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  list(REMOVE_ITEM children "${directory}") # one that adds itself is known only by its first visit
  foreach(child IN LISTS children)
    _symsan_sort_targets("${child}" ${directory_in_all})
  endforeach()
  set(in_all "${in_all}" PARENT_SCOPE)
  set(optional "${optional}" PARENT_SCOPE)
endfunction()

# Appends to `in_all` the programs and libraries that `target` depends on. A project whose tests lie
# outside `all` has a target such as `check`, which we cannot use whole since it also runs them.
function(_symsan_add_needs_of target)
  get_property(dependencies TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  foreach(dependency IN LISTS dependencies)
    if(TARGET "${dependency}")
      get_property(type TARGET ${dependency} PROPERTY TYPE)
      if(type STREQUAL "UTILITY")
        _symsan_add_needs_of(${dependency})
      else()
        list(APPEND in_all ${dependency})
      endif()
    endif()
  endforeach()
  set(in_all "${in_all}" PARENT_SCOPE)
endfunction()

function(_symsan_add_target)
  set(name symtest)
  if(TARGET symtest)
    set(name symsan-symtest)
    message(STATUS "symsan: this project has a target named symtest, so ours is ${name}")
  endif()
  get_property(prefix GLOBAL PROPERTY SYMSAN_PREFIX)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(options "")
  if(multi_config)
    set(options --config $<CONFIG>)
  endif()

  set(in_all "")
  set(optional "")
  _symsan_sort_targets("${CMAKE_SOURCE_DIR}" TRUE)
  foreach(target check tests build-tests build_tests buildtests)
    if(TARGET ${target})
      _symsan_add_needs_of(${target})
    endif()
  endforeach()

  # Which programs a test names is known only once the build files have been written.
  set(build_named "")
  if(optional)
    list(TRANSFORM optional REPLACE ".+" "\\0=$<TARGET_FILE:\\0>")
    list(JOIN optional "\n" lines)
    set(list "${CMAKE_BINARY_DIR}/.symsan/optional-$<CONFIG>.txt")
    file(GENERATE OUTPUT "${list}" CONTENT "${lines}\n")
    set(build_named COMMAND "${CMAKE_COMMAND}" "-DPROGRAMS=${list}" "-DCONFIG=$<CONFIG>"
                            -P "${prefix}/share/symsan/symsan-build-named.cmake")
  endif()

  add_custom_target(${name} ${build_named} COMMAND "${prefix}/bin/symtest" run ${options}
                    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}" USES_TERMINAL VERBATIM)
  if(in_all)
    add_dependencies(${name} ${in_all})
  endif()
endfunction()

_symsan_write_root()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _symsan_add_target)
cmake_policy(POP)
