#include "code/elf/demangle.h"

#include <gtest/gtest.h>

namespace perfpipe::elf {
namespace {

TEST(Demangle, DropsParametersUnlessAsked) {
  EXPECT_EQ(demangle("_ZN4shop4sellEi", false), "shop::sell");
  EXPECT_EQ(demangle("_ZN4shop4sellEi", true), "shop::sell(int)");
  EXPECT_EQ(demangle("_ZN4shop4sellEi.cold", false), "shop::sell");
}

TEST(Demangle, DropsAVersion) {
  EXPECT_EQ(demangle("_Znwm@@GLIBCXX_3.4", true), "operator new(unsigned long)");
  EXPECT_EQ(demangle("memcpy@GLIBC_2.2.5", false), "memcpy");
  EXPECT_EQ(demangle("example.org/shop@v1/cart.Add", false), "example.org/shop@v1/cart.Add");
}

TEST(Demangle, ReadsD) {
  EXPECT_EQ(demangle("_D6shapes4Grid4areaMFlZl", false), "shapes.Grid.area");
  EXPECT_EQ(demangle("_D6shapes4Grid4areaMxFlZl.part.0", false), "shapes.Grid.area");
  EXPECT_EQ(demangle("_D6shapes4Grid4areaMFlZl", true), "shapes.Grid.area(long)");
  EXPECT_EQ(demangle("_D4shop__T5twiceTiZQjFNaNbNiNfiZi", false), "shop.twice!(int).twice");
  EXPECT_EQ(demangle("_DTi16_D6shapes4Grid4areaMFlZl", false), "thunk to shapes.Grid.area");
  EXPECT_EQ(demangle("_DYNAMIC", false), "_DYNAMIC");
}

TEST(Demangle, GivesUpOnADTypeThatDoublesWithEachBackReference) {
  // Each parameter is an associative array from the one before to the one before.
  std::string symbol = "_D1fFHiiHQeQg";
  EXPECT_EQ(demangle(symbol + "Zv", true), "f(int[int], int[int][int[int]])");
  for (int level = 0; level < 60; ++level) symbol += "HQgQi";
  EXPECT_EQ(demangle(symbol + "Zv", true), symbol + "Zv");
}

TEST(Demangle, ReadsOCaml) {
  EXPECT_EQ(demangle("camlStdlib__List__map_236", false), "Stdlib.List.map_236");
  EXPECT_EQ(demangle("camlShop__$2b$2b_85", false), "Shop.++_85");
  EXPECT_EQ(demangle("camlShop.add_85", false), "Shop.add_85");
  EXPECT_EQ(demangle("camlShop$add_85", false), "Shop.add_85");
  EXPECT_EQ(demangle("caml_alloc_shr", false), "caml_alloc_shr");
}

TEST(Demangle, ReadsBothRustSchemesAndDropsTheirHashes) {
  EXPECT_EQ(demangle("_ZN4core3fmt5write17h0123456789abcdefE", false), "core::fmt::write");
  EXPECT_EQ(demangle("_ZN4core3fmt5write17h0123456789abcdefE.llvm.12", true), "core::fmt::write");
  EXPECT_EQ(demangle("_RNvCs1234_4shop4sell", false), "shop::sell");
  EXPECT_EQ(demangle("_RNvCs1234_4shop4sell.llvm.12", false), "shop::sell");
}

TEST(Demangle, LeavesOtherSymbolsAlone) {
  for (const char* symbol : {"", "i", "main.(*T).Work", "_Z", "_Zebra", "_Read"}) {
    EXPECT_EQ(demangle(symbol, true), symbol);
  }
}

TEST(Demangle, ReadsSymbolsBeyondLibibertysOwnLimit) {
  const std::string name(3000, 'x');
  EXPECT_EQ(demangle("_Z3000" + name + "v", false), name);
}

TEST(Demangle, GivesUpOnANameThatDoublesWithEachBackReference) {
  std::string symbol = "_Z1f1AIiiE";
  for (const char last : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")) {
    symbol += std::string("S_IS") + last + "_S" + last + "_E";
    if (last == '0') {
      EXPECT_EQ(demangle(symbol, true), "f(A<int, int>, A<A<int, int>, A<int, int> >)");
    }
  }
  EXPECT_EQ(demangle(symbol, true), symbol);
}

}  // namespace
}  // namespace perfpipe::elf
