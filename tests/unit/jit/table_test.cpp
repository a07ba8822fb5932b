#include <elf.h>
#include <gtest/gtest.h>

#include <random>

#include "base/text.h"
#include "code/jit/body.h"
#include "code/jit/jitdump.h"
#include "code/jit/perf_map.h"

namespace perfpipe::jit {
namespace {

using runtimes::Writing;

std::string name_at(const JitTable& table, Address address, std::optional<u64> time = {},
                    Writing writing = Writing::kPrompt, u64 delay = 0) {
  const JitTable::Match match = table.find(address, time, writing, delay);
  if (match.function == nullptr) return match.is_ambiguous ? "ambiguous" : "nothing";
  return match.function->name + (match.is_doubtful ? "?" : "");
}

JitTable table_of_map(const std::string& text) {
  JitTable table;
  PerfMapReader().read(text, table);
  return table;
}

TEST(PerfMap, CannotTellReusedAddressesApart) {
  JitTable table;
  const std::string whole = "0x100 20 one two\r\n100 20 one two\n118 900000 other\njunk\n";
  EXPECT_EQ(PerfMapReader().read(whole + "ff 1 half-writ", table), whole.size());
  EXPECT_EQ(name_at(table, 0x117), "one two");
  EXPECT_EQ(name_at(table, 0x118), "ambiguous");
  EXPECT_EQ(name_at(table, 0x800000), "other");
  EXPECT_EQ(name_at(table, 0xff), "nothing");
}

TEST(PerfMap, TheRecordersNotesTellThemApart) {
  const JitTable table =
      table_of_map(note_on_times(0, 10) + "100 20 old\n" + note_on_times(20, 30) + "100 20 new\n");
  EXPECT_EQ(name_at(table, 0x100, 5), "old");
  EXPECT_EQ(name_at(table, 0x100, 19), "old");
  EXPECT_EQ(name_at(table, 0x100, 25), "ambiguous");
  EXPECT_EQ(name_at(table, 0x100, 30), "new");
  // A line may have been in a buffer for any time.
  EXPECT_EQ(name_at(table, 0x100, 19, Writing::kUnknown), "ambiguous");
  EXPECT_EQ(name_at(table, 0x100, 30, Writing::kUnknown), "new");
}

TEST(PerfMap, ASnapshotHoldsOnlyBetweenTwoThatAgree) {
  const JitTable table = table_of_map(note_on_times(0, 10) + "100 20 stays\n200 20 goes\n" +
                                      note_on_times(20, 30) + "100 20 stays\n200 20 comes\n");
  EXPECT_EQ(name_at(table, 0x100, 15, Writing::kSnapshot), "stays");
  EXPECT_EQ(name_at(table, 0x200, 15, Writing::kSnapshot), "comes?");
  EXPECT_EQ(name_at(table, 0x100, 5, Writing::kSnapshot), "stays?");
  EXPECT_EQ(name_at(table, 0x100, 35, Writing::kSnapshot), "stays?");
}

TEST(JitTable, AgreesWithAScanWhateverTheOverlapsAndTheOrder) {
  std::mt19937_64 random(1);
  JitTable table;
  std::vector<Function> all;
  for (int count = 0; count < 500; ++count) {
    const u64 time = random() % 1000 * 500 + count;
    all.push_back(table.add({random() % 4096, random() % 700, std::to_string(count), time, time}));
  }
  for (int count = 0; count < 2000; ++count) {
    const Address address = random() % 5000;
    const u64 time = random() % 500'000;
    const Function* latest = nullptr;
    for (const Function& function : all) {
      if (address - function.start >= function.size || function.listed_by > time) continue;
      if (latest == nullptr || function.listed_by > latest->listed_by) latest = &function;
    }
    ASSERT_EQ(name_at(table, address, time), latest ? latest->name : "nothing");
  }
}

std::string words(std::initializer_list<u64> values) {
  return std::string(bytes_of(values.begin(), values.size()));
}

std::string record(dump::Kind kind, u64 time, const std::string& body) {
  return words({(16 + body.size()) << 32 | static_cast<u32>(kind), time}) + body;
}

std::string load_at_0x100(u64 time, u64 index, const std::string& name, u64 pid = 7) {
  return record(dump::Kind::kLoad, time,
                words({pid, 0x100, 0x100, 8, index}) + name + '\0' + std::string(8, '\x90'));
}

std::string header_by(u32 writer) {
  const dump::Header header{.machine = EM_X86_64, .writer = writer};
  return std::string(bytes_of(&header));
}

std::string dump_with_a_move() {
  return header_by(0) + load_at_0x100(10, 1, "earlier") + load_at_0x100(20, 2, "later") +
         load_at_0x100(25, 3, "of a fork", 8) + record(dump::Kind::kLoad, 26, "short") +
         record(dump::Kind::kMove, 30, words({0, 0x200, 0x100, 0x200, 8, 1}));
}

JitTable table_of_dump(const std::string& bytes, bool is_monotonic = true) {
  JitTable table;
  JitdumpReader(is_monotonic).read(bytes, table);
  return table;
}

TEST(Jitdump, TellsFunctionsApartByTimeWhereverItIsCut) {
  const std::string bytes = dump_with_a_move();
  for (size_t cut = 0; cut < bytes.size(); ++cut) {
    JitTable table;
    JitdumpReader reader(true);
    const size_t used = reader.read(bytes.substr(0, cut), table);
    ASSERT_EQ(used + reader.read(bytes.substr(used), table), bytes.size());
    ASSERT_EQ(name_at(table, 0x100, 9), "nothing");
    ASSERT_EQ(name_at(table, 0x100, 19), "earlier");
    ASSERT_EQ(name_at(table, 0x100, 29), "later");
    ASSERT_EQ(name_at(table, 0x200, 31), "earlier");
  }
}

TEST(Jitdump, TimesOnAnotherClockTellNothing) {
  const JitTable table = table_of_dump(dump_with_a_move(), false);
  EXPECT_EQ(name_at(table, 0x100, 19), "ambiguous");
  EXPECT_EQ(name_at(table, 0x200, 1), "earlier");
}

TEST(Jitdump, AfterAnUnloadTheNextFunctionMayRunBeforeItIsListed) {
  const JitTable table = table_of_dump(
      header_by(dump::kWrittenByAgent) + load_at_0x100(10, 1, "earlier") +
      record(dump::Kind::kUnload, 20, words({0x100})) + load_at_0x100(40, 2, "later"));
  EXPECT_EQ(name_at(table, 0x100, 19, Writing::kPrompt, 5), "earlier");
  EXPECT_EQ(name_at(table, 0x100, 21, Writing::kPrompt, 5), "nothing");
  EXPECT_EQ(name_at(table, 0x100, 36, Writing::kPrompt, 5), "later");
}

TEST(Jitdump, LinesHoldFromTheirAddressOn) {
  for (const auto& [writer, origin] :
       {std::pair<u32, u64>(0, 0x100), {dump::kWrittenByV8, 0x140}}) {
    const std::string lines =
        words({0x100, 2, origin + 1, 11}) + "a.js" + '\0' + words({origin + 4, 12}) + "\xff" + '\0';
    const JitTable table = table_of_dump(header_by(writer) + record(dump::Kind::kLines, 1, lines) +
                                         load_at_0x100(1, 1, "f"));
    const Body& body = *table.find(0x100, 1, Writing::kPrompt).function->body;
    EXPECT_TRUE(positions_at(body, 0).empty());
    EXPECT_EQ(positions_at(body, 3).at(0).line, 11);
    EXPECT_EQ(positions_at(body, 4).at(0).line, 12);
    EXPECT_EQ(positions_at(body, 4).at(0).file, "a.js");
  }
}

TEST(Jitdump, AnUnwindRecordGivesRows) {
  // The CIE puts the CFA at %rsp + 8, and the FDE moves it to %rsp + 16 after one byte.
  const std::string eh_frame = *from_hex(
      "1400000000000000017a5200017810011b0c070890010000"
      "140000001c000000d8ffffff0800000000410e1000000000");
  Body body;
  body.machine = EM_X86_64;
  body.code.resize(8);
  body.unwind_record = words({eh_frame.size(), 0, 0}) + eh_frame;
  EXPECT_EQ(unwind_row_at(body, 0).value().cfa_offset, 8);
  EXPECT_EQ(unwind_row_at(body, 7).value().cfa_offset, 16);
  EXPECT_FALSE(unwind_row_at(body, 8));
  body.unwind_record.pop_back();
  EXPECT_FALSE(unwind_row_at(body, 0));
}

}  // namespace
}  // namespace perfpipe::jit
