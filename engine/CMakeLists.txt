file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(engine STATIC ${sources})
target_link_libraries(engine PUBLIC jigsaw report model support protocol stdc++ PkgConfig::jansson
                                    PkgConfig::libseccomp PkgConfig::libxml-2.0 PkgConfig::libdw)

add_executable(symtest cli/main.c)
target_link_libraries(symtest PRIVATE engine)
symtest_ship_program(symtest)

file(GLOB templates CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/templates/export/*")
foreach(template IN LISTS templates)
  symtest_ship_file("${template}" share/symsan/templates/export)
endforeach()
