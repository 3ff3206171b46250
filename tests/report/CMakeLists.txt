# The driver finds the templates from where it lies, as symtest does.
add_executable(report-driver driver.c)
target_link_libraries(report-driver PRIVATE report PkgConfig::jansson)
set_target_properties(report-driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SYMTEST_STAGE}/tests")

symtest_unit_test(report-text SOURCES text.c LIBRARIES report PkgConfig::jansson)
foreach(script ci commits coverage formats merge page suppress uncovered)
  symtest_script_tests(report_${script}.sh)
endforeach()
