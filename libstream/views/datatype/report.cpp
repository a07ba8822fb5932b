#include "views/datatype/report.h"

#include <algorithm>

#include "base/text.h"
#include "views/datatype/layout_table.h"

namespace perfpipe::datatype {
namespace {

constexpr size_t kMostTypes = 10;
constexpr size_t kMostMembers = 15;
constexpr size_t kMostPlaces = 3;
constexpr size_t kMostSharedLines = 5;
constexpr size_t kMostWriters = 8;
// A type or member is cold if it has less than this part of the typed samples.
constexpr u64 kColdDivisor = 200;

std::string position_of(const objects::Function& function) {
  if (function.line == 0) return "";
  return fmt::format(" {}:{}", base_name(function.file), function.line);
}

// The text looks like "run main.c:12, in push list.h:40".
std::string place_of(const Accessor& accessor) {
  const auto& [binary, address] = accessor;
  const objects::Description code = binary->describe(address, {.lines = true});
  if (binary->has_changed()) return "(in a file that has since been overwritten)";
  std::string text = std::string(code.physical.name) + position_of(code.physical);
  if (code.inlined.empty()) return text;
  return fmt::format("{}, in {}{}", text, code.inlined.front().name,
                     position_of(code.inlined.front()));
}

void describe(const FalseSharing& sharing, const EventCounts& event, bool shows_all,
              std::vector<std::string>& lines) {
  lines.push_back(fmt::format(
      "False sharing ({:.1f}%): {} threads write different members of one cache line of the {} at "
      "{:#x}",
      event.percent(sharing.stores()), sharing.writers.size(), printable(sharing.type->name),
      sharing.object));
  const size_t shown = std::min(sharing.writers.size(), shows_all ? SIZE_MAX : kMostWriters);
  for (const FalseSharing::Writer& writer : std::span(sharing.writers).first(shown)) {
    std::string members;
    for (const auto& [offset, path] : writer.members) {
      members += fmt::format("{}{} (offset {})", members.empty() ? "" : ", ", path, offset);
    }
    lines.push_back(fmt::format("{:>6.1f}%  thread {} ({}) writes {}", event.percent(writer.stores),
                                writer.tid, printable(writer.comm), printable(members)));
  }
  if (shown < sharing.writers.size()) {
    lines.push_back(fmt::format("{:9}and {} more", "", sharing.writers.size() - shown));
  }
}

class ReportWriter {
 public:
  ReportWriter(const EventCounts& event, const ReportOptions& options, io::Output& output)
      : event_(event), options_(options), output_(output), types_(event.hottest_first()) {
    if (options.only_type.empty()) return;
    std::erase_if(types_,
                  [&](const TypeCounts* one) { return !one->is_called(options.only_type); });
  }

  bool write() {
    if (types_.empty()) return false;
    output_.print("Event: {}\n{:.1f}% of its {} samples are on data of a known type.\n",
                  printable(event_.event), event_.percent(event_.typed()), event_.samples);
    if (event_.inferred != 0) {
      output_.print("{}:\n{} of them are inferred, by stepping back one instruction.\n", kLateBlame,
                    event_.inferred);
    }
    output_.put('\n');
    write_false_sharing();
    const size_t shown = how_many(types_, kMostTypes, [](auto* type) { return type->samples; });
    write_types(shown);
    write_members();
    for (const TypeCounts* type : std::span(types_).first(shown)) {
      if (type->type().has_members()) write_layout(event_, *type, !shows_all(), output_);
    }
    return true;
  }

 private:
  struct Member {
    std::string label;
    const MemberCounts* counts;
  };

  bool shows_all() const { return options_.shows_all || !options_.only_type.empty(); }

  // The list is in order of samples, and its first entry is always shown.
  template <class List, class Samples>
  size_t how_many(const List& list, size_t most, Samples samples_of) const {
    if (shows_all()) return list.size();
    size_t count = 1;
    while (count < std::min(list.size(), most) &&
           samples_of(list[count]) * kColdDivisor >= event_.typed()) {
      ++count;
    }
    return count;
  }

  void heading(std::string_view what) {
    output_.print("{:>7}{:>9}{:>9}  {}\n", "share", "loads", "stores", what);
  }
  void row(const Accesses& accesses, std::string_view text, size_t indent = 0) {
    output_.print("{:>6.1f}%{:>9}{:>9}  {:{}}{}\n", event_.percent(accesses.samples()),
                  accesses.loads, accesses.stores, "", indent, printable(text));
  }

