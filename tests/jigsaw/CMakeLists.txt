add_library(jigsaw-sketch STATIC sketch.c)
target_link_libraries(jigsaw-sketch PUBLIC jigsaw PkgConfig::cmocka)

foreach(name agreement interface kinds soundness)
  symtest_unit_test(jigsaw-${name} SOURCES ${name}.c LIBRARIES jigsaw-sketch)
endforeach()

symtest_threaded_test(jigsaw-interface)
