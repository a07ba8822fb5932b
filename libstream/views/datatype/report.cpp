#include "views/datatype/report.h"

#include <algorithm>

#include "base/text.h"

namespace perfpipe::datatype {
namespace {

constexpr u64 kCacheLine = 64;
constexpr size_t kIndent = 4;
constexpr size_t kRuleWidth = 76;

// A route leads from a whole type down to a part, and is the same in every unit's copy of the type.
using Route = std::vector<size_t>;

Route route_to(const Part& part) {
  if (part.parent() == nullptr) return {};
  Route route = route_to(*part.parent());
  if (part.member() != nullptr) route.push_back(&part - part.parent()->children().data());
  return route;
}

std::string declaration_of(const types::Member& member) {
  if (member.bit_size != 0) {
    return fmt::format("{} {}:{}", member.type_name, member.name, member.bit_size);
  }
  if (member.name.empty()) return member.type_name;
  // Dimensions follow the name.
  const std::string_view type = member.type_name;
  const bool has_dimensions = type.ends_with(']');
  const size_t split = has_dimensions ? type.find('[', type.find_last_of(">*&") + 1) : type.size();
  return fmt::format("{} {}{}", type.substr(0, split), member.name,
                     type.substr(std::min(split, type.size())));
}

class LayoutWriter {
 public:
  LayoutWriter(const TypeCounts& counts, io::Output& output) : counts_(counts), output_(output) {
    for (const auto& [part, samples] : counts.by_part) {
      Route route = route_to(*part);
      const bool is_choice = part->parent() != nullptr && part->member() == nullptr;
      if (is_choice) choices_[route][{part->offset(), part->path()}] += samples;
      for (;; route.pop_back()) {
        samples_[route] += samples;
        if (route.empty()) break;
      }
    }
  }

  void write() {
    const Type& type = counts_.type();
    output_.print("Annotate type: '{}' in {} ({} samples):\n{:=<{}}\n", printable(type.name),
                  printable(counts_.object_path), counts_.samples, "", kRuleWidth);
    output_.print("{:>11}{:>11}{:>11}  field\n", "samples", "offset", "size");
    row(counts_.samples, 0, type.size, type.name + (type.has_members() ? " {" : ""));
    if (type.has_members()) {
      write_members(*counts_.wholes.front());
      remark("};");
    }
    if (counts_.inferred != 0) {
      remark(fmt::format("/* {} inferred, by stepping back one instruction */", counts_.inferred));
    }
    output_.put('\n');
  }

 private:
  void write_members(const Part& owner) {
    const Type& type = owner.type().without_array();
    const auto choices = choices_.find(route_);
    ++depth_;
    u64 end = owner.offset();
    for (const Part& child : owner.children()) {
      write_gap(type, end, child.offset());
      write_boundaries_up_to(child.offset());
      route_.push_back(&child - owner.children().data());
      write_member(child);
      route_.pop_back();
      end = std::max(end, child.offset() + child.member()->size);
    }
    // A derived class may put its own members in the padding at the end of a base.
    if (owner.member() == nullptr || !owner.member()->is_base) {
      write_gap(type, end, owner.offset() + type.size);
    }
    if (choices != choices_.end()) {
      for (const auto& [choice, samples] : choices->second) {
        output_.print("{:>11}{:>11}{:>11}  {:{}}/* one of {} */\n", samples, choice.first, "", "",
                      depth_ * kIndent, printable(choice.second));
      }
    }
    --depth_;
  }

  void write_member(const Part& part) {
    const types::Member& member = *part.member();
    const auto found = samples_.find(route_);
    const u64 samples = found == samples_.end() ? 0 : found->second;
    // Deep within a library's classes, members that nothing touched would bury the rest.
    const bool is_opened = !part.children().empty() && (samples != 0 || depth_ == 1);
    const std::string text = declaration_of(member);
    row(samples, part.offset(), member.size, text + (is_opened ? " {" : ";"));
    if (!is_opened) return;
    write_members(part);
    remark("};");
  }

  void write_gap(const Type& owner, u64 from, u64 to) {
    if (from >= to) return;
    const std::string_view what =
        owner.has_virtual_base ? "padding or virtual base" : "padding hole";
    remark(
        fmt::format("/* {}: {} byte{} at {} */", what, to - from, to - from == 1 ? "" : "s", from));
  }

  void write_boundaries_up_to(u64 offset) {
    const u64 line = offset / kCacheLine;
    if (line <= cache_line_) return;
    cache_line_ = line;
    const u64 behind = offset % kCacheLine;
    remark(fmt::format("/* --- cache line {} boundary, offset {}{} --- */", line, line * kCacheLine,
                       behind == 0 ? "" : fmt::format(", was {} bytes ago", behind)));
  }

  void row(u64 samples, u64 offset, u64 size, std::string_view text) {
    output_.print("{:>11}{:>11}{:>11}  {:{}}{}\n", samples, offset, size, "", depth_ * kIndent,
                  printable(text));
  }
  void remark(std::string_view text) {
    output_.print("{:{}}{}\n", "", 35 + depth_ * kIndent, text);
  }

  const TypeCounts& counts_;
  io::Output& output_;
  std::map<Route, u64> samples_;  // those on the members within included
  std::map<Route, std::map<std::pair<u64, std::string_view>, u64>> choices_;
  Route route_;
  size_t depth_ = 0;
  u64 cache_line_ = 0;
};

}  // namespace

size_t write_layouts(const Profile& profile, std::string_view only_type, io::Output& output) {
  size_t written = 0;
  for (const EventCounts& counts : profile.events()) {
    bool needs_heading = profile.events().size() > 1;
    for (const TypeCounts* type : counts.hottest_first()) {
      if (!only_type.empty() && !type->is_called(only_type)) continue;
      if (std::exchange(needs_heading, false))
        output.print("Event: {}\n\n", printable(counts.event));
      LayoutWriter(*type, output).write();
      ++written;
    }
  }
  return written;
}

std::vector<std::string> statistics(const Profile& profile) {
  std::vector<std::string> lines;
  for (const EventCounts& counts : profile.events()) {
    const auto share = [&](u64 part) {
      return 100 * static_cast<double>(part) /
             static_cast<double>(std::max<u64>(counts.samples, 1));
    };
    lines.push_back(fmt::format("{}: {} of {} samples typed ({:.1f}%), {} exact and {} inferred",
                                printable(counts.event), counts.typed(), counts.samples,
                                share(counts.typed()), counts.typed() - counts.inferred,
                                counts.inferred));
    std::multimap<u64, Why, std::greater<>> failures;
    for (size_t why = 1; why < kWhyCount; ++why) {
      if (const u64 samples = counts.by_outcome[why])
        failures.emplace(samples, static_cast<Why>(why));
    }
    for (const auto& [samples, why] : failures) {
      lines.push_back(fmt::format("{:>11} {:5.1f}%  {:<21}  {}", samples, share(samples),
                                  explain(why).name, explain(why).meaning));
    }
  }
  return lines;
}

}  // namespace perfpipe::datatype
