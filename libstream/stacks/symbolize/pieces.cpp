#include "stacks/symbolize/pieces.h"

#include <fmt/format.h>

#include "base/text.h"

namespace perfpipe::symbolize {
namespace {

// "30s" is a period, and "1G" and "signal" are not. The result is in nanoseconds.
std::optional<u64> period_in(std::string_view text) {
  constexpr std::pair<char, u64> kSeconds[] = {{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}};
  for (const auto& [unit, seconds] : kSeconds) {
    const auto count =
        text.ends_with(unit) ? parse_number<u32>(text.substr(0, text.size() - 1)) : std::nullopt;
    if (count) return *count * seconds * 1'000'000'000;
  }
  return std::nullopt;
}

}  // namespace

void Pieces::begin(const Recording& recording, Sink& next) {
  current_ = {};
  next_ = &next;
  next_->on_begin(recording);
}

void Pieces::on_record(const Record& record) {
  if (const auto* feature = record.as<Feature>()) {
    if (feature->name == "cmdline") note_options(feature->value.elements());
    if (feature->name == "hostname") current_.run += feature->value.text();
  } else if (const auto* attr = record.as<EventAttr>()) {
    current_.run += fmt::format(" {}", fmt::join(attr->ids, ","));
  } else if (current_.is_piece) {
    if (const auto time = record.stamp().real_time()) note_time(*time);
    note_task(record);
  }
  next_->on_record(record);
}

void Pieces::on_sample(Sample& sample) {
  if (current_.is_piece && sample.time) note_time(*sample.time);
  next_->on_sample(sample);
}

void Pieces::on_end() {
  if (!current_.first_time && current_.run == earlier_.run) {
    ++silent_pieces_;
  } else {
    earlier_ = std::move(current_);
    silent_pieces_ = 0;
  }
  next_->on_end();
}

void Pieces::note_options(const Array& command_line) {
  for (const Value& word : command_line) {
    std::string_view option = word.text();
    current_.run += option;
    if (!take_prefix(option, "--switch-output")) continue;
    current_.is_piece = true;
    if (take_prefix(option, "=")) current_.period = period_in(option);
  }
}

void Pieces::note_time(u64 time) {
  current_.last_time = std::max(current_.last_time, time);
  if (current_.first_time) return;
  current_.first_time = time;
  if (current_.run != earlier_.run || !earlier_.first_time) return;
  if (!follows_earlier(time)) {
    return log_.say(
        "a piece of perf's output does not seem to follow the one before it, whose maps it needs; "
        "give them all, in order");
  }
  // What perf has read from /proc for this piece is newer.
  for (auto& [pid, process] : earlier_.processes) {
    const auto [entry, is_new] = current_.processes.try_emplace(pid, std::move(process));
    if (is_new) repeat(pid, entry->second);
  }
}

// A piece that was left out may hold an exec or a dlopen, after which the old maps would misname.
bool Pieces::follows_earlier(u64 time) const {
  const u64 length = earlier_.period.value_or(earlier_.last_time - *earlier_.first_time);
  const u64 longest_silence = silent_pieces_ * length + length / 10 * 9;
  return time >= *earlier_.first_time && time <= earlier_.last_time + longest_silence;
}

void Pieces::note_task(const Record& record) {
  const i32 pid = record.stamp().pid;
  const i32 tid = record.stamp().tid;
  std::map<i32, Process>& processes = current_.processes;
  if (pid <= 0) return;
  if (const auto* mapping = record.as<Mapping>(); mapping != nullptr && mapping->executable) {
    processes[pid].maps[{mapping->start, mapping->size}] = {++serial_,
                                                            std::make_shared<Record>(record)};
  } else if (const auto* comm = record.as<Comm>()) {
    if (comm->is_exec) processes.erase(pid);
    processes[pid].comms[tid] = comm->name;
  } else if (const auto* fork = record.as<Fork>(); fork != nullptr && !fork->is_synthesized) {
    const auto parent = processes.find(fork->parent_pid);
    if (parent == processes.end()) return;
    if (pid != fork->parent_pid) processes[pid] = {{}, parent->second.maps};
    const auto forker = parent->second.comms.find(fork->parent_tid);
    if (forker != parent->second.comms.end()) processes[pid].comms[tid] = forker->second;
  } else if (record.is<Exit>()) {
    processes[pid].comms.erase(tid);
    if (processes[pid].comms.empty()) processes.erase(pid);
  }
}

void Pieces::repeat(i32 pid, const Process& process) {
  for (const auto& [tid, comm] : process.comms) {
    next_->on_record({"comm", {{"pid", pid}, {"tid", tid}, {"comm", comm}, {"time", u64{0}}}});
  }
  // A later map replaces what it overlaps.
  std::map<u64, const Record*> in_order;
  for (const auto& [place, map] : process.maps) in_order.emplace(map.serial, map.record.get());
  for (const auto& [serial, record] : in_order) {
    Fields fields = record->fields();
    fields.set("pid", pid);
    fields.set("tid", pid);
    next_->on_record({record->type(), std::move(fields)});
  }
}

}  // namespace perfpipe::symbolize
