#include "views/history/folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <random>

#include "base/clock.h"
#include "base/text.h"
#include "profile/wording.h"

namespace perfpipe::history {
namespace {

// This bounds the memory of a chain's writer.
constexpr u32 kMostStacksInChain = 100'000;
// Chains are removed whole, so each is a small part of a bounded folder.
constexpr u64 kLeastChainsInFolder = 8;

u64 oldest_kept(const Retention& retention) {
  const u64 now_ms = now(CLOCK_REALTIME) / kNanosecondsPerMillisecond;
  return retention.keep_ms == 0 ? 0 : now_ms - std::min(now_ms, retention.keep_ms);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw Error("cannot make {}: {}", path.string(), error.message());
}

// The last file goes first, so that what is left of the chain can always be read.
void remove_chain(const Chain& chain) {
  for (auto file = chain.rbegin(); file != chain.rend(); ++file) {
    if (unlink(file->path.c_str()) != 0) throw_errno("cannot remove {}", file->path.string());
  }
  const fs::path hour = chain.front().path.parent_path();
  for (const fs::path& folder : {hour, hour.parent_path(), hour.parent_path().parent_path()}) {
    rmdir(folder.c_str());
  }
}

}  // namespace

void Folder::init() { make_folder(root_); }

Fd Folder::lock(int operation) const {
  Fd folder(open(root_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder || flock(folder.get(), operation) != 0) throw_errno("cannot open {}", root_.string());
  return folder;
}

void Folder::put(const Entry& entry) {
  if (entry.window.end_ms < oldest_kept(retention_)) return void(++expired_);
  const Fd locked = lock(LOCK_EX);
  const fs::path hour = hour_folder(root_, entry);
  const std::string id = to_hex(bytes_of(&entry.id));
  for (const fs::path& path : children_of(hour)) {
    const std::string name = path.filename();
    if (name.starts_with(kDraftPrefix)) unlink(path.c_str());
    if (name.find(id) != name.npos) return void(++repeated_);
  }

  const bool starts_chain = !can_extend(hour);
  if (starts_chain)
    chain_.emplace(OpenChain()).last.chain = fmt::format("{:08x}", std::random_device()());
  StoredFile& file = chain_->last;
  file = {entry.window.start_ms, id, file.chain, starts_chain ? 0 : file.place + 1};
  file.path = hour / file.name();
  const std::string contents = chain_->writer.encode(entry);
  make_folder(hour);
  write_durably(file.path, contents);
  chain_->bytes += contents.size();
  bytes_ += contents.size();
  if (starts_chain || (retention_.most_bytes != 0 && bytes_ > retention_.most_bytes)) prune();
}

bool Folder::can_extend(const fs::path& hour) const {
  // Another process may have pruned the chain.
  return chain_ && chain_->last.path.parent_path() == hour &&
         access(chain_->last.path.c_str(), F_OK) == 0 &&
         chain_->writer.stack_count() < kMostStacksInChain &&
         (retention_.most_bytes == 0 ||
          chain_->bytes < retention_.most_bytes / kLeastChainsInFolder);
}

void Folder::finish_putting() {
  const Fd locked = lock(LOCK_EX);
  prune();
  if (repeated_ != 0) log_.say("{} stored already", profile::counted(repeated_, "window"));
  if (expired_ != 0)
    log_.say("{} older than --keep, and not stored", profile::counted(expired_, "window"));
}

void Folder::prune() {
  if (retention_.keep_ms == 0 && retention_.most_bytes == 0) return;
  struct Candidate {
    Chain chain;
    u64 bytes = 0;
  };
  std::multimap<u64, Candidate> by_newest;
  bytes_ = 0;
  for (const fs::path& hour : hour_folders(root_, {})) {
    for (Chain& chain : chains_in(hour)) {
      u64 bytes = 0;
      for (const StoredFile& file : chain) {
        struct stat status {};
        if (stat(file.path.c_str(), &status) == 0) bytes += status.st_size;
      }
      bytes_ += bytes;
      const u64 newest = std::ranges::max(chain, {}, &StoredFile::start_ms).start_ms;
      by_newest.emplace(newest, Candidate{std::move(chain), bytes});
    }
  }
  const u64 oldest = oldest_kept(retention_);
  for (const auto& [newest, candidate] : by_newest) {
    if (retention_.most_bytes != 0 && bytes_ > retention_.most_bytes) {
      if (chain_ && candidate.chain.front().chain == chain_->last.chain) {
        log_.say("--max-size leaves no room for the newest window");
      }
    } else if (newest >= oldest) {
      break;
    }
    remove_chain(candidate.chain);
    bytes_ -= candidate.bytes;
  }
}

void Folder::read(const Query& query, const std::shared_ptr<StackBook>& stacks,
                  const std::function<void(const Entry&)>& on_entry,
                  const std::function<void(const Damage&)>& on_damage) const {
  const Fd locked = lock(LOCK_SH);
  const auto is_wanted = [&](const StoredFile& file) {
    return query.admits(Window{file.start_ms});
  };
  ChainReader reader;
  for (const fs::path& hour : hour_folders(root_, query)) {
    // Folders that were copied into each other may hold a window twice.
    HashSet<std::string> seen;
    for (Chain& chain : chains_in(hour)) {
      while (!chain.empty() && !is_wanted(chain.back())) chain.pop_back();
      reader.start_chain(stacks ? stacks : std::make_shared<StackBook>());
      for (const StoredFile& file : chain) {
        std::optional<Entry> entry;
        try {
          const auto contents = read_file(file.path);
          if (!contents) throw Error("{}", errno_text());
          entry = reader.decode(*contents);
        } catch (const NewerFormat& newer) {
          throw Error("cannot read {}: {}", file.path.string(), newer.what());
        } catch (const Error& error) {
          if (is_wanted(file)) on_damage({file.path, Damage::Unit::kOffset, 0, error.what()});
          continue;
        }
        if (is_wanted(file) && query.admits(entry->labels) && seen.insert(file.id).second)
          on_entry(*entry);
      }
    }
  }
}

void Folder::get(const Query& query, Answer& answer) {
  const auto add = [&](const Entry& entry) {
    bool is_chosen = !query.chooses_sources();
    for (const Series& series : entry.series) {
      if (!query.admits(series.source)) continue;
      answer.add_sums(query.step_of(entry.window), series.source, series.rank, series.sums);
      is_chosen = true;
    }
    const auto host = entry.labels.find(kHostLabel);
    if (is_chosen)
      answer.add_windows(1, entry.window, entry.losses,
                         host == entry.labels.end() ? "" : host->second);
  };
  read(query, answer.stacks(), add, [&](const Damage& damage) { answer.add_damage(damage); });
}

void Folder::list(const Query& query, LabelList& list) {
  read(
      query, nullptr, [&](const Entry& entry) { list.add(entry, query); },
      [&](const Damage& damage) { log_.say("{} is damaged: {}", damage.input, damage.cause); });
}

}  // namespace perfpipe::history
