// Parses HOST:PORT, where HOST is a name, or up to eight hexadecimal groups in brackets.
#pragma once

#include <cstdint>
#include <string>

struct Address {
  std::string host;
  std::uint16_t groups[8] = {};
  std::uint16_t port = 0;
};

// Throws std::invalid_argument if the text is malformed.
Address parse_address(const std::string &text);
