add_library(jigsaw-sketch STATIC sketch.c)
target_link_libraries(jigsaw-sketch PUBLIC jigsaw PkgConfig::cmocka)

foreach(name agreement interface kinds soundness)
  symtest_unit_test(jigsaw-${name} SOURCES ${name}.c LIBRARIES jigsaw-sketch)
endforeach()

# What is run under TSan.
add_custom_target(threaded-tests)
add_dependencies(threaded-tests test-jigsaw-interface)
set_property(TEST jigsaw-interface APPEND PROPERTY LABELS threads)
