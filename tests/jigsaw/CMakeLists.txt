add_library(jigsaw-path-builder STATIC path_builder.c)
target_link_libraries(jigsaw-path-builder PUBLIC jigsaw PkgConfig::cmocka)

foreach(name agreement conditions interface soundness)
  symtest_unit_test(jigsaw-${name} SOURCES ${name}.c LIBRARIES jigsaw-path-builder)
endforeach()

symtest_threaded_test(jigsaw-interface)
