#include "profile/short_names.h"

#include <gtest/gtest.h>

#include "profile/wording.h"

namespace perfpipe::profile {
namespace {

TEST(ShortNames, AbbreviatesArgumentsAndParameters) {
  EXPECT_EQ(abbreviated("app::Box<void (*)(int)>::operator()(int) const"),
            "app::Box<…>::operator()(…) const");
  EXPECT_EQ(abbreviated("(anonymous namespace)::hidden()"), "hidden()");
  EXPECT_EQ(abbreviated("<m::Grid<fn() -> u8> as m::Work>::work"), "m::Grid<…>::work");
  EXPECT_EQ(abbreviated("example.com/shop/cart.(*T).Add"), "cart.(*T).Add");
}

TEST(ShortNames, KeepsOperatorsWhole) {
  EXPECT_EQ(abbreviated("std::operator<< <char>"), "std::operator<< <…>");
  EXPECT_EQ(abbreviated("std::operator<=><char, int>"), "std::operator<=><…>");
  EXPECT_EQ(abbreviated("std::operator<<char>"), "std::operator<<…>");
  EXPECT_EQ(abbreviated("Ptr<int>::operator->"), "Ptr<…>::operator->");
  EXPECT_EQ(abbreviated("Key::operator<"), "Key::operator<");
}

TEST(ShortNames, LeavesOtherNamesAlone) {
  for (const char* name : {"", "a<b", "JS:*hot /srv/app.js:1:2", "[libz.so.1]", "<lambda>"}) {
    EXPECT_EQ(abbreviated(name), name);
  }
}

TEST(ShortNames, GivesUpScopesBeforeTheEnd) {
  const std::string_view name = "std::vector<int>::push_back";
  EXPECT_EQ(fitted(name, 27), name);
  EXPECT_EQ(fitted(name, 26), "std::vector<…>::push_back");
  EXPECT_EQ(fitted(name, 20), "vector<…>::push_back");
  EXPECT_EQ(fitted(name, 19), "push_back");
  EXPECT_EQ(fitted(name, 5), "push…");
  EXPECT_EQ(fitted(name, 2), "");
  EXPECT_EQ(fitted("日本語の名前", 6), "日本…");
}

TEST(ShortNames, GroupsDigits) {
  EXPECT_EQ(with_commas(Weight(999)), "999");
  EXPECT_EQ(with_commas(*Weight::parse("1234567.1234")), "1,234,567.1234");
}

}  // namespace
}  // namespace perfpipe::profile
