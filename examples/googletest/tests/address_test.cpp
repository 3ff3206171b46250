#include "../address.h"

#include <gtest/gtest.h>

TEST(Address, HasHostAndPort) {
  Address address = parse_address("example.org:8080");
  EXPECT_EQ(address.host, "example.org");
  EXPECT_EQ(address.port, 8080);
}

TEST(Address, NeedsAPort) { EXPECT_THROW(parse_address("example.org"), std::invalid_argument); }

TEST(Address, HasGroups) { EXPECT_EQ(parse_address("[1:2:3:4:5:6:7:beef]:443").groups[7], 0xbeef); }
