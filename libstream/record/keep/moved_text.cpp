#include "record/keep/moved_text.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "code/objects/identity.h"

namespace perfpipe::recorder {
namespace {

// The rings fill while bytes are compared, so a large text takes several rounds.
constexpr u64 kMostBytesInRound = u64{16} << 20;
// The memory may be executable before the program has copied into it, which it does in any order.
constexpr int kTries = 5;

// libhugetlbfs copies into a file on hugetlbfs, and deletes it.
bool may_be_copy(const Mapping& mapping) {
  const ObjectId& object = mapping.object;
  return mapping.executable && object.build_id.empty() &&
         (object.is_anonymous() || object.path.ends_with(" (deleted)"));
}

Mapping part_of(Mapping mapping, Address start, Address end) {
  mapping.pgoff += start - mapping.start;
  mapping.start = start;
  mapping.size = end - start;
  return mapping;
}

// The pages of a range that the process has touched. To read any other would map the zero page
// there, and on many kernels the program would then get no huge page.
std::vector<bool> touched_pages(const Mapping& range, i32 tid) {
  const u64 page = getpagesize();
  const Fd pagemap(open(fmt::format("/proc/{}/pagemap", tid).c_str(), O_RDONLY | O_CLOEXEC));
  std::vector<u64> entries(range.size / page);
  const ssize_t size = pread(pagemap.get(), entries.data(), entries.size() * sizeof(u64),
                             range.start / page * sizeof(u64));
  std::vector<bool> touched(entries.size());
  for (size_t index = 0; std::cmp_less(index * sizeof(u64), size); ++index)
    touched[index] = entries[index] >> 63 != 0;
  return touched;
}

// The runs of pages in which the process holds what `claimed` says. A page with a breakpoint or a
// patch in it is left out.
std::vector<ProcMap> proven_parts(const Mapping& claimed, bool is_anonymous, i32 tid) {
  const Fd memory(open(fmt::format("/proc/{}/mem", tid).c_str(), O_RDONLY | O_CLOEXEC));
  const auto file = memory ? objects::open_mapped_file(claimed, tid, std::nullopt) : std::nullopt;
  if (!file) return {};
  const u64 page = getpagesize();
  const std::vector<bool> readable =
      is_anonymous ? touched_pages(claimed, tid) : std::vector(claimed.size / page, true);
  std::string ran(page, '\0');
  std::string stored(page, '\0');
  std::vector<ProcMap> parts;
  for (u64 index = 0; index < readable.size(); ++index) {
    if (!readable[index]) continue;
    const Mapping one =
        part_of(claimed, claimed.start + index * page, claimed.start + (index + 1) * page);
    const ssize_t size = std::min(pread(memory.get(), ran.data(), page, one.start),
                                  pread(file->fd.get(), stored.data(), page, one.pgoff));
    if (size <= 0) break;
    // Fresh memory is like the padding of any file.
    if (ran.find_first_not_of('\0') == ran.npos || ran.compare(0, size, stored, 0, size) != 0)
      continue;
    if (!parts.empty() && parts.back().mapping.end() == one.start) {
      parts.back().mapping.size += page;
    } else {
      parts.push_back({one, PROT_READ | PROT_EXEC, MAP_PRIVATE});
    }
  }
  return parts;
}

// No record says what the copy replaced, but a neighbouring map of the same file does. Linkers keep
// the distance between offsets and addresses, or add a page for each segment.
std::vector<ProcMap> proven_beside(const Mapping& copy, const Mapping& neighbour, i32 tid) {
  if (!neighbour.object.is_file() || may_be_copy(neighbour)) return {};
  const u64 page = getpagesize();
  const bool is_anonymous = copy.object.is_anonymous();
  for (const u64 shift : {u64{0}, -page, page, -2 * page, 2 * page}) {
    Mapping claimed = part_of(neighbour, copy.start, copy.end());
    claimed.executable = true;
    claimed.pgoff += shift;
    // A runtime's own code differs from the start, which saves reading it all.
    const Address probed_until = std::min(copy.end(), copy.start + 16 * page);
    if (!proven_parts(part_of(claimed, copy.start, probed_until), is_anonymous, tid).empty())
      return proven_parts(claimed, is_anonymous, tid);
  }
  return {};
}

}  // namespace

void append_moved_text(std::vector<ProcMap>& maps, i32 tid) {
  for (size_t index = 0, count = maps.size(); index < count; ++index) {
    const Mapping& copy = maps[index].mapping;
    if (!may_be_copy(copy)) continue;
    std::vector<ProcMap> parts;
    for (const size_t other : {index - 1, index + 1}) {
      if (other < count && parts.empty() && maps[other].mapping.object != copy.object) {
        parts = proven_beside(copy, maps[other].mapping, tid);
      }
    }
    maps.insert(maps.end(), parts.begin(), parts.end());
  }
}

void MovedText::note(const Record& record, process::Table& processes) {
  const auto* copy = record.as<Mapping>();
  if (copy == nullptr || !may_be_copy(*copy) || copy->pid <= 0) return;
  const u64 since = record.stamp().time.value_or(0) + 1;
  // Each change of protection is reported as a new map, which the file's must follow.
  for (Claim& claim : claims_) {
    const Mapping& claimed = claim.mapping;
    if (claimed.pid == copy->pid && claimed.start < copy->end() && copy->start < claimed.end()) {
      claim.since = since;
      claim.tries_left = kTries;
    }
  }
  const process::AddressSpace& space = *processes.process(copy->pid).space;
  for (const process::Region* text = space.next(copy->start);
       text != nullptr && text->start < copy->end(); text = space.next(text->end)) {
    if (!text->object->is_file() || *text->object == copy->object) continue;
    const Mapping whole{copy->pid,   CpuMode::kUser, text->start,  text->end - text->start,
                        text->pgoff, true,           *text->object};
    claims_.push_back(
        {part_of(whole, std::max(text->start, copy->start), std::min(text->end, copy->end())),
         copy->object.is_anonymous(), since, kTries});
  }
}

void MovedText::check(u64 time, const std::function<void(const ProcMap&, u64)>& restore) {
  std::deque<Claim> unproven;
  for (u64 budget = kMostBytesInRound; budget > 0 && !claims_.empty();) {
    Claim claim = claims_.front();
    claims_.pop_front();
    const Mapping whole = claim.mapping;
    const Address until = whole.start + std::min(whole.size, budget);
    budget -= until - whole.start;
    claim.mapping = part_of(whole, until, whole.end());
    if (claim.mapping.size != 0) claims_.push_front(claim);

    const auto parts =
        proven_parts(part_of(whole, whole.start, until), claim.is_anonymous, whole.pid);
    if (parts.empty()) --claim.tries_left;
    const auto try_again = [&](Address start, Address end) {
      claim.mapping = part_of(whole, start, end);
      if (start < end && claim.tries_left > 0) unproven.push_back(claim);
    };
    Address done = whole.start;
    for (const ProcMap& part : parts) {
      restore(part, claim.since.value_or(time));
      try_again(std::exchange(done, part.mapping.end()), part.mapping.start);
    }
    try_again(done, until);
  }
  claims_.insert(claims_.end(), unproven.begin(), unproven.end());
  for (Claim& claim : claims_) claim.since.reset();
}

}  // namespace perfpipe::recorder
