#include "code/jit/listing.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/input.h"
#include "io/line_reader.h"

namespace perfpipe::jit {
namespace {

using Claim = ListFile::Claim;
using FileKind = ListFile::Kind;

// A JVM tells its agents of new code through a queue, so the code may already have run.
constexpr u64 kAgentDelay = 1'000'000'000;
// The C library empties a full buffer in blocks of this size, wherever a line may end.
constexpr u64 kStdioBlock = 4096;

bool is_being_kept(const Fd& file) {
  if (flock(file.get(), LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  flock(file.get(), LOCK_UN);
  return false;
}

// Whether the code is one of the parts of a JVM that are made at its start, and never freed.
bool is_permanent(const Function& function) {
  return function.name == "Interpreter" || function.name.starts_with("StubRoutines");
}

}  // namespace

Listing::Listing(const Life& life, JitFormat format, const Search& search)
    : life_(life), format_(format), search_(search) {
  start_again();
}

void Listing::refresh(const std::optional<LiveProcess>& process, Progress progress) {
  if (is_final_) return;
  // What shows that the file is complete has to be seen before the file is read.
  const bool has_ended = life_.end != Life::End::kNotYet || progress.has_ended;
  const bool is_running = process && process->is_running();
  look_for_file(process);
  const bool is_kept = file_.fd && file_.kind == FileKind::kKept;
  const bool is_copy_whole =
      is_kept ? !is_being_kept(file_.fd) : file_.kind == FileKind::kCollected;
  read_on();

  if (is_kept && is_copy_whole && size_ == 0) {  // The recorder found none, and has removed this.
    file_ = {};
    return refresh(process, progress);
  }
  if (is_kept || file_.kind == FileKind::kCollected) {
    is_final_ = is_copy_whole || progress.has_ended;
    read_at_ = modified_at() - std::min(modified_at(), kFileTimeLag);
    if (is_final_ && format_ == JitFormat::kJitdump && is_cut()) finish_from_original(process);
    return;
  }

  const bool is_original = file_.kind == FileKind::kOriginal;
  if (is_running && is_original) read_at_ = progress.time;
  // The file of a process that has gone may yet turn out to be that of a later life of its pid.
  const bool is_outlived =
      search_.origin.clocks && is_original && progress.time > modified_at() + 2 * kFileTimeLag;
  const bool is_own = !file_.fd || has_times() || is_outlived || progress.has_waited_enough;
  is_final_ = has_ended || (!is_running && is_own);
  if (file_.fd && !has_times()) claim_ = file_.claim_of(life_, search_.origin);
}

// The runtime may have written the rest of its jitdump after the recording.
void Listing::finish_from_original(const std::optional<LiveProcess>& process) {
  ListFile original = open_original_list(life_, format_, process, search_);
  if (!original.fd || life_.end == Life::End::kReplaced || !contents_->used.is_in(original.fd))
    return;
  file_.fd = std::move(original.fd);
  read_on();
}

// The result is on the recording's clock, and 0 for any time before the recording.
u64 Listing::modified_at() const {
  const std::optional<Origin::ClockPair>& clocks = search_.origin.clocks;
  return clocks && modified_ > clocks->wall ? clocks->recording + (modified_ - clocks->wall) : 0;
}

// The recorder's copy says more than the original, and may appear a moment later.
void Listing::look_for_file(const std::optional<LiveProcess>& process) {
  if (file_.fd && file_.kind != FileKind::kOriginal) return;
  ListFile found = file_.fd ? open_kept_list(life_, format_, search_)
                            : find_list(life_, format_, process, search_);
  // A recorder that was killed may have left an empty copy.
  if (found.fd && found.kind == FileKind::kKept && found.fd.status().st_size == 0 &&
      !is_being_kept(found.fd)) {
    found = file_.fd ? ListFile() : open_original_list(life_, format_, process, search_);
  }
  if (!found.fd && file_.fd) return;
  file_ = std::move(found);
  if (!file_.fd) return;
  search_.log.debug(Topic::kSymbols, "{}: using {}", path_of_list(life_, format_), file_.path);
  start_again();
}

void Listing::start_again() {
  const std::optional<Origin::ClockPair>& clocks = search_.origin.clocks;
  if (contents_ && !contents_->table.empty()) earlier_contents_.push_back(std::move(contents_));
  contents_ = std::make_unique<Contents>(
      Contents{{}, {}, JitdumpReader(clocks && clocks->clockid == CLOCK_MONOTONIC)});
  size_ = read_at_ = 0;
  claim_ = Claim::kSure;
}

void Listing::read_on() {
  if (!file_.fd) return;
  const struct stat status = file_.fd.status();
  const u64 size = status.st_size;
  modified_ = nanoseconds(status.st_mtim);
  if (!contents_->used.is_in(file_.fd)) start_again();
  if (size == size_) return;

  // The file is read rather than mapped, since its writer may cut it short at any moment.
  Contents& contents = *contents_;
  lseek(file_.fd.get(), static_cast<off_t>(contents.used.offset()), SEEK_SET);
  io::Input input(Fd(fcntl(file_.fd.get(), F_DUPFD_CLOEXEC, 0)), file_.path);
  size_t unused = 0;
  while (unused < io::LineReader::kMaxLineSize) {
    const Bytes bytes = input.peek(unused + 1);
    if (bytes.size() == unused) break;
    const size_t used = format_ == JitFormat::kJitdump ? contents.dump.read(bytes, contents.table)
                                                       : contents.map.read(bytes, contents.table);
    contents.used.advance(bytes.substr(0, used));
    input.consume(used);
    unused = bytes.size() - used;
  }
  size_ = contents.used.offset() + unused;
}

runtimes::Writing Listing::writing() const {
  if (contents_->dump.is_from_agent()) return runtimes::Writing::kPrompt;
  if (life_.runtime == nullptr) return runtimes::Writing::kUnknown;
  return format_ == JitFormat::kJitdump ? life_.runtime->jitdump : life_.runtime->perf_map;
}

u64 Listing::delay() const { return contents_->dump.is_from_agent() ? kAgentDelay : 0; }

// A writer that is killed, or is still running, leaves the rest of its buffer unwritten.
bool Listing::is_cut() const {
  if (format_ == JitFormat::kJitdump) return size_ == 0 || size_ != contents_->used.offset();
  return size_ != contents_->used.offset() && size_ % kStdioBlock == 0;
}

bool Listing::is_settled(std::optional<u64> time) const {
  if (is_final_ || !time) return is_final_;
  if (has_times() && contents_->dump.latest_time() > *time + delay()) return true;
  return writing() == runtimes::Writing::kPrompt && read_at_ >= *time + delay();
}

bool Listing::is_behind(std::optional<u64> time) const {
  if (!file_.fd) return false;
  if (has_times() && time && contents_->dump.latest_time() > *time) return false;
  if (is_final_ || writing() == runtimes::Writing::kSnapshot) return is_cut();
  if (writing() == runtimes::Writing::kPrompt) return !time || read_at_ < *time;
  return format_ == JitFormat::kJitdump || is_cut();
}

JitTable::Match Listing::find(Address address, std::optional<u64> time) const {
  if (claim_ == Claim::kRefuted) return {};
  // An agent that is loaded later lists what exists then, which says nothing of earlier times.
  const u64 allowed_delay = time >= contents_->dump.first_time() ? delay() : 0;
  JitTable::Match match = contents_->table.find(
      address, time, has_times() ? runtimes::Writing::kPrompt : writing(), allowed_delay);
  if (match.function == nullptr) return match;
  match.is_doubtful &= !is_permanent(*match.function);
  match.is_doubtful |= claim_ == Claim::kDoubtful;
  return match;
}

}  // namespace perfpipe::jit