  void write_false_sharing() {
    size_t shown = 0;
    for (const FalseSharing& sharing : event_.sharing.findings()) {
      const auto is_it = [&](auto* one) { return typeflow::same_type(one->type(), *sharing.type); };
      if (std::none_of(types_.begin(), types_.end(), is_it)) continue;
      if (++shown > kMostSharedLines && !shows_all()) continue;
      std::vector<std::string> lines;
      describe(sharing, event_, shows_all(), lines);
      for (const std::string& line : lines) output_.print("{}\n", line);
    }
    if (shown > kMostSharedLines && !shows_all()) {
      output_.print("{} more lines are shared in that way; --all shows them.\n",
                    shown - kMostSharedLines);
    }
    if (shown != 0) {
      output_.print("Give each thread's members {} bytes of their own.\n\n", kCacheLine);
    }
  }

  void write_types(size_t shown) {
    heading("type");
    Accesses rest;
    for (size_t index = 0; index < types_.size(); ++index) {
      Accesses accesses;
      for (const auto& entry : types_[index]->by_name) accesses += entry.second.accesses;
      if (index < shown) row(accesses, types_[index]->type().name);
      if (index >= shown) rest += accesses;
    }
    if (shown < types_.size())
      row(rest, fmt::format("({} more, which --all shows)", types_.size() - shown));
    output_.put('\n');
  }

  void write_members() {
    std::vector<Member> members;
    for (const TypeCounts* type : types_) {
      for (const auto& [name, counts] : type->by_name) {
        members.push_back({label_of(type->type(), name), &counts});
      }
    }
    const auto samples_of = [](const Member& member) { return member.counts->accesses.samples(); };
    std::stable_sort(members.begin(), members.end(), [&](const Member& a, const Member& b) {
      return samples_of(a) > samples_of(b);
    });
    heading("member, and the code that touches it");
    for (const Member& member :
         std::span(members).first(how_many(members, kMostMembers, samples_of))) {
      row(member.counts->accesses, member.label);
      write_places(*member.counts);
    }
    output_.put('\n');
  }

  void write_places(const MemberCounts& member) {
    std::map<std::string, Accesses> by_place;
    for (const auto& [accessor, accesses] : member.by_accessor)
      by_place[place_of(accessor)] += accesses;
    std::vector<std::pair<std::string, Accesses>> places(by_place.begin(), by_place.end());
    const auto samples_of = [](const auto& place) { return place.second.samples(); };
    std::stable_sort(places.begin(), places.end(),
                     [&](const auto& a, const auto& b) { return samples_of(a) > samples_of(b); });
    places.resize(how_many(places, kMostPlaces, samples_of));
    for (const auto& [place, accesses] : places) row(accesses, place, 4);
  }

  const EventCounts& event_;
  const ReportOptions& options_;
  io::Output& output_;
  std::vector<const TypeCounts*> types_;  // hottest first
};

}  // namespace

bool write_report(const Profile& profile, const ReportOptions& options, io::Output& output) {
  bool has_written = false;
  for (const EventCounts& event : profile.events()) {
    has_written |= ReportWriter(event, options, output).write();
  }
  if (!has_written) return false;
  for (const std::string& shortfall : profile.shortfalls())
    output.print("Incomplete: {}.\n", shortfall);
  return true;
}

std::vector<std::string> false_sharing(const Profile& profile) {
  std::vector<std::string> lines;
  for (const EventCounts& event : profile.events()) {
    std::vector<FalseSharing> findings = event.sharing.findings();
    findings.resize(std::min(findings.size(), kMostSharedLines));
    for (const FalseSharing& sharing : findings) describe(sharing, event, false, lines);
  }
  return lines;
}

std::vector<std::string> statistics(const Profile& profile) {
  std::vector<std::string> lines;
  for (const EventCounts& counts : profile.events()) {
    lines.push_back(fmt::format("{}: {} of {} samples typed ({:.1f}%), {} exact and {} inferred",
                                printable(counts.event), counts.typed(), counts.samples,
                                counts.percent(counts.typed()), counts.typed() - counts.inferred,
                                counts.inferred));
    std::multimap<u64, Why, std::greater<>> failures;
    for (size_t why = 1; why < kWhyCount; ++why) {
      if (const u64 samples = counts.by_outcome[why])
        failures.emplace(samples, static_cast<Why>(why));
    }
    for (const auto& [samples, why] : failures) {
      lines.push_back(fmt::format("{:>11} {:5.1f}%  {:<21}  {}", samples, counts.percent(samples),
                                  explain(why).name, explain(why).meaning));
    }
  }
  return lines;
}

}  // namespace perfpipe::datatype
