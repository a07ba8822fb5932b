#include <gtest/gtest.h>

#include "code/kernel/kallsyms.h"

namespace perfpipe::symbolize {
namespace {

std::string name_of(const std::optional<kernel::Kallsyms::Symbol>& symbol) {
  return symbol ? std::string(symbol->name) : "nothing";
}

kernel::Kallsyms kallsyms_of(Bytes text) { return kernel::Kallsyms(io::Input::from_bytes(text)); }

TEST(Kallsyms, ASymbolRunsToTheNextButNotPastTheCode) {
  const kernel::Kallsyms table = kallsyms_of(
      "1000 T _text\r\n1000 T start\r\n2000 T _etext\r\n1100 t second\r\n3000 D data\r\n"
      "4000 T last\r\n9040 t in_module\t[mod]\r\n");
  EXPECT_EQ(table.address_of("_text"), 0x1000);
  EXPECT_EQ(name_of(table.find(0x10ff)), "start");
  EXPECT_EQ(name_of(table.find(0x1100)), "second");
  for (const Address address : {0xfff, 0x2000, 0x3008, 0x9040}) {
    EXPECT_EQ(name_of(table.find(address)), "nothing") << address;
  }
  EXPECT_EQ(name_of(table.find_in_module("mod", 0x44)), "in_module");
}

TEST(Kallsyms, TakesAddressesWithAPrefix) {
  EXPECT_EQ(kallsyms_of("0x1000 T start\n").address_of("start"), 0x1000);
}

TEST(Kallsyms, KnowsWhenAddressesAreHidden) {
  EXPECT_TRUE(kallsyms_of("0000 T _text\n0000 T start\n").is_hidden());
  EXPECT_FALSE(kallsyms_of("0000 A per_cpu\n1000 T start\n").is_hidden());
}

}  // namespace
}  // namespace perfpipe::symbolize
