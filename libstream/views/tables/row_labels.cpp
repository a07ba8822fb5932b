#include "views/tables/row_labels.h"

#include <algorithm>

#include "base/cursor.h"
#include "base/text.h"
#include "profile/comparison.h"
#include "profile/names.h"
#include "profile/short_names.h"

namespace perfpipe::tables {
namespace {

using profile::Function;

size_t index_of(const profile::TaskKey* key) { return key - profile::kTaskKeys.data(); }
size_t index_of(const FrameKey* key) { return key - kFrameKeys.data(); }

// The end of a path tells the most.
std::string fitted_text(std::string_view text, size_t cells) {
  if (cells == kAnyRoom || profile::cells_of(text) <= cells) return std::string(text);
  while (profile::cells_of(text) >= cells && text.find('/', 1) != text.npos) {
    text.remove_prefix(text.find('/', 1));
  }
  return text.starts_with('/')
             ? profile::fitted(std::string(profile::kEllipsis).append(text), cells)
             : profile::fitted(text, cells);
}

}  // namespace

RowLabels::RowLabels(SortKeys keys)
    : keys_(std::move(keys)),
      has_tasks_(keys_.has_task_key()),
      has_functions_(keys_.has("sym")),
      holders_run_(has_functions_ && !keys_.has_source_key()) {
  if (has_tasks_) unknown_ = of_name(profile::kUnknown);
}

void RowLabels::shape(profile::StackShape& shape) const {
  // Other tools' stacks may start with a function, so the first name is a comm only on request.
  shape.folded_has_comm = has_tasks_ || !shape.keep_comm;
  shape.keep_comm = has_tasks_;
  shape.keep_task = std::ranges::any_of(keys_.all(), [](SortKeys::Key key) {
    return key.task != nullptr && key.task != profile::kCommKey;
  });
}

u32 RowLabels::of_entry(const StackEntry& entry) {
  saw_lines_ |= entry.frame->line != 0;
  return label_place(Function::of(entry),
                     [&](const FrameKey& key) { return key.of(*entry.frame); });
}

u32 RowLabels::of_name(std::string_view name) {
  return label_place(Function::of_marked_name(name),
                     [&](const FrameKey&) { return std::string(name); });
}

u32 RowLabels::label_place(Function function,
                           const std::function<std::string(const FrameKey&)>& text_of) {
  const bool is_inlined = function.inlined;
  saw_objects_ |= !function.object.empty();
  Place place;
  place.texts.fill(kNone);
  if (has_functions_) place.function = functions_.add(std::move(function));
  bool has_texts = false;
  for (const SortKeys::Key key : keys_.all()) {
    if (key.frame == nullptr || key.is_function()) continue;
    place.texts[index_of(key.frame)] = texts_.intern(printable(text_of(*key.frame)));
    has_texts = true;
  }
  const u32 id =
      has_functions_ && !has_texts ? place.function : place_ids_.intern(bytes_of(&place));
  if (id == places_.size()) {
    places_.push_back(place);
    is_inlined_.push_back(holders_run_ && is_inlined);
  }
  return id;
}

u32 RowLabels::of_comm(std::string_view comm) {
  Sample sample;
  sample.comm = comm;
  return of_task(sample);
}

u32 RowLabels::of_task(const Sample& sample) {
  Task task;
  task.fill(kNone);
  for (const SortKeys::Key key : keys_.all()) {
    if (key.task == nullptr) continue;
    const profile::TaskKey::Value value = key.task->of(sample);
    if (const auto* number = std::get_if<i32>(&value)) task[index_of(key.task)] = *number;
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      task[index_of(key.task)] = texts_.intern(printable(*text));
    }
  }
  return tasks_.intern(bytes_of(&task));
}

u32 RowLabels::line_up_task(const RowLabels& other, u32 task) {
  auto cells = load<Task>(other.tasks_[task].data());
  for (const profile::TaskKey& key : profile::kTaskKeys) {
    u32& cell = cells[index_of(&key)];
    if (key.is_number || cell == kNone) continue;
    const std::string_view text = other.texts_[cell];
    cell = texts_.intern(&key == profile::kCommKey ? profile::lined_up_thread(text)
                                                   : std::string(text));
  }
  return tasks_.intern(bytes_of(&cells));
}

u32 RowLabels::line_up_place(const RowLabels& other, u32 place,
                             const std::function<void(Function&)>& change) {
  const Place& known = other.places_[place];
  Function function;
  if (has_functions_) {
    function = other.functions_.all()[known.function];
    function.name = profile::lined_up(function.name);
    function.start.reset();
    change(function);
  }
  return label_place(std::move(function), [&](const FrameKey& key) {
    return profile::lined_up(other.texts_[known.texts[index_of(&key)]]);
  });
}

