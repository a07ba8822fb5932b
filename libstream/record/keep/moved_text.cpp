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
// The memory may be executable before the program has copied into it.
constexpr int kTries = 20;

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

// The runs of pages in which the process holds what `claimed` says. A page with a breakpoint or a
// patch in it is left out.
std::vector<ProcMap> proven_parts(const Mapping& claimed, i32 tid) {
  const Fd memory(open(fmt::format("/proc/{}/mem", tid).c_str(), O_RDONLY | O_CLOEXEC));
  const auto file = memory ? objects::open_mapped_file(claimed, tid, std::nullopt) : std::nullopt;
  if (!file) return {};
  const u64 page = getpagesize();
  std::string ran(64 * page, '\0');
  std::string stored = ran;
  std::vector<ProcMap> parts;
  for (u64 done = 0; done < claimed.size; done += ran.size()) {
    const u64 wanted = std::min<u64>(ran.size(), claimed.size - done);
    const ssize_t size =
        std::min(pread(memory.get(), ran.data(), wanted, claimed.start + done),
                 pread(file->fd.get(), stored.data(), wanted, claimed.pgoff + done));
    if (size <= 0) break;
    for (u64 at = 0; std::cmp_less(at, size); at += page) {
      const Bytes bytes = Bytes(ran.data(), size).substr(at, page);
      // Fresh memory is like the padding of any file.
      const bool is_blank = bytes.find_first_not_of('\0') == bytes.npos;
      if (is_blank || bytes != Bytes(stored).substr(at, bytes.size())) continue;
      const Address start = claimed.start + done + at;
      if (!parts.empty() && parts.back().mapping.end() == start) {
        parts.back().mapping.size += page;
      } else {
        parts.push_back(
            {part_of(claimed, start, start + page), PROT_READ | PROT_EXEC, MAP_PRIVATE});
      }
    }
  }
  return parts;
}

// No record says what the copy replaced, but a neighbouring map of the same file does. Linkers keep
// the distance between offsets and addresses, or add a page for each segment.
std::vector<ProcMap> proven_beside(const Mapping& copy, const Mapping& neighbour, i32 tid) {
  if (!neighbour.object.is_file() || may_be_copy(neighbour)) return {};
  const u64 page = getpagesize();
  for (const u64 shift : {u64{0}, -page, page, -2 * page, 2 * page}) {
    Mapping claimed = part_of(neighbour, copy.start, copy.end());
    claimed.executable = true;
    claimed.pgoff += shift;
    // A runtime's own code differs from the start, which saves reading it all.
    const Address probed_until = std::min(copy.end(), copy.start + 16 * page);
    if (!proven_parts(part_of(claimed, copy.start, probed_until), tid).empty())
      return proven_parts(claimed, tid);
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
    if (claim.mapping.pid == copy->pid) claim.since = since;
  }
  const process::AddressSpace& space = *processes.process(copy->pid).space;
  for (const process::Region* text = space.next(copy->start);
       text != nullptr && text->start < copy->end(); text = space.next(text->end)) {
    if (!text->object->is_file() || *text->object == copy->object) continue;
    const Mapping whole{copy->pid,   CpuMode::kUser, text->start,  text->end - text->start,
                        text->pgoff, true,           *text->object};
    claims_.push_back(
        {part_of(whole, std::max(text->start, copy->start), std::min(text->end, copy->end())),
         since, kTries});
  }
}

void MovedText::check(u64 time, const std::function<void(const ProcMap&, u64)>& restore) {
  u64 budget = kMostBytesInRound;
  for (auto [mapping, since, tries_left] : std::exchange(claims_, {})) {
    const u64 size = std::min(mapping.size, budget);
    budget -= size;
    const Address until = mapping.start + size;
    // What follows the last proven page may not have been copied yet.
    Address done = mapping.start;
    for (const ProcMap& part : proven_parts(part_of(mapping, mapping.start, until), mapping.pid)) {
      restore(part, since.value_or(time));
      done = part.mapping.end();
    }
    if (size != 0 && done == mapping.start) --tries_left;
    if (done < mapping.end() && tries_left > 0) {
      claims_.push_back({part_of(mapping, done, mapping.end()), std::nullopt, tries_left});
    }
  }
}

}  // namespace perfpipe::recorder
