#pragma once

#include "base/log.h"
#include "profile/labels.h"
#include "profile/stack_builder.h"
#include "views/tables/function_names.h"
#include "views/tables/sort_keys.h"
#include "views/tables/table.h"

namespace perfpipe::tables {

// A row is what the task keys say of a sample, with what the frame keys say of one of its frames.
struct RowKey {
  u32 task = 0;
  u32 place = 0;

  u64 packed() const { return u64{task} << 32 | place; }
  static RowKey unpacked(u64 both) {
    return {static_cast<u32>(both >> 32), static_cast<u32>(both)};
  }
};

// These labels tell apart exactly what the sort keys do, and spell it for all tables.
class RowLabels final : public profile::Labels {
 public:
  static constexpr u32 kNone = ~u32{0};
  using RowOf = std::function<RowKey(size_t row)>;

  struct SplitStack {
    u32 task;
    profile::Stack places;  // root first; never empty
  };

  explicit RowLabels(SortKeys keys);
  // This makes an aggregator build the stacks that `split` takes.
  void shape(profile::StackShape& shape) const;

  u32 of_frame(const Frame& frame) override { return of_entry({0, &frame}); }
  u32 of_entry(const StackEntry& entry) override;
  u32 of_name(std::string_view name) override;
  u32 of_comm(std::string_view comm) override;
  u32 of_task(const Sample& sample) override;

  // These take over a label of another profile's, less what varies from one build or run to the
  // next. `change` may do more to the function.
  u32 line_up_task(const RowLabels& other, u32 task);
  u32 line_up_place(const RowLabels& other, u32 place,
                    const std::function<void(profile::Function&)>& change);

  const SortKeys& keys() const { return keys_; }
  const FunctionNames& functions() const { return functions_; }
  u32 task_count() const { return tasks_.size(); }
  u32 place_count() const { return static_cast<u32>(places_.size()); }
  // This is kNone unless the function is a key.
  u32 function_at(u32 place) const { return places_[place].function; }

  SplitStack split(profile::Stack stack) const {
    if (!has_tasks_) return {0, stack};
    return {stack[0], stack.size() > 1 ? stack.subspan(1) : profile::Stack(&unknown_, 1)};
  }
  // As in perf report, inlined code runs as part of the function that holds it, but has its own
  // lines.
  u32 running(profile::Stack places) const;

  std::string cell(RowKey row, SortKeys::Key key, size_t room) const;
  // This joins the cells of all keys.
  std::string name(RowKey row, size_t room) const;
  bool comes_before(RowKey a, RowKey b) const;
  // Rows whose prefixes differ come in the order of those.
  std::array<u64, 2> prefix(RowKey row) const;
  // This adds a column for each key, after one for the object where that says more.
  void add_columns(Table& table, const RowOf& row_of) const;
  void add_members(JsonMembers& members, RowKey row) const;
  // This tells of keys for which the input had nothing.
  void report(const Log& log) const;

 private:
  // A text is held as its number in texts_, and what is no key or is not known as kNone.
  using Task = std::array<u32, profile::kTaskKeys.size()>;
  struct Place {
    u32 function = kNone;
    std::array<u32, kFrameKeyCount> texts;
  };

  u32 label_place(profile::Function function,
                  const std::function<std::string(const FrameKey&)>& text_of);
  u32 raw_cell(RowKey row, SortKeys::Key key) const;

  SortKeys keys_;
  bool has_tasks_;
  bool has_functions_;
  bool holders_run_;
  FunctionNames functions_;
  profile::Interner texts_;
  profile::Interner tasks_;
  profile::Interner place_ids_;
  std::vector<Place> places_;
  std::vector<bool> is_inlined_;  // by place
  bool saw_lines_ = false;
  bool saw_objects_ = false;
  u32 unknown_ = kNone;  // for a folded line that holds only a comm
};

}  // namespace perfpipe::tables
