add_library(report STATIC
  changes.c ci.c coverage.c describe.c gates.c gcov.c gcovr.c git.c history.c join.c junit.c merge.c
  output.c plot.c progress.c record.c report.c results.c sarif.c schema.c screen.c summary.c
  template.c text.c view.c)
target_link_libraries(report PUBLIC common PRIVATE PkgConfig::jansson PkgConfig::libxml-2.0)

foreach(template index.html summary.md ci/github.yml ci/gitlab.yml ci/slurm.sh)
  get_filename_component(folder "share/symsan/templates/${template}" DIRECTORY)
  symtest_ship_file("${PROJECT_SOURCE_DIR}/templates/${template}" "${folder}")
endforeach()
