/* Linked into each program of a build with SYMTEST_SANITIZE. Reports go to files, so that one fails
 * the tests even if nothing looks at the program's status. The environment could not say this, as
 * it would reach the projects under test too. */
#ifndef REPORTS
#define REPORTS "stderr"
#endif
#define OPTIONS "exitcode=99:print_stacktrace=1:log_path='" REPORTS "'"

const char *__asan_default_options(void) { return OPTIONS; }
const char *__ubsan_default_options(void) { return OPTIONS; }
const char *__tsan_default_options(void) { return OPTIONS; }
