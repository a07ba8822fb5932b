#include "formats/script/writer.h"

#include <fmt/chrono.h>
#include <fmt/compile.h>
#include <linux/perf_event.h>

#include <algorithm>

#include "base/text.h"
#include "event/recording.h"
#include "formats/script/text.h"
#include "profile/event_name.h"
#include "profile/names.h"

namespace perfpipe::script {
namespace {

using F = Column;

constexpr size_t kCommWidth = 16;
constexpr u64 kNanosecondsPerSecond = 1'000'000'000;

// Numbers fit in a fixed buffer, where formatting is several times faster than in a string.
template <class Format, class... Numbers>
void append_numbers(std::string& text, const Format& format, Numbers... numbers) {
  char buffer[64];
  text.append(buffer, fmt::format_to(buffer, format, numbers...));
}

}  // namespace

void Writer::on_record(const Record& record) {
  if (const auto* attr = record.as<EventAttr>()) note_attr(*attr);
  if (record.is<EventAttr>() || record.is<Feature>()) {
    if (options_.header || options_.header_only) current_->head.push_back(record);
    return;
  }
  // Only the names of threads are needed, so address spaces stay empty.
  if (!record.is<Mapping>()) current_->processes.note(record);
  if (shows(record) && !options_.header_only) write_record(record);
}

void Writer::on_sample(Sample& sample) {
  if (options_.header_only) return;
  write_header();
  if (sample.counters.empty()) return write_samples(sample, sample.event, sample.period);
  for (const Counter& counter : sample.counters) {
    // A leader that has not moved is still shown: no sample may vanish.
    if (counter.delta != 0 || &counter == sample.counters.data()) {
      write_samples(sample, counter.event, counter.delta);
    }
  }
}

void Writer::on_end() {
  write_header();
  current_.reset();
}

void Writer::note_attr(const EventAttr& attr) {
  const Layout layout = layout_of(attr);
  for (const u64 id : attr.ids) current_->layouts_by_id[id] = layout;
  if (!current_->first_layout) current_->first_layout = layout;
  current_->event_width = std::max(current_->event_width, attr.event.size());
}

Writer::Layout Writer::layout_of(const EventAttr& attr) const {
  return make_layout(attr.pmu_type.value_or(PERF_TYPE_HARDWARE), attr.has_stacks, attr.has_times);
}

Writer::Layout Writer::make_layout(u64 pmu_type, bool has_stacks, bool has_time) const {
  const bool may_show_stacks = has_stacks && options_.call_graph;
  const FieldSet fields = options_.fields.of(pmu_type, may_show_stacks);
  return {fields, may_show_stacks && fields.has(F::kIp), has_time};
}

// Without its attr a sample is taken to have a stack, since readers of this text need that form.
Writer::Layout Writer::layout_of(std::string_view event, const Sample& sample) const {
  if (const EventAttr* attr = current_->recording.attr_of(event)) return layout_of(*attr);
  const bool is_tracepoint = !sample.details["trace"].is_null();
  return make_layout(is_tracepoint ? PERF_TYPE_TRACEPOINT : PERF_TYPE_HARDWARE, true, true);
}

std::string_view Writer::comm_of(i32 pid, i32 tid) {
  return process::Table::thread(current_->processes.process(pid), tid).comm;
}

bool Writer::shows(const Record& record) const {
  if (record.is<Comm>() || record.is<Fork>() || record.is<Exit>()) return options_.task_events;
  if (record.is<Mapping>()) return options_.mmap_events;
  if (record.is<Switch>()) return options_.switch_events;
  const auto* lost = record.as<Lost>();
  return lost != nullptr && lost->kind == Lost::Kind::kRingFull && options_.lost_events;
}

bool Writer::shows(std::string_view event) const {
  if (options_.event.empty() || profile::answers_to(event, options_.event)) return true;
  return options_.event == profile::kWallEvent &&
         (event == kOffCpuEvent || profile::is_clock(event)) &&
         current_->recording.attr_of(profile::kWallEvent) == nullptr;
}

void Writer::write_header() {
  if (current_->head.empty()) return;
  text_.clear();
  for (const std::string& line : header_lines(std::exchange(current_->head, {}))) {
    append_escaped(text_ += "# ", line);
    text_ += '\n';
  }
  output_.write(text_ += "#\n");
}

void Writer::write_record(const Record& record) {
  write_header();
  const Stamp& stamp = record.stamp();
  const auto by_id = current_->layouts_by_id.find(stamp.event_id);
  const Layout layout =
      by_id != current_->layouts_by_id.end()
          ? by_id->second
          : current_->first_layout.value_or(make_layout(PERF_TYPE_HARDWARE, false, true));
  text_.clear();
  append_task(
      {comm_of(stamp.pid, stamp.tid), stamp.running_pid, stamp.running_tid, stamp.cpu, stamp.time},
      layout);
  append_escaped(text_, record_text(record));
  output_.write(text_ += '\n');
}

// Merged samples are written one by one again, since readers of this text count them.
void Writer::write_samples(const Sample& sample, std::string_view event, u64 period) {
  const bool is_chosen = shows(event);
  (is_chosen ? chose_samples_ : skipped_samples_) = true;
  if (!is_chosen) return;
  const Layout layout = layout_of(event, sample);
  // Most readers of this text add up only one event, so the parts of wall time get one name.
  if (options_.event == profile::kWallEvent) event = profile::kWallEvent;
  if (layout.fields.bits == 0) return;
  if ((layout.fields.has(F::kUregs) || layout.fields.has(F::kIregs)) &&
      !std::exchange(made_private_, true)) {
    output_.make_private();
  }
  const u64 count = sample.count.value_or(1);
  for (u64 index = 0; index < count; ++index) {
    text_.clear();
    append_sample(sample, event, period / count + (index < period % count ? 1 : 0), layout);
    output_.write(text_);
  }
}

void Writer::append_sample(const Sample& sample, std::string_view event, u64 period,
                           const Layout& layout) {
  const FieldSet fields = layout.fields;
  append_task({sample.comm ? *sample.comm : comm_of(sample.pid, sample.tid), sample.pid, sample.tid,
               sample.cpu, sample.time},
              layout);
  if (fields.has(F::kPeriod)) append_numbers(text_, FMT_COMPILE("{:10} "), period);
  if (fields.has(F::kEvent)) {
    text_.append(std::max(current_->event_width, event.size()) - event.size(), ' ');
    append_escaped(text_, event);
    text_ += ": ";
  }
  if (fields.has(F::kTrace)) {
    const std::string_view trace = sample.details["trace"].text();
    append_escaped(text_, trace.substr(0, trace.find_last_not_of('\n') + 1));
  }
  append_columns_before_ip(text_, sample, fields);
  if (fields.has(F::kIp)) {
    if (sample.stack.empty() && fields.has(F::kSym)) lacked_names_ = true;
    layout.shows_stacks ? append_stack(sample, fields) : append_leaf(sample, fields);
  }
  append_columns_after_ip(text_, sample, fields);
  text_ += '\n';
}

void Writer::append_task(const Task& task, const Layout& layout) {
  const FieldSet fields = layout.fields;
  if (fields.has(F::kComm)) {
    if (!layout.shows_stacks) {
      text_.append(std::max(kCommWidth, task.comm.size()) - task.comm.size(), ' ');
    }
    append_escaped(text_, task.comm);
    text_ += ' ';
  }
  if (fields.has(F::kPid) && fields.has(F::kTid)) {
    append_numbers(text_, FMT_COMPILE("{:5}/{:<5} "), task.pid, task.tid);
  } else if (fields.has(F::kPid) || fields.has(F::kTid)) {
    append_numbers(text_, FMT_COMPILE("{:5} "), fields.has(F::kPid) ? task.pid : task.tid);
  }
  if (fields.has(F::kCpu) && task.cpu) {
    append_numbers(text_, FMT_COMPILE("[{:03}] "), static_cast<i32>(*task.cpu));
  }
  if (fields.has(F::kTod) && task.time) append_time_of_day(*task.time);
  if (fields.has(F::kTime) && (task.time || layout.has_time)) {
    const u64 seconds = task.time.value_or(0) / kNanosecondsPerSecond;
    const u64 nanoseconds = task.time.value_or(0) % kNanosecondsPerSecond;
    options_.nanoseconds
        ? append_numbers(text_, FMT_COMPILE("{:5}.{:09}: "), seconds, nanoseconds)
        : append_numbers(text_, FMT_COMPILE("{:5}.{:06}: "), seconds, nanoseconds / 1000);
  }
}

void Writer::append_time_of_day(u64 time) {
  const std::optional<u64> wall = current_->recording.origin().wall_time(time);
  lacked_clock_ |= !wall;
  if (!wall) return;
  const u64 nanoseconds = *wall % kNanosecondsPerSecond;
  text_ += fmt::format(
      "{:%F %T}.{:0{}} ", fmt::localtime(static_cast<time_t>(*wall / kNanosecondsPerSecond)),
      options_.nanoseconds ? nanoseconds : nanoseconds / 1000, options_.nanoseconds ? 9 : 6);
}

void Writer::append_stack(const Sample& sample, FieldSet fields) {
  u64 depth = 0;
  const auto append_line = [&](Address ip, const Frame* frame) {
    if (depth >= options_.max_stack) return;
    if (frame == nullptr || !frame->inlined) ++depth;
    text_ += '\t';
    append_frame(ip, frame, fields);
    text_ += '\n';
  };
  const auto append_mark = [&](std::string_view mark) {
    if (!fields.has(F::kSym) || depth >= options_.max_stack) return;
    text_ += fmt::format("\t{:16} {}{}\n", 0, mark, fields.has(F::kDso) ? " ([unknown])" : "");
  };
  text_ += '\n';
  if (sample.state) {
    append_mark(sample.state == WaitState::kBlocked ? profile::kBlocked : profile::kRunnable);
  }
  for (const auto& [ip, frame] : sample.stack) {
    append_line(ip, frame);
    if (frame->gap) append_mark(profile::kGap);
  }
  if (sample.stack.empty()) {
    for (const u64 entry : sample.callchain.value_or(std::span<const u64>())) {
      if (!is_context_marker(entry)) append_line(entry, nullptr);
    }
    if (depth == 0 && sample.ip) append_line(*sample.ip, nullptr);
  }
  if (sample.truncated) append_mark(profile::kTruncated);
}

void Writer::append_leaf(const Sample& sample, FieldSet fields) {
  const auto holder =
      std::ranges::find_if(sample.stack, [](const StackEntry& at) { return !at.frame->inlined; });
  text_ += ' ';
  if (holder == sample.stack.end()) return append_frame(sample.ip.value_or(0), nullptr, fields);
  // The function is the one that holds the code, but the line is the innermost.
  const Frame& innermost = *sample.stack.front().frame;
  if (!fields.has(F::kSrcline) || &innermost == holder->frame) {
    return append_frame(holder->ip, holder->frame, fields);
  }
  Frame frame = *holder->frame;
  frame.file = innermost.file;
  frame.line = innermost.line;
  append_numbers(text_, FMT_COMPILE("{:16x}"), holder->ip);
  text_ += frame_text(frame, fields);
}

void Writer::append_frame(Address ip, const Frame* frame, FieldSet fields) {
  append_numbers(text_, FMT_COMPILE("{:16x}"), ip);
  if (frame == nullptr) {
    text_ += frame_text({}, fields);
    return;
  }
  if (frame->id >= current_->frame_texts.size()) current_->frame_texts.resize(frame->id + 1);
  FrameText& known = current_->frame_texts[frame->id];
  if (known.fields != fields.bits) known = {fields.bits, frame_text(*frame, fields)};
  text_ += known.text;
}

std::string Writer::frame_text(const Frame& frame, FieldSet fields) const {
  const auto or_unknown = [](std::string_view name) { return name.empty() ? "[unknown]" : name; };
  std::string text;
  if (fields.has(F::kSym)) {
    append_escaped(text += ' ', or_unknown(frame.sym));
    if (fields.has(F::kSymoff) && !frame.sym.empty()) {
      text += fmt::format("+{:#x}", frame.off.value_or(0));
    }
  }
  if (fields.has(F::kDso) && !frame.inlined) {
    append_escaped(text += " (", or_unknown(frame.object->path));
    text += ')';
  }
  if (fields.has(F::kSrcline) && !frame.file.empty()) {
    append_escaped(text += "\n  ", base_name(frame.file));
    text += fmt::format(":{}", frame.line);
  }
  if (frame.inlined) text += " (inlined)";
  return text;
}

// A line break in a name would forge a line.
void Writer::append_escaped(std::string& text, std::string_view name) const {
  if (output_.is_terminal()) {
    text += printable(name);
    return;
  }
  const size_t start = text.size();
  text += name;
  const auto breaks_line = [](char byte) { return byte == '\n' || byte == '\r'; };
  std::replace_if(text.begin() + start, text.end(), breaks_line, ' ');
}

}  // namespace perfpipe::script
