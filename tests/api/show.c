/* Usage: api-show slots|driver|calls c|c++ HEADER [FLAG...]
 * Prints what symtest makes of a header: each function with its slots; the driver's source; or a
 * program that makes each callable call once. */
#include "engine/api/driver_source.h"
#include "engine/api/parse.h"
#include "tests/api/each_call.h"
#include "tests/api/slots_text.h"

#include <stdio.h>

static char *all_slots(const struct api *api) {
  struct bytes text = bytes_copy("", 0);
  VEC_EACH (function, &api->functions) {
    bytes_printf(&text, "%s", function->name);
    append_slots(&text, api, function);
    bytes_printf(&text, "\n");
  }
  VEC_EACH (constant, &api->constants)
    bytes_printf(&text, "= %s %lld\n", constant->name, (long long)constant->value);
  return (char *)text.data;
}

int main(int argc, char **argv) {
  if (argc < 4) die("usage: api-show slots|driver|calls c|c++ HEADER [FLAG...]");
  struct api_request request = {.headers = {argv + 3, 1, 1},
                                .flags = {argv + 4, argc - 4, argc - 4},
                                .is_cxx = !strcmp(argv[2], "c++")};
  char *error;
  struct api *api = api_parse(&request, &error);
  if (!api) die("%s", error);
  char *text = !strcmp(argv[1], "slots")   ? all_slots(api)
               : !strcmp(argv[1], "calls") ? each_call_once(api)
                                           : (char *)driver_source(api).data;
  fputs(text, stdout);
  free(text);
  api_free(api);
}
