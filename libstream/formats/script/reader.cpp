#include "formats/script/reader.h"

#include "base/error.h"
#include "base/text.h"
#include "formats/script/lines.h"
#include "io/line_reader.h"
#include "profile/marks.h"

namespace perfpipe::script {
namespace {

constexpr std::string_view kUnnamedEvent = "samples";
constexpr Address kFirstKernelAddress = 0xffff'0000'0000'0000;

bool is_comment(std::string_view line) { return line == "#" || line.starts_with("# "); }

// Returns what follows `label` in a list such as "name = cycles, type = 0".
std::string_view setting_in(std::string_view list, std::string_view label) {
  const size_t at = list.find(label);
  if (at == list.npos) return {};
  list.remove_prefix(at + label.size());
  return list.substr(0, list.find(", "));
}

// Each distinct text of a frame is parsed once.
class TextFrames {
 public:
  StackEntry of(const FrameLine& line) { return {line.ip, find_or_parse(line).frame}; }

  // A function is mostly called from where it was called last time, so that line is tried first.
  std::optional<StackEntry> of_caller(std::string_view text) {
    Known*& next = latest_->next;
    if (next == nullptr || next->line != text) {
      const auto line = FrameLine::parse(text);
      if (!line) return std::nullopt;
      next = &find_or_parse(*line);
      __builtin_prefetch(next->frame);
      if (next->line.empty()) *next = {next->frame, texts_.copy(text), line->ip};
      latest_ = next;
      return StackEntry{line->ip, latest_->frame};
    }
    latest_ = next;
    return StackEntry{latest_->ip, latest_->frame};
  }

  const Frame& at_line(const Frame& frame, const SourceLine& source) {
    return variant(frame, fmt::format("{}:{}:{}", source.file, source.line, source.inlined),
                   [&](Frame& copy) {
                     copy.file = source.file;
                     copy.line = source.line;
                     copy.inlined |= source.inlined;
                   });
  }

  // perf prints no object for an inlined function, so it comes from the frame that holds it. With
  // no holder, the function is a physical one that perf has found under another name.
  const Frame& inside(const Frame& frame, const Frame* holder) {
    const Frame*& known = inside_[{&frame, holder}];
    if (known != nullptr) return *known;
    Frame copy = frame;
    copy.inlined = holder != nullptr;
    if (holder != nullptr) {
      copy.object = holder->object;
      copy.kernel = holder->kernel;
    }
    return *(known = &store_.add(copy));
  }

  profile::MarkLifter& marks() { return marks_; }

 private:
  struct Known {
    const Frame* frame = nullptr;
    std::string_view line = {};  // the first that had it as a caller, with this address
    Address ip = 0;
    Known* next = nullptr;  // the one that followed it last
  };

  Known& find_or_parse(const FrameLine& line) {
    const std::string_view text = line.place;
    const bool is_high = line.ip >= kFirstKernelAddress;
    auto& by_text = by_text_[is_high ? 1 : 0];
    if (const auto found = by_text.find(text); found != by_text.end()) return *found->second;

    const Place place = Place::parse(text);
    const ObjectId object{std::string(place.dso), {}, {}};
    Frame frame;
    frame.sym = place.sym;
    frame.off = place.off;
    frame.object = &object;
    frame.inlined = place.inlined;
    frame.kernel = is_high || object.is_kernel_image(CpuMode::kKernel);
    const std::string_view file = base_name(place.dso);
    frame.jit =
        file.starts_with("jitted-") || (file.starts_with("perf-") && file.ends_with(".map"));
    if (frame.sym.empty()) frame.why = profile::kUnnamedInInput;
    return *(by_text[texts_.copy(text)] = &known_.emplace_back(Known{&store_.add(frame)}));
  }

  const Frame& variant(const Frame& frame, const std::string& key, auto change) {
    const Frame*& known = variants_[fmt::format("{} {}", frame.id, key)];
    if (known != nullptr) return *known;
    Frame copy = frame;
    change(copy);
    return *(known = &store_.add(copy));
  }

