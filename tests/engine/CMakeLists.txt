foreach(name clustering corpus corpus_sample fuzzer_sync input_source inputs lift machine probe_cache sanitizer_output scheduler sequences set_cover shape source_text support trace_copy triage_rules)
  symtest_unit_test(engine.${name} SOURCES ${name}.c LIBRARIES engine)
endforeach()

# Without the rest of the engine, so that the build for TSan stays small.
symtest_unit_test(engine.dispatch SOURCES dispatch.c "${PROJECT_SOURCE_DIR}/engine/search/dispatch.c")
symtest_threaded_test(engine.dispatch)
symtest_unit_test(engine.progress SOURCES progress.c)
symtest_threaded_test(engine.progress)

add_executable(deny-call deny_call.c)
target_link_libraries(deny-call PRIVATE PkgConfig::libseccomp)

foreach(script confinement discovery example exchange faults findings hostile limits settings shapes storage survival)
  symtest_script_tests(${script}.sh)
endforeach()
