#include <gtest/gtest.h>

#include "base/build_id.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/fd.h"
#include "base/text.h"

namespace perfpipe {
namespace {

using namespace std::literals;

TEST(Cursor, ReadsEitherByteOrder) {
  EXPECT_EQ(Cursor("\1\2", std::endian::little).read<u16>("x"), 0x0201);
  EXPECT_EQ(Cursor("\1\2", std::endian::big).read<u16>("x"), 0x0102);
}

TEST(Cursor, NamesTheFieldAndOffsetThatOverran) {
  Cursor cursor("abcdef", std::endian::native, 100);
  cursor.take(4, "first");
  try {
    cursor.read<u32>("second");
    FAIL();
  } catch (const Malformed& error) {
    EXPECT_EQ(error.offset(), 104);
    EXPECT_STREQ(error.what(), "second needs 4 bytes, but 2 remain");
  }
}

TEST(Cursor, RefusesCountsThatOverflowAndStringsWithoutAnEnd) {
  EXPECT_THROW(Cursor("abcdefgh").take_array(u64{1} << 61, 8, "x"), Malformed);
  EXPECT_THROW(Cursor("abc").c_string("x"), Malformed);
}

TEST(BuildId, MatchesPaddedAndCutForms) {
  EXPECT_TRUE(BuildId("\1\2").matches(BuildId("\1\2\0\0"sv)));
  EXPECT_TRUE(BuildId(std::string(32, 'x')).matches(BuildId(std::string(20, 'x'))));
  EXPECT_FALSE(BuildId("\1\2").matches(BuildId("\1\2\3")));
  EXPECT_FALSE(BuildId().matches(BuildId()));
}

TEST(BuildId, IsFoundAfterOtherNotes) {
  const auto notes = "\4\0\0\0\1\0\0\0\3\0\0\0Xen\0z\0\0\0\4\0\0\0\2\0\0\0\3\0\0\0GNU\0\xab\xcd"sv;
  EXPECT_EQ(BuildId::from_notes(notes).hex(), "abcd");
  EXPECT_TRUE(BuildId::from_notes(notes.substr(0, notes.size() - 1)).empty());
}

TEST(Text, PrintableKeepsUtf8AndDefusesTheRest) {
  EXPECT_EQ(printable("é\x1b[2J\xff\n\xc2\x9b"), "é\\x1b[2J\\xff\\x0a\\xc2\\x9b");
}

TEST(Text, NumbersMustBeWholeAndFit) {
  EXPECT_EQ(parse_hex("0xFFffffffffffffff"), ~u64{0});
  EXPECT_FALSE(parse_hex("0x10000000000000000"));
  EXPECT_FALSE(parse_number<u32>("12x"));
  EXPECT_FALSE(from_hex("abc"));
}

TEST(Fd, OpensOnlyRegularFiles) {
  EXPECT_TRUE(open_regular_file("/proc/self/exe"));
  EXPECT_FALSE(open_regular_file("/dev/null"));
  EXPECT_EQ(errno, EINVAL);
}

}  // namespace
}  // namespace perfpipe
