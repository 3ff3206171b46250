// The planted bug is in parse_groups.
#include "address.h"

#include <charconv>
#include <stdexcept>
#include <string_view>

namespace {

std::uint16_t parse_number(std::string_view text, int base) {
  std::uint16_t number = 0;
  const char *start = text.data(), *end = start + text.size();
  auto [rest, error] = std::from_chars(start, end, number, base);
  if (error != std::errc() || rest != end) throw std::invalid_argument("bad number");
  return number;
}

void parse_groups(std::string_view text, Address &address) {
  for (int index = 0; !text.empty(); index++) {
    if (index > 8) throw std::invalid_argument("too many groups"); // lets a ninth through
    std::string_view group = text.substr(0, text.find(':'));
    address.groups[index] = group.empty() ? 0 : parse_number(group, 16);
    text.remove_prefix(group.size() + (group.size() < text.size()));
  }
}

} // namespace

Address parse_address(const std::string &text) {
  std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || colon == 0) throw std::invalid_argument("no host or no port");
  Address address;
  address.host = text.substr(0, colon);
  address.port = parse_number(std::string_view(text).substr(colon + 1), 10);
  if (address.host.front() == '[') {
    if (address.host.back() != ']') throw std::invalid_argument("no closing bracket");
    parse_groups(std::string_view(address.host).substr(1, colon - 2), address);
  }
  return address;
}
