// Parses TOML with Debian's libtomlplusplus-dev, and prints what it has read.
#define TOML_EXCEPTIONS 0
#include <cstdint>
#include <sstream>
#include <toml++/toml.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  toml::parse_result result =
      toml::parse(std::string_view(reinterpret_cast<const char *>(data), size));
  std::ostringstream printed;
  if (result) printed << result.table();
  return 0;
}
