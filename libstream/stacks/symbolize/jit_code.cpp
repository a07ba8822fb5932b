#include "stacks/symbolize/jit_code.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "io/input.h"
#include "io/line_reader.h"
#include "stacks/symbolize/why.h"

namespace perfpipe::symbolize {
namespace {

using objects::JitFormat;

// Of the recording's time. A live sample arrives later than this, so the file is never behind it.
constexpr u64 kRefreshInterval = 10'000'000;
// File times come from a coarser clock than samples do.
constexpr u64 kFileTimeSlack = 20'000'000;

bool is_jitdump(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.starts_with("jit-") && name.ends_with(".dump");
}

}  // namespace

void JitCode::note(const Record& record) {
  const auto* mapping = record.as<Mapping>();
  if (!mapping || !is_jitdump(mapping->object.path)) return;
  std::deque<Listing>& listings = runtime_of(record.stamp().pid).listings;
  if (listings.front().format == JitFormat::kJitdump) return;
  listings.push_front({JitFormat::kJitdump, mapping->object.path, mapping->object.inode});
}

bool JitCode::has_jitdump(i32 pid) const {
  const auto runtime = runtimes_.find(pid);
  return runtime != runtimes_.end() &&
         runtime->second->listings.front().format == JitFormat::kJitdump;
}

Site& JitCode::site_at(const process::Process& process, const ObjectId& memory,
                       unwind::CodeAddress address, std::optional<u64> time) {
  Runtime& runtime = runtime_of(process.pid);
  refresh(runtime, process, time);

  std::string_view why = why::kNoJitMap;
  const jit::JitFunction* function = nullptr;
  const Listing* source = nullptr;
  for (const Listing& listing : runtime.listings) {
    if (listing.found_at.empty() || function != nullptr) continue;
    const jit::JitTable::Match match = listing.table.find(address.lookup_address(), time);
    if (why != why::kJitAmbiguous)
      why = match.is_ambiguous ? why::kJitAmbiguous : why::kNotInJitMap;
    function = match.function;
    source = &listing;
  }

  const void* meaning = function != nullptr ? static_cast<const void*>(function) : why.data();
  Site*& site = runtime.sites[address.interrupted][{address.ip, meaning}];
  if (site != nullptr) return *site;
  // Memory has no file offsets, so the address stands for one.
  const ObjectId object{function != nullptr ? source->path : memory.path, {}, {}};
  Frame frame = frame_at(sites_.keep(object), address.ip, address.interrupted);
  frame.jit = true;
  site = &sites_.add(frame);
  site->is_mapped = true;
  sites_.apply(*site, function == nullptr
                          ? Naming::failed(why)
                          : Naming::of_symbol(sites_.keep(function->name),
                                              address.ip - function->start, source->verified));
  return *site;
}

JitCode::Runtime& JitCode::runtime_of(i32 pid) {
  std::unique_ptr<Runtime>& runtime = runtimes_[pid];
  if (!runtime) {
    runtime = std::make_unique<Runtime>();
    runtime->listings.push_back({JitFormat::kPerfMap, fmt::format("/tmp/perf-{}.map", pid)});
  }
  return *runtime;
}

void JitCode::refresh(Runtime& runtime, const process::Process& process, std::optional<u64> time) {
  if (runtime.next_refresh > time.value_or(0)) return;
  runtime.next_refresh = time.value_or(0) + kRefreshInterval;
  const bool is_monotonic = origin_.clocks && origin_.clocks->clockid == CLOCK_MONOTONIC;

  for (Listing& listing : runtime.listings) {
    Fd file = open(listing, process);
    const u64 size = file ? file.status().st_size : 0;
    if (size <= listing.bytes_seen) continue;
    listing.bytes_seen = size;
    // Read rather than mapped, since its writer may cut it short at any moment.
    lseek(file.get(), static_cast<off_t>(listing.bytes_used), SEEK_SET);
    io::Input input(std::move(file), listing.found_at);
    for (size_t unused = 0; unused < io::LineReader::kMaxLineSize;) {
      const Bytes bytes = input.peek(unused + 1);
      if (bytes.size() == unused) break;
      const size_t used = listing.format == JitFormat::kPerfMap
                              ? listing.table.add_perf_map(bytes)
                              : listing.table.add_jitdump(bytes, is_monotonic);
      input.consume(used);
      listing.bytes_used += used;
      unused = bytes.size() - used;
    }
  }
}

Fd JitCode::open(Listing& listing, const process::Process& process) {
  if (const auto kept = store_.find_jit_file(listing.format, process.pid, origin_)) {
    if (listing.found_at != *kept) log_.debug(Topic::kSymbols, "{}: using {}", listing.path, *kept);
    listing.found_at = *kept;
    listing.verified = true;
    return open_regular_file(*kept);
  }
  const std::string& symfs = settings_.paths.symfs;
  if (symfs.empty() && !origin_.is_this_host()) return {};
  const std::string path = symfs + listing.path;
  Fd file = open_regular_file(path);
  if (!file || !listing.found_at.empty()) return file;
  if (symfs.empty() && !could_be_from(listing, file.status(), process)) {
    log_.debug(Topic::kSymbols, "{}: refused: another process wrote it", path);
    return {};
  }
  log_.debug(Topic::kSymbols, "{}: using it", path);
  listing.found_at = path;
  return file;
}

// Process ids are reused, and nothing cleans these files up.
bool JitCode::could_be_from(const Listing& listing, const struct stat& status,
                            const process::Process& process) const {
  if (listing.inode && listing.inode->number != status.st_ino) return false;
  const auto started = process.started_at ? origin_.wall_time(*process.started_at) : std::nullopt;
  return !started || nanoseconds(status.st_mtim) + kFileTimeSlack >= *started;
}

}  // namespace perfpipe::symbolize
