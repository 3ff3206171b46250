add_library(report STATIC
  coverage.c describe.c gcov.c gcovr.c junit.c output.c progress.c report.c results.c schema.c screen.c
  summary.c text.c)
target_link_libraries(report PUBLIC common PRIVATE PkgConfig::jansson PkgConfig::libxml-2.0)
