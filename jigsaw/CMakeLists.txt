add_library(jigsaw STATIC
  cases.c chain.c codegen.c deduce.c descend.c distance.c eliminate.c enumerate.c facts.c graph.c guess.c
  integers.c interpret.c inverse.c invert.c jigsaw.c jit.c kernel.c narrow.c problem.c slice.c smt.c sum.c
  survey.c trial.c z3.c)
target_link_libraries(jigsaw PUBLIC support protocol PkgConfig::z3 PRIVATE llvm PkgConfig::libxxhash)
set_target_properties(jigsaw PROPERTIES C_VISIBILITY_PRESET hidden)

# These rely on their loops over lanes being vectorised.
set_source_files_properties(descend.c interpret.c PROPERTIES COMPILE_OPTIONS -O3)
