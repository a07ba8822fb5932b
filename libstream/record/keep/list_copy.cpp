#include "record/keep/list_copy.h"

#include <unistd.h>

#include <array>

#include "base/clock.h"
#include "base/error.h"
#include "code/jit/perf_map.h"

namespace perfpipe::recorder {
namespace {

constexpr size_t kLargestPart = size_t{1} << 20;
// News of an exec comes within a round or two.
constexpr size_t kGrowthsToRemember = 64;

}  // namespace

ListCopy::ListCopy(objects::Store& store, const objects::JitFileId& id, const Origin& origin)
    : store_(store), id_(id), origin_(origin), copy_(store.begin_jit_file(id, origin)) {}

ListCopy::~ListCopy() {
  if (!is_finished_ || growths_.back().size == 0) store_.remove_jit_file(id_, origin_);
}

void ListCopy::set_source(Fd file, const jit::Tail& earlier, std::string heading) {
  source_ = std::move(file);
  heading_ = std::move(heading);
  if (earlier.is_in(source_)) growths_.back().tail = earlier;
}

u64 ListCopy::time_now() const { return now(static_cast<clockid_t>(origin_.clocks->clockid)); }

void ListCopy::catch_up() {
  const u64 time = time_now();
  if (source_) copy_new_part();
  checked_at_ = time;
  constexpr u64 kSecond = 1'000'000'000;
  const u64 wall = *origin_.wall_time(time);
  const std::array<timespec, 2> times = {
      timespec{0, UTIME_NOW},
      timespec{static_cast<time_t>(wall / kSecond), static_cast<long>(wall % kSecond)}};
  futimens(copy_.get(), times.data());
}

void ListCopy::copy_new_part() {
  const struct stat status = source_.status();
  const struct stat before = std::exchange(seen_, status);
  const bool has_same_size = status.st_size == before.st_size;
  if (has_same_size && nanoseconds(status.st_mtim) == nanoseconds(before.st_mtim)) return;

  const bool is_map = id_.format == objects::JitFormat::kPerfMap;
  Growth growth = growths_.back();
  if (!growth.tail.is_in(source_)) {
    if (!is_map) return;  // Only the next life starts a jitdump afresh.
    growth.tail = {};
  } else if (is_map && has_same_size) {
    growth.tail = {};  // A JVM has written the same snapshot again.
  }
  while (growth.tail.offset() < static_cast<u64>(status.st_size)) {
    std::string part = read_at(source_, growth.tail.offset(),
                               std::min(kLargestPart, status.st_size - growth.tail.offset()));
    if (is_map) part.resize(part.rfind('\n') + 1);
    if (part.empty()) break;
    growth.tail.advance(part);
    growth.time = time_now();
    if (is_map)
      part.insert(0, std::exchange(heading_, {}) + jit::note_on_times(checked_at_, growth.time));
    store_.add_to_jit_file(copy_, part);
    growth.size += part.size();
  }
  growths_.push_back(std::move(growth));
  if (growths_.size() > kGrowthsToRemember) growths_.pop_front();
}

jit::Tail ListCopy::end_at(u64 time) {
  while (growths_.size() > 1 && growths_.back().time > time) growths_.pop_back();
  if (ftruncate(copy_.get(), static_cast<off_t>(growths_.back().size)) != 0) {
    throw_errno("cannot shorten the copy of a list");
  }
  return growths_.back().tail;
}

}  // namespace perfpipe::recorder
