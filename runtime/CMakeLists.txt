# libsymsan-rt.so is linked into every program and shared library, in all variants.
file(GLOB sources CONFIGURE_DEPENDS *.c base/*.c boundary/*.c coverage/*.c failures/*.c outcomes/*.c
     server/*.c trace/*.c)
add_library(symsan-rt SHARED ${sources})
target_link_libraries(symsan-rt PRIVATE c protocol-guest) # libc has ldexp too, which spares libm
target_link_options(symsan-rt PRIVATE LINKER:-z,now,-z,nodelete,--as-needed)
set_target_properties(symsan-rt PROPERTIES C_VISIBILITY_PRESET hidden)
symtest_ship_library(symsan-rt)

# The tracer and the models must not call what the models interpose, so no loop may become a call.
file(GLOB tracer CONFIGURE_DEPENDS trace/*.c)
set_source_files_properties(${tracer} PROPERTIES COMPILE_OPTIONS -fno-builtin)

# libsymsan-models.so is preloaded into traced processes. The model of dlopen needs -O2, for its
# tail call.
file(GLOB models CONFIGURE_DEPENDS models/*.c)
add_library(symsan-models SHARED ${models})
target_link_libraries(symsan-models PRIVATE symsan-rt)
target_compile_options(symsan-models PRIVATE -O2 -fno-builtin -U_FORTIFY_SOURCE)
target_link_options(symsan-models PRIVATE LINKER:-z,now,-Bsymbolic-functions)
set_target_properties(symsan-models PROPERTIES C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN"
                                               BUILD_WITH_INSTALL_RPATH ON)
symtest_ship_library(symsan-models)

# libsymsan-sequence.a is linked into each variant of a driver. It is the search's inner loop, and
# its calls of memset and memcpy must reach the models, which keep the labels right.
file(GLOB interpreter CONFIGURE_DEPENDS sequence/*.c)
add_library(symsan-sequence STATIC ${interpreter})
target_compile_options(symsan-sequence PRIVATE -O2 -fno-builtin -fno-strict-aliasing -fno-lto
                                               -gdwarf-4 -U_FORTIFY_SOURCE)
set_target_properties(symsan-sequence PROPERTIES GUEST ON
                      ARCHIVE_OUTPUT_DIRECTORY "${SYMTEST_STAGE}/lib/symsan")
install(TARGETS symsan-sequence ARCHIVE DESTINATION lib/symsan)

# Headers that stand in front of a C++ library's own, in the instrumented variant.
function(ship_shims library)
  foreach(header IN LISTS ARGN)
    get_filename_component(folder "${header}" DIRECTORY)
    configure_file(models/include/${library}.in include/${header} @ONLY)
    symtest_ship_file("${CMAKE_CURRENT_BINARY_DIR}/include/${header}" share/symsan/include/${folder})
  endforeach()
endfunction()
ship_shims(libstdc++ bits/basic_string.tcc bits/istream.tcc bits/streambuf.tcc)
ship_shims(libc++ __string/extern_template_lists.h)

# ASan follows frame pointers to see that a changed literal's block was allocated for the test.
set_source_files_properties(boundary/literals.c PROPERTIES COMPILE_OPTIONS -fno-omit-frame-pointer)