  FrameStore store_;
  profile::MarkLifter marks_{store_};
  Arena texts_;
  StableVector<Known> known_;
  Known* latest_ = &known_.emplace_back();
  std::array<HashMap<std::string_view, Known*, BytesHash>, 2> by_text_;
  StringMap<const Frame*> variants_;
  HashMap<std::pair<const Frame*, const Frame*>, const Frame*> inside_;
};

class TextReader {
 public:
  TextReader(io::Input& input, Sink& sink) : input_(input), lines_(input), sink_(sink) {}

  void run() {
    sink_.on_record(Record(Header()));
    for (std::string_view line; next_line(line);) take(line);
    finish_sample();
    sink_.on_end();
  }

 private:
  bool next_line(std::string_view& line) {
    try {
      const auto next = lines_.next();
      if (next) line = {next->data(), next->size()};
      return next.has_value();
    } catch (const Error& error) {
      report(lines_.line_number(), error.what());
      return false;
    }
  }

  void take(std::string_view text) {
    if (text.starts_with('\t')) {
      if (const auto entry = frames_.of_caller(text)) return add_caller(*entry);
    }
    if (trimmed(text).empty()) return finish_sample();
    if (is_comment(text)) return take_comment(text);
    const bool may_go_on = is_open_ && !SampleLine::has_time(text);
    if (may_go_on && continues_sample(text)) return;
    finish_sample();
    const size_t at = text.find("PERF_RECORD_");
    if (at != text.npos && !SampleLine::parse(text).leaf) {
      return take_record(text.substr(at));
    }
    open_sample(text);
  }

  bool continues_sample(std::string_view text) {
    if (!stack_.empty()) {
      if (text.starts_with('|')) return true;  // -F +srccode
      if (const auto source = SourceLine::parse(text);
          source && !SampleLine::parse(text).is_certain()) {
        stack_.back().frame = &frames_.at_line(*stack_.back().frame, *source);
        return true;
      }
    }
    // Editors turn the tab before a frame into spaces, or drop it.
    if (const auto frame = FrameLine::parse(text);
        frame && !line_.leaf && SampleLine::parse(text).tid == -1) {
      add_caller(frames_.of(*frame));
      return true;
    }
    // A payload may run over several lines.
    return stack_.empty() && !line_.payload.empty() && !SampleLine::parse(text).is_certain();
  }

  void open_sample(std::string_view text) {
    first_line_ = text;
    first_line_number_ = lines_.line_number();
    line_ = SampleLine::parse(first_line_);
    is_open_ = true;
    if (line_.leaf) stack_.push_back(frames_.of(*line_.leaf));
  }

  void add_caller(StackEntry entry) {
    if (!is_open_) open_sample("");
    // What looked like the only frame was a data address.
    if (line_.leaf) stack_.clear();
    line_.leaf.reset();
    has_plain_first_lines_ |= !line_.is_certain();
    stack_.emplace_back() = entry;
  }

  void finish_sample() {
    if (!std::exchange(is_open_, false)) return;
    if (stack_.empty() && !line_.is_certain() && !has_plain_first_lines_) {
      return report(first_line_number_, "this is no line of perf script");
    }
    place_inlined_frames();
    sample_.reset();
    const bool is_implied = line_.event.empty() && periods_.size() == 1;
    sample_.event = is_implied ? periods_.begin()->first : line_.event;
    if (sample_.event.empty()) sample_.event = kUnnamedEvent;
    sample_.period = period_of(sample_.event);
    if (!line_.comm.empty()) sample_.comm = line_.comm;
    sample_.pid = line_.pid;
    sample_.tid = line_.tid;
    sample_.cpu = line_.cpu;
    sample_.time = line_.time;
    if (!line_.payload.empty()) sample_.details.add("trace", line_.payload);
    frames_.marks().set_stack(sample_, stack_);
    sample_.ip = stack_.front().ip;
    sample_.mode = stack_.front().frame->kernel ? CpuMode::kKernel : CpuMode::kUser;
    sink_.on_sample(sample_);
    stack_.clear();
  }

