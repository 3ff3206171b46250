file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(report STATIC ${sources})
target_link_libraries(report PUBLIC model support PRIVATE m PkgConfig::jansson PkgConfig::libxml-2.0)

foreach(template index.html summary.md ci/github.yml ci/gitlab.yml ci/slurm.sh)
  get_filename_component(folder "share/symsan/templates/${template}" DIRECTORY)
  symtest_ship_file("${PROJECT_SOURCE_DIR}/templates/${template}" "${folder}")
endforeach()
