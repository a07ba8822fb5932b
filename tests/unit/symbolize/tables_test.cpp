#include <gtest/gtest.h>

#include "code/jit/jit_table.h"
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

std::string name_at(const jit::JitTable& table, Address address, std::optional<u64> time = {}) {
  const jit::JitTable::Match match = table.find(address, time);
  return match.function ? match.function->name : match.is_ambiguous ? "ambiguous" : "nothing";
}

TEST(JitTable, APerfMapCannotTellReusedAddressesApart) {
  jit::JitTable table;
  const std::string whole = "0x100 20 one two\n100 20 one two\n118 900000 other\njunk\n";
  EXPECT_EQ(table.add_perf_map(whole + "ff 1 half-writ"), whole.size());
  EXPECT_EQ(name_at(table, 0x117), "one two");
  EXPECT_EQ(name_at(table, 0x118), "ambiguous");
  EXPECT_EQ(name_at(table, 0x800000), "other");
  EXPECT_EQ(name_at(table, 0xff), "nothing");
}

std::string words(std::initializer_list<u64> values) {
  return std::string(bytes_of(values.begin(), values.size()));
}

std::string dump() {
  const auto load = [](u64 time, u64 index, std::string name) {
    name.resize(8);
    return words({u64{64} << 32, time, 0, 0x100, 0x100, 0x10, index}) + name;
  };
  const std::string move = words({u64{64} << 32 | 1, 30, 0, 0x200, 0x100, 0x200, 0x10, 1});
  return words({0x14a695444, 40, 0, 0, 0}) + load(10, 1, "earlier") + load(20, 2, "later") + move;
}

TEST(JitTable, AJitdumpTellsThemApartByTime) {
  jit::JitTable table;
  const std::string bytes = dump();
  const size_t used = table.add_jitdump(bytes.substr(0, 130), true);
  EXPECT_EQ(used + table.add_jitdump(bytes.substr(used), true), bytes.size());
  EXPECT_EQ(name_at(table, 0x100, 9), "nothing");
  EXPECT_EQ(name_at(table, 0x100, 19), "earlier");
  EXPECT_EQ(name_at(table, 0x100, 20), "later");
  EXPECT_EQ(name_at(table, 0x200, 31), "earlier");
}

TEST(JitTable, TimesOnAnotherClockTellNothing) {
  jit::JitTable table;
  table.add_jitdump(dump(), false);
  EXPECT_EQ(name_at(table, 0x100, 19), "ambiguous");
  EXPECT_EQ(name_at(table, 0x200, 1), "earlier");
}

}  // namespace
}  // namespace perfpipe::symbolize
