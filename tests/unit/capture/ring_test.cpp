#include "record/capture/ring.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <deque>
#include <vector>

#include "base/error.h"

namespace perfpipe::recorder {
namespace {

// The kernel's side of a ring, on plain memory.
class FakeKernel {
 public:
  static constexpr size_t kSize = 256;

  explicit FakeKernel(u64 position = 0) { control_.data_head = control_.data_tail = position; }

  Ring reader(size_t largest_record = 0) { return {control_, data_, largest_record}; }

  bool write(const std::string& record) {
    if (control_.data_head - control_.data_tail + record.size() > kSize) return false;
    for (const char byte : record) data_[control_.data_head++ % kSize] = byte;
    return true;
  }

 private:
  perf_event_mmap_page control_{};
  std::vector<char> data_ = std::vector<char>(kSize);
};

std::string record_of(u16 size, u32 serial = 0) {
  const perf_event_header header{serial, 0, size};
  std::string record(bytes_of(&header));
  while (record.size() < size) record += static_cast<char>(serial + record.size());
  return record;
}

TEST(Ring, SuspectsAnOverflowOnlyAfterTheLastRecordOfAFullRing) {
  FakeKernel kernel;
  Ring ring = kernel.reader(64);
  const auto suspicions_after = [&](int count) {
    for (int written = 0; written < count; ++written) kernel.write(record_of(64));
    std::string marks;
    for (ring.refresh(); !ring.front().empty();) {
      ring.pop();
      marks += ring.may_have_overflowed() ? '!' : '.';
    }
    ring.refresh();
    return marks;
  };
  EXPECT_EQ(suspicions_after(2), "..");
  EXPECT_EQ(suspicions_after(5), "...!");
  EXPECT_EQ(suspicions_after(1), ".");
}

TEST(Ring, SuspectsAnOverflowWhileItWasBeingRead) {
  FakeKernel kernel;
  Ring ring = kernel.reader(64);
  kernel.write(record_of(128));
  ring.refresh();
  kernel.write(record_of(128));
  ring.pop();
  ring.refresh();
  ring.pop();
  EXPECT_TRUE(ring.may_have_overflowed());
}

TEST(Ring, JoinsARecordThatWrapsAtAnyPlace) {
  for (u64 start = 0; start < FakeKernel::kSize; start += 8) {
    FakeKernel kernel(start);
    Ring ring = kernel.reader();
    ASSERT_TRUE(kernel.write(record_of(FakeKernel::kSize, 7)));
    ring.refresh();
    EXPECT_EQ(ring.front(), record_of(FakeKernel::kSize, 7));
    ring.pop();
    EXPECT_TRUE(ring.front().empty());
  }
}

TEST(Ring, KeepsARecordUntilItIsPopped) {
  FakeKernel kernel;
  Ring ring = kernel.reader();
  ASSERT_TRUE(kernel.write(record_of(200)));
  EXPECT_TRUE(ring.front().empty());
  ring.refresh();
  EXPECT_EQ(ring.front().size(), 200U);
  EXPECT_FALSE(kernel.write(record_of(200)));
  ring.pop();
  EXPECT_TRUE(kernel.write(record_of(200)));
}

TEST(Ring, RefusesASizeThatWouldNeverAdvance) {
  FakeKernel kernel;
  Ring ring = kernel.reader();
  ASSERT_TRUE(kernel.write(record_of(0)));
  ring.refresh();
  EXPECT_THROW(ring.front(), Error);
}

RC_GTEST_PROP(Ring, YieldsWhatWasWrittenEvenAsPositionsOverflow, (const std::vector<u8>& steps)) {
  FakeKernel kernel(~u64{0} - 511);
  Ring ring = kernel.reader();
  std::deque<std::string> written;
  u32 serial = 0;
  for (const u8 step : steps) {
    const std::string record = record_of(8 * (1 + step % 20), ++serial);
    if (kernel.write(record)) written.push_back(record);
    if (step % 3 != 0) continue;
    for (ring.refresh(); !written.empty(); ring.pop(), written.pop_front()) {
      RC_ASSERT(std::string(ring.front()) == written.front());
    }
    RC_ASSERT(ring.front().empty());
  }
}

}  // namespace
}  // namespace perfpipe::recorder
