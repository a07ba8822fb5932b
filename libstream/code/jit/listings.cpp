#include "code/jit/listings.h"

#include <unistd.h>

#include "code/objects/jit_file.h"
#include "io/input.h"
#include "io/line_reader.h"

namespace perfpipe::jit {
namespace {

// A live sample takes longer than this to arrive, so a listing is never behind its samples.
constexpr u64 kRefreshInterval = 10'000'000;

}  // namespace

void Listings::note(const Mapping& mapping) {
  if (mapping.object.kind() != ObjectKind::kJitdump) return;
  std::deque<Listing>& listings = runtime_of(mapping.pid).listings;
  if (listings.size() == 1) listings.push_front({mapping.object});
}

Match Listings::find(const process::Process& process, Address address, std::optional<u64> time) {
  Runtime& runtime = runtime_of(process.pid);
  if (time.value_or(0) >= runtime.next_refresh) {
    runtime.next_refresh = time.value_or(0) + kRefreshInterval;
    for (Listing& listing : runtime.listings) refresh(listing, process);
  }
  std::string_view why = "no-jit-map";
  bool is_ambiguous = false;
  for (const Listing& listing : runtime.listings) {
    if (listing.found_at.empty()) continue;
    const JitTable::Match match = listing.table.find(address, time);
    if (match.function != nullptr) return {match.function, listing.id.path, listing.verified, {}};
    is_ambiguous |= match.is_ambiguous;
    why = is_ambiguous ? "jit-ambiguous" : "not-in-jit-map";
  }
  return {nullptr, {}, false, why};
}

Listings::Runtime& Listings::runtime_of(i32 pid) {
  std::unique_ptr<Runtime>& runtime = runtimes_[pid];
  if (!runtime) {
    runtime = std::make_unique<Runtime>();
    runtime->listings.push_back({objects::perf_map_of(pid)});
  }
  return *runtime;
}

void Listings::refresh(Listing& listing, const process::Process& process) {
  objects::JitFile file =
      objects::open_jit_file(listing.id, process.pid, process.started_at, origin_, paths_, log_);
  if (!file.fd) return;
  if (std::exchange(listing.found_at, file.path) != file.path) {
    log_.debug(Topic::kSymbols, "{}: using {}", listing.id.path, file.path);
  }
  listing.verified = file.verified;
  const u64 size = file.fd.status().st_size;
  if (size <= listing.bytes_seen) return;
  listing.bytes_seen = size;

  const bool is_jitdump = listing.id.kind() == ObjectKind::kJitdump;
  const bool is_monotonic = origin_.clocks && origin_.clocks->clockid == CLOCK_MONOTONIC;
  // The file is read rather than mapped, since its writer may cut it short at any moment.
  lseek(file.fd.get(), static_cast<off_t>(listing.bytes_used), SEEK_SET);
  io::Input input(std::move(file.fd), file.path);
  for (size_t unused = 0; unused < io::LineReader::kMaxLineSize;) {
    const Bytes bytes = input.peek(unused + 1);
    if (bytes.size() == unused) break;
    const size_t used = is_jitdump ? listing.table.add_jitdump(bytes, is_monotonic)
                                   : listing.table.add_perf_map(bytes);
    input.consume(used);
    listing.bytes_used += used;
    unused = bytes.size() - used;
  }
}

}  // namespace perfpipe::jit