  void place_inlined_frames() {
    for (size_t depth = stack_.size(); depth-- > 0;) {
      StackEntry& entry = stack_[depth];
      if (!entry.frame->inlined) continue;
      const bool is_held = depth + 1 < stack_.size() && stack_[depth + 1].ip == entry.ip;
      entry.frame = &frames_.inside(*entry.frame, is_held ? stack_[depth + 1].frame : nullptr);
    }
  }

  void declare(std::string_view event, bool weighs_samples) {
    Fields attr{{"event", event},
                {"sample_type", Array{"ip", "tid", "time", "callchain"}},
                {"ids", Array()}};
    if (weighs_samples) attr.add("unit", "samples");
    sink_.on_record({"attr", std::move(attr)});
  }

  // Only an event's first sample shows whether the text has periods.
  u64 period_of(std::string_view event) {
    const auto known = periods_.find(event);
    if (known != periods_.end() && known->second != 0) return line_.period.value_or(known->second);
    if (known == periods_.end() || !line_.period) declare(event, !line_.period);
    periods_[std::string(event)] = 1;
    return line_.period.value_or(1);
  }

  void take_comment(std::string_view text) {
    finish_sample();
    take_prefix(text, "# ");
    const std::string_view label = trimmed(take_until(text, ':'));
    if (label == "event") {
      const bool has_fixed_period = setting_in(text, ", freq = ") != "1";
      const auto period = parse_number<u64>(trimmed(setting_in(text, "sample_freq } = ")));
      const std::string name(setting_in(text, "name = "));
      if (periods_.try_emplace(name, has_fixed_period ? period.value_or(0) : 0).second)
        declare(name, false);
    } else if (label == "hostname" || label == "arch" || label == "os release") {
      const std::string_view name = label == "os release" ? "osrelease" : label;
      sink_.on_record({"feature", {{"name", name}, {"value", trimmed(text)}}});
    }
  }

  void take_record(std::string_view text) {
    if (!take_prefix(text, "PERF_RECORD_LOST lost ")) return;
    sink_.on_record({"lost", {{"id", 0U}, {"lost", parse_number<u64>(trimmed(text)).value_or(0)}}});
  }

  void report(u64 line, std::string_view cause) {
    sink_.on_record(Record(Damage{input_.name(), Damage::Unit::kLine, line, std::string(cause)}));
  }

  io::Input& input_;
  io::LineReader lines_;
  Sink& sink_;
  TextFrames frames_;
  StringMap<u64> periods_;  // by event: that of a sample that shows none, or 0 until it is known
  bool has_plain_first_lines_ = false;  // as -F comm gives

  bool is_open_ = false;
  std::string first_line_;
  u64 first_line_number_ = 0;
  SampleLine line_;  // points into first_line_
  std::vector<StackEntry> stack_;
  Sample sample_;
};

}  // namespace

std::optional<bool> is_script_text(Bytes start) {
  while (true) {
    if (start.starts_with('{') || start.starts_with("[{")) return false;
    const size_t end = start.find_first_of("\r\n");
    if (end == start.npos) return std::nullopt;
    const std::string_view line = start.substr(0, end);
    start.remove_prefix(end + 1);
    if (line.find('\0') != line.npos) return false;
    if (line.starts_with("# ========")) return true;
    if (is_comment(line)) continue;
    // A folded line has a semicolon before any column could have ended, and a weight.
    const SampleLine sample = SampleLine::parse(line.substr(0, line.find(';')));
    const bool has_weight = !line.empty() && line.back() >= '0' && line.back() <= '9';
    if (sample.time || (sample.is_certain() && !has_weight)) return true;
    if (line.starts_with('\t') && FrameLine::parse(line) && !has_weight) return true;
    if (has_weight && line.find(';') != line.npos) return false;
  }
}

void read(io::Input& input, Sink& sink) { TextReader(input, sink).run(); }

}  // namespace perfpipe::script
