#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/log.h"
#include "io/output.h"
#include "profile/events.h"
#include "profile/labels.h"
#include "profile/names.h"

namespace perfpipe::tables {

enum class SortKey : u8 { kComm, kDso, kSym, kLine };

class SortKeys {
 public:
  // The list has commas between keys, in perf's spelling or ours. A bad key throws UsageError.
  explicit SortKeys(std::string_view list);

  bool has(SortKey key) const;
  const std::vector<SortKey>& all() const { return keys_; }

 private:
  std::vector<SortKey> keys_;
};

// This view gives the self and total share of each symbol, or of whatever the keys say. Stacks must
// start with a comm exactly if that is one of the keys.
class TopTable final : public profile::Labels {
 public:
  explicit TopTable(SortKeys keys) : keys_(std::move(keys)) {}

  u32 of_frame(const Frame& frame) override;
  u32 of_name(std::string_view name) override;
  u32 of_comm(std::string_view comm) override;

  void write(const profile::Profile& profile, io::Output& output, const Log& log) const;

 private:
  struct Row {
    u32 comm = 0;
    u32 entry = 0;
    profile::Weight self;
    profile::Weight total;
    u32 counted_stack = ~u32{0};  // the last one added to `total`, so recursion counts once
  };

  // An entry is what the keys other than the comm say about a frame.
  struct Entry {
    std::array<u32, 4> cells;  // numbers in texts_, by SortKey
    bool takes_self;           // false where the caller does
  };

  u32 label(const Frame& frame, std::string_view object);
  std::vector<Row> add_up(const profile::StackTable& stacks) const;
  std::string_view cell(const Row& row, SortKey key) const;
  bool comes_before(const Row& a, const Row& b) const;

  SortKeys keys_;
  profile::Interner texts_;
  profile::Interner entry_ids_;
  std::vector<Entry> entries_;
  bool saw_lines_ = false;
  u32 unknown_ = of_name(profile::kUnknown);  // for a folded line that holds only a comm
};

}  // namespace perfpipe::tables
