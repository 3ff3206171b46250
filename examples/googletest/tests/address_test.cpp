#include "../address.h"

#include <gtest/gtest.h>

TEST(Address, HasHostAndPort) {
  Address address = parse_address("example.org:8080");
  EXPECT_EQ(address.host, "example.org");
  EXPECT_EQ(address.port, 8080);
}

TEST(Address, NeedsAPort) { EXPECT_THROW(parse_address("example.org"), std::invalid_argument); }
