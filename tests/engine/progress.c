#include "support/progress.h"
#include "support/bytes.h"
#include "support/pool.h"
#include "tests/engine/unit.h"

#include <poll.h>
#include <pty.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000 };

/* Reads until `wanted` has come. */
static void await(int fd, const char *wanted, struct bytes *shown) {
  size_t start = shown->size;
  while (!strstr(bytes_text(shown) + start, wanted)) {
    char byte = 0;
    assert_int_equal(poll(&(struct pollfd){fd, POLLIN, 0}, 1, PATIENCE_MS), 1);
    assert_int_equal(read(fd, &byte, 1), 1);
    bytes_append(shown, &byte, 1);
  }
}

static void step(void *context, size_t index) {
  (void)context, (void)index;
  progress_advance(1);
}

/* Returns what a reader of `fds[0]` saw of two phases. */
static struct bytes show_phases(const int fds[2], const char *last) {
  struct bytes shown = {0};
  FILE *stream = fdopen(fds[1], "w");
  if (!stream) die("cannot open a stream");
  progress_open((struct progress_options){stream, .log_every_s = 0.01});
  progress_begin("counting", 2000);
  struct pool *pool = pool_create(3);
  pool_for(pool, 1000, step, NULL);
  pool_destroy(pool);
  await(fds[0], " s): 1000 of 2000", &shown);
  progress_begin("waiting", 0);
  await(fds[0], ": waiting (", &shown);
  progress_note("%d left", 7);
  await(fds[0], " s): 7 left", &shown);
  progress_end();
  await(fds[0], last, &shown);
  fclose(stream);
  close(fds[0]);
  return shown;
}

TEST(a_terminal_has_one_line_that_is_cleared_at_the_end) {
  int fds[2];
  setenv("TERM", "xterm", true);
  assert_int_equal(openpty(&fds[0], &fds[1], NULL, NULL, NULL), 0);
  struct bytes shown = show_phases(fds, "\r\033[K");
  assert_null(strchr(bytes_text(&shown), '\n'));
  bytes_free(&shown);
}

TEST(a_log_has_whole_lines_and_no_controls) {
  int fds[2];
  assert_int_equal(pipe(fds), 0);
  struct bytes shown = show_phases(fds, "\n");
  assert_null(strpbrk(bytes_text(&shown), "\r\033"));
  bytes_free(&shown);
}

TEST(a_log_has_nothing_of_a_short_command) {
  FILE *stream = tmpfile();
  if (!stream) die("cannot open a stream");
  progress_open((struct progress_options){stream, .log_every_s = 3600});
  progress_begin("counting", 10);
  usleep(250000);
  progress_end();
  assert_int_equal(ftell(stream), 0);
  fclose(stream);
}

TEST(a_job_in_the_background_gives_its_own_time_and_not_only_the_wait) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  progress_open((struct progress_options){stream, .log_every_s = 3600, .shows_times = true});
  progress_begin("building", 0);
  progress_end_background("building", 12.5);
  fclose(stream);
  assert_non_null(strstr(text, ": building took "));
  assert_non_null(strstr(text, ": building ran in the background for 12.50 s\n"));
  free(text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_terminal_has_one_line_that_is_cleared_at_the_end),
      cmocka_unit_test(a_log_has_whole_lines_and_no_controls),
      cmocka_unit_test(a_job_in_the_background_gives_its_own_time_and_not_only_the_wait),
      cmocka_unit_test(a_log_has_nothing_of_a_short_command)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
