#include "code/typeflow/layout.h"

#include <gtest/gtest.h>

#include "types.h"
#include "views/datatype/explanation.h"

namespace perfpipe::typeflow {
namespace {

class LayoutTest : public testing::Test, protected Examples {
 protected:
  Hit at(const Type* type, i64 offset, i64 stride = 0) {
    return layouts.behind_pointer({type, offset, stride}, {.width = 8});
  }
  static std::string text(const Hit& hit) {
    return hit ? hit.part->path() : std::string(datatype::explain(hit.why).name);
  }

  Layouts layouts;
};

TEST_F(LayoutTest, OnlyWholeStridesLeadToNeighbours) {
  EXPECT_EQ(text(at(row, 16)), "range.b");
  EXPECT_EQ(text(at(row, 88 + 16)), "bad-offset");
  EXPECT_EQ(text(at(row, -8)), "bad-offset");
  EXPECT_EQ(text(at(row, 16, 88)), "range.b");
  EXPECT_EQ(text(at(row, -88, 176)), "id");
}

TEST_F(LayoutTest, AnIndexThatStartsBehindTheObjectWrapsOnlyInAKnownArray) {
  EXPECT_EQ(text(at(row, 88 + 16, 88)), "bad-offset");
  EXPECT_EQ(text(layouts.behind_pointer({row, 88 + 16, 88, true}, {.width = 8})), "range.b");
}

TEST_F(LayoutTest, AnUnknownIndexMustStartNearTheFrontOfAnArray) {
  EXPECT_EQ(text(at(row, 56, 8)), "right");
  EXPECT_EQ(text(at(row, 48, 8)), "unknown-index");  // right[i - 1], or left[i + 3]
  EXPECT_EQ(text(at(row, 8, 8)), "unknown-index");
}

TEST_F(LayoutTest, AFlexibleArrayIsNotAnArrayOfItsStruct) {
  EXPECT_EQ(text(at(packet, 8, 8)), "body");
  EXPECT_EQ(text(at(packet, 800)), "body");
  EXPECT_EQ(text(at(packet, 0, 8)), "unknown-index");
}

TEST_F(LayoutTest, AnArrayVariableGivesTheOffsetInOneElement) {
  const Hit hit = layouts.in_variable({array(row, 10), 7 * 88 + 16, 0}, {.width = 8});
  EXPECT_EQ(&hit.whole->type(), row);
  EXPECT_EQ(hit.offset, 16);
}

TEST_F(LayoutTest, TheEnclosingStructWinsAndUnrelatedOnesCancel) {
  EXPECT_EQ(text(reconcile(at(pair, 8), at(row, 16))), "range.b");
  EXPECT_EQ(text(reconcile(at(row, 16), at(word, 0))), "range.b");
  EXPECT_EQ(text(reconcile(at(pair, 0), at(row, 16))), "ambiguous");
}

}  // namespace
}  // namespace perfpipe::typeflow
