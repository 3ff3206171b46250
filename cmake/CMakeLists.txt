foreach(file symsan symsan-target symsan-build-named symsan-stub)
  symtest_ship_file(${file}.cmake share/symsan)
endforeach()

add_subdirectory(../man ../man)
include(package.cmake)
