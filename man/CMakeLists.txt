foreach(page symsan-cc symsan-c++ symsan-configure)
  symtest_ship_file(${page}.1 share/man/man1)
endforeach()
