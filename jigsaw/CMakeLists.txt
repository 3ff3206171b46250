file(GLOB sources CONFIGURE_DEPENDS *.c core/*.c jit/*.c stages/*.c)
add_library(jigsaw STATIC ${sources})
target_link_libraries(jigsaw PUBLIC support protocol PkgConfig::z3 PRIVATE llvm PkgConfig::libxxhash)
set_target_properties(jigsaw PROPERTIES C_VISIBILITY_PRESET hidden)

# These rely on their loops over lanes being vectorised.
set_source_files_properties(jit/interpreter.c stages/gradient_descent.c
  PROPERTIES COMPILE_OPTIONS -O3)
