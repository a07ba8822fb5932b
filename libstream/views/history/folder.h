#pragma once

#include "base/fd.h"
#include "base/log.h"
#include "views/history/entry_file.h"
#include "views/history/folder_layout.h"
#include "views/history/place.h"

namespace perfpipe::history {

// A bound of 0 is none.
struct Retention {
  u64 keep_ms = 0;
  u64 most_bytes = 0;
};

// Any number of processes may put into a folder and get from it at once.
class Folder final : public Place {
 public:
  Folder(fs::path root, Retention retention, const Log& log)
      : root_(std::move(root)), retention_(retention), log_(log) {}

  void init() override;
  void start_putting() override { init(); }
  void put(const Entry& entry) override;
  void finish_putting() override;
  void get(const Query& query, Answer& answer) override;
  void list(const Query& query, LabelList& list) override;

 private:
  struct OpenChain {
    ChainWriter writer;
    StoredFile last;
    u64 bytes = 0;
  };

  Fd lock(int operation) const;
  bool can_extend(const fs::path& hour) const;
  void prune();
  void read(const Query& query, const std::shared_ptr<StackBook>& stacks,
            const std::function<void(const Entry&)>& on_entry,
            const std::function<void(const Damage&)>& on_damage) const;

  fs::path root_;
  Retention retention_;
  const Log& log_;
  std::optional<OpenChain> chain_;
  u64 bytes_ = 0;  // of the whole folder, as far as this process knows
  u64 repeated_ = 0;
  u64 expired_ = 0;
};

}  // namespace perfpipe::history
