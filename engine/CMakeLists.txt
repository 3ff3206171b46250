file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(engine STATIC ${sources})
target_link_libraries(engine PUBLIC jigsaw report model support protocol stdc++ PkgConfig::jansson
                                    PkgConfig::libseccomp PkgConfig::libxml-2.0 PkgConfig::libdw
                             PRIVATE libclang)

# The templates of drivers are built in, so that a driver always has the engine's own protocol.
set(protocol_header "${PROJECT_SOURCE_DIR}/protocol/sequence.h")
file(READ "${protocol_header}" protocol)
string(REPLACE "#pragma once" "" protocol "${protocol}")
string(REGEX REPLACE "(struct|enum|packed\\)\\)) ([a-z])" "\\1 symsan_\\2" protocol "${protocol}")
string(REGEX REPLACE "([ [(])([A-Z]+_[A-Z_]+)" "\\1SYMSAN_\\2" protocol "${protocol}")
set(built_in "${CMAKE_CURRENT_BINARY_DIR}/built-in")
file(GLOB templates CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/templates/driver/*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${protocol_header}")
foreach(template IN LISTS templates)
  get_filename_component(name "${template}" NAME_WE)
  configure_file("${template}" "${built_in}/${name}" @ONLY)
  file(READ "${built_in}/${name}" hex HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${hex}")
  file(CONFIGURE OUTPUT "${built_in}/${name}.inc" CONTENT "${bytes}0\n")
endforeach()
target_include_directories(engine PRIVATE "${built_in}")

add_executable(symtest cli/main.c)
target_link_libraries(symtest PRIVATE engine)
symtest_ship_program(symtest)

file(GLOB templates CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/templates/export/*")
foreach(template IN LISTS templates)
  symtest_ship_file("${template}" share/symsan/templates/export)
endforeach()
