symtest_ship_file(symsan.cmake share/symsan)
symtest_ship_file(symsan-target.cmake share/symsan)
symtest_ship_file(symsan-build-named.cmake share/symsan)
symtest_ship_file(symsan-stub.cmake share/symsan)
