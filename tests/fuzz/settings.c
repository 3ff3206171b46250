/* Any symtest.ini gives settings within their ranges, or an error that names the file or the key.
 */
#include "engine/cli/settings.h"
#include "tests/fuzz/fuzz.h"

#include <setjmp.h>
#include <string.h>

static jmp_buf refused;

/* The linker puts this in the place of die. */
_Noreturn void __wrap_die(const char *format, ...) {
  char message[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  REQUIRE(strstr(message, "symtest.ini") || memchr(message, ':', sizeof "suppress:"));
  longjmp(refused, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  REQUIRE(file_write("symtest.ini", data, size));
  if (setjmp(refused)) return 0;
  struct settings settings = settings_read(0, (char *[]){NULL});
  REQUIRE(settings.time_s > 0 && settings.run_timeout_s > 0 && settings.jobs > 0 && *settings.out);
  REQUIRE(settings.shard.index >= 1 && settings.shard.index <= settings.shard.count);
  REQUIRE(settings.min_branches >= 0 && settings.min_branches <= 100);
  settings_free(&settings);
  return 0;
}