u32 RowLabels::running(profile::Stack places) const {
  const auto holder =
      std::find_if(places.rbegin(), places.rend(), [&](u32 place) { return !is_inlined_[place]; });
  return holder == places.rend() ? places.back() : *holder;
}

u32 RowLabels::raw_cell(RowKey row, SortKeys::Key key) const {
  if (key.task != nullptr) return load<Task>(tasks_[row.task].data())[index_of(key.task)];
  const Place& place = places_[row.place];
  return key.is_function() ? place.function : place.texts[index_of(key.frame)];
}

std::string RowLabels::cell(RowKey row, SortKeys::Key key, size_t room) const {
  const u32 cell = raw_cell(row, key);
  if (cell == kNone) return "-";
  if (key.is_function())
    return room == kAnyRoom ? functions_.whole(cell) : functions_.fitted(cell, room);
  return key.task != nullptr && key.task->is_number ? std::to_string(cell)
                                                    : fitted_text(texts_[cell], room);
}

std::string RowLabels::name(RowKey row, size_t room) const {
  const std::vector<SortKeys::Key>& keys = keys_.all();
  std::vector<size_t> parts(keys.size(), kAnyRoom);
  if (room != kAnyRoom) {
    std::ranges::transform(keys, parts.begin(), [&](SortKeys::Key key) {
      return profile::cells_of(cell(row, key, kAnyRoom));
    });
    parts = share_out(parts, room - std::min(room, keys.size() - 1));
  }
  std::string text;
  for (size_t key = 0; key < keys.size(); ++key) {
    text.append(key == 0 ? "" : " ").append(cell(row, keys[key], parts[key]));
  }
  return text;
}

bool RowLabels::comes_before(RowKey a, RowKey b) const {
  for (const SortKeys::Key key : keys_.all()) {
    const u32 first = raw_cell(a, key);
    const u32 second = raw_cell(b, key);
    if (first == second) continue;
    if (first == kNone || second == kNone || (key.task != nullptr && key.task->is_number))
      return first < second;
    if (!key.is_function()) return texts_[first] < texts_[second];
    const auto parts = [this](u32 id) {
      const Function& function = functions_.all()[id];
      return std::tie(function.name, function.inlined, function.object, function.start);
    };
    return parts(first) < parts(second);
  }
  return false;
}

std::array<u64, 2> RowLabels::prefix(RowKey row) const {
  std::array<u64, 2> words{};
  if (!keys_.all().front().is_function()) return words;
  functions_.all()[function_at(row.place)].name.copy(reinterpret_cast<char*>(words.data()),
                                                     sizeof words);
  return {byte_swapped(words[0]), byte_swapped(words[1])};
}

void RowLabels::add_columns(Table& table, const RowOf& row_of) const {
  if (has_functions_ && saw_objects_ && !keys_.has("dso")) {
    const auto object = [this, row_of](size_t row, size_t room) {
      return fitted_text(functions_.all()[function_at(row_of(row).place)].object, room);
    };
    table.columns.push_back({"Object", Column::kName, object, true});
  }
  for (const SortKeys::Key key : keys_.all()) {
    const bool is_number = key.task != nullptr && key.task->is_number;
    table.columns.push_back(
        {std::string(key.heading()), is_number ? Column::kNumber : Column::kName,
         [this, row_of, key](size_t row, size_t room) { return cell(row_of(row), key, room); }});
  }
}

void RowLabels::add_members(JsonMembers& members, RowKey row) const {
  for (const SortKeys::Key key : keys_.all()) {
    const u32 cell = raw_cell(row, key);
    if (cell == kNone) continue;
    if (key.is_function()) {
      const Function& function = functions_.all()[cell];
      members.add_text("name", functions_.whole(cell));
      members.add_text("sym", function.name);
      if (function.inlined) members.add_json("inlined", "true");
      if (!function.object.empty() && !keys_.has("dso")) members.add_text("dso", function.object);
    } else if (key.task != nullptr && key.task->is_number) {
      members.add_count(key.name(), cell);
    } else {
      members.add_text(key.name(), texts_[cell]);
    }
  }
}

void RowLabels::report(const Log& log) const {
  if (keys_.has_source_key() && !saw_lines_ && saw_objects_) {
    log.say("no frame has a line, so other names stand in; use psym --lines, and compile with -g");
  }
  for (const SortKeys::Key key : keys_.all()) {
    bool is_known = key.task == nullptr || tasks_.size() == 0;
    for (u32 task = 0; task < tasks_.size() && !is_known; ++task)
      is_known = raw_cell({task, 0}, key) != kNone;
    if (!is_known) log.say("the samples have no {} to sort by", key.task->noun);
  }
}

}  // namespace perfpipe::tables
