#include "code/elf/demangle.h"

#include <gtest/gtest.h>

namespace perfpipe::elf {
namespace {

TEST(Demangle, DropsParametersUnlessAsked) {
  EXPECT_EQ(demangle("_ZN4shop4sellEi", false), "shop::sell");
  EXPECT_EQ(demangle("_ZN4shop4sellEi", true), "shop::sell(int)");
  EXPECT_EQ(demangle("_ZN4shop4sellEi.cold", false), "shop::sell");
}

TEST(Demangle, KeepsAVersion) {
  EXPECT_EQ(demangle("_Znwm@@GLIBCXX_3.4", true), "operator new(unsigned long)@@GLIBCXX_3.4");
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
