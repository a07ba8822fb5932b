#include "views/datatype/layout_table.h"

#include <algorithm>

#include "base/text.h"

namespace perfpipe::datatype {
namespace {

constexpr size_t kIndent = 4;
constexpr size_t kRuleWidth = 76;
constexpr size_t kNumbersWidth = 45;
// Folding fewer would hide the neighbours of a hot member and save next to nothing.
constexpr size_t kLeastFolded = 4;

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
  LayoutWriter(const EventCounts& event, const TypeCounts& counts, bool folds, io::Output& output)
      : event_(event), counts_(counts), folds_(folds), output_(output) {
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
    output_.print("{:>7}{:>9}{:>9}{:>9}{:>9}  field\n", "share", "loads", "stores", "offset",
                  "size");
    row(samples_[{}], 0, type.size, type.name + (type.has_members() ? " {" : ""));
    if (type.has_members()) {
      write_members(*counts_.wholes.front());
      remark("};");
    }
    output_.put('\n');
  }

 private:
  void write_members(const Part& owner) {
    const Type& type = owner.type().without_array();
    const auto choices = choices_.find(route_);
    ++depth_;
    u64 end = owner.offset();
    const std::vector<Part>& children = owner.children();
    for (size_t index = 0; index < children.size();) {
      const Part& child = children[index];
      write_gap(type, end, child.offset());
      write_boundaries_up_to(child.offset());
      const size_t cold = folds_ ? cold_run(children, index) : 0;
      const size_t count = cold >= kLeastFolded ? cold : 1;
      for (const Part& part : std::span(children).subspan(index, count)) {
        end = std::max(end, part.offset() + part.member()->size);
      }
      if (count > 1) {
        row({}, child.offset(), end - child.offset(),
            fmt::format("/* {} members without samples */", count));
      } else {
        route_.push_back(index);
        write_member(child);
        route_.pop_back();
      }
      index += count;
    }
    // A derived class may put its own members in the padding at the end of a base.
    if (owner.member() == nullptr || !owner.member()->is_base) {
      write_gap(type, end, owner.offset() + type.size);
    }
    if (choices != choices_.end()) {
      for (const auto& [choice, samples] : choices->second) {
        row(samples, choice.first, std::nullopt, fmt::format("/* one of {} */", choice.second));
      }
    }
    --depth_;
  }

  // This counts the members from `first` on that nothing is known or suspected to have touched.
  size_t cold_run(const std::vector<Part>& children, size_t first) const {
    if (choices_.contains(route_)) return 0;
    Route route = route_;
    route.push_back(first);
    while (route.back() < children.size() && !samples_.contains(route)) ++route.back();
    return route.back() - first;
  }

  void write_member(const Part& part) {
    const types::Member& member = *part.member();
    const auto found = samples_.find(route_);
    const Accesses samples = found == samples_.end() ? Accesses{} : found->second;
    // Deep within a library's classes, members that nothing touched would bury the rest.
    const bool is_opened = !part.children().empty() && part.type().stored == nullptr &&
                           (samples.samples() != 0 || (depth_ == 1 && !folds_));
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

  void row(const Accesses& accesses, u64 offset, std::optional<u64> size, std::string_view text) {
    if (accesses.samples() == 0) {
      output_.print("{:25}", "");
    } else {
      output_.print("{:>6.1f}%{:>9}{:>9}", event_.percent(accesses.samples()), accesses.loads,
                    accesses.stores);
    }
    output_.print("{:>9}{:>9}  {:{}}{}\n", offset, size ? std::to_string(*size) : "", "",
                  depth_ * kIndent, printable(text));
  }
  void remark(std::string_view text) {
    output_.print("{:{}}{}\n", "", kNumbersWidth + depth_ * kIndent, text);
  }

  const EventCounts& event_;
  const TypeCounts& counts_;
  bool folds_;
  io::Output& output_;
  std::map<Route, Accesses> samples_;  // those on the members within included
  std::map<Route, std::map<std::pair<u64, std::string_view>, Accesses>> choices_;
  Route route_;
  size_t depth_ = 0;
  u64 cache_line_ = 0;
};

}  // namespace

void write_layout(const EventCounts& event, const TypeCounts& counts, bool folds_cold_members,
                  io::Output& output) {
  LayoutWriter(event, counts, folds_cold_members, output).write();
}

}  // namespace perfpipe::datatype
