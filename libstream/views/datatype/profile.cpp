#include "views/datatype/profile.h"

#include <algorithm>

#include "profile/wording.h"

namespace perfpipe::datatype {
namespace {

bool name_matches(std::string_view full, std::string_view wanted) {
  if (!full.ends_with(wanted)) return false;
  full.remove_suffix(wanted.size());
  return full.empty() || full.ends_with("::") || full == "struct " || full == "class " ||
         full == "union " || full == "enum ";
}

// The advice names the object with the most failures that have a remedy.
std::string advice_on_failures(const EventCounts& counts) {
  const bool has_none = counts.typed() == 0;
  std::pair<Why, std::string_view> worst;
  u64 most = 0;
  for (const auto& [failure, samples] : counts.failures_by_object) {
    const bool is_routine = failure.first == Why::kKernel || failure.first == Why::kNoVariable;
    if (samples <= most || (is_routine && !has_none)) continue;
    worst = failure;
    most = samples;
  }
  if (most == 0 && has_none) {
    return fmt::format(
        "none of the {} samples of {} is on a data access that could be typed; --stat gives the "
        "reasons. Record for longer, or another event",
        counts.samples, counts.event);
  }
  if (!has_none && most * 4 < counts.samples) return "";
  const auto& [why, object] = worst;
  return fmt::format("{} of {} samples of {}{}{} have no type, since {}; {}", most, counts.samples,
                     counts.event, object.empty() ? "" : ", in ",
                     object.empty() ? "" : std::string(object) + ",", explain(why).meaning,
                     explain(why).remedy);
}

}  // namespace

std::string label_of(const Type& type, std::string_view name) {
  if (name.empty()) return type.name;
  return fmt::format("{}{} {}", type.name, type.has_members() ? ":" : "", name);
}

std::string_view name_of(const Hit& hit) {
  return hit.whole->type().has_members() ? std::string_view(hit.part->path()) : hit.variable;
}

bool TypeCounts::is_called(std::string_view name) const {
  const auto matches = [name](std::string_view full) { return name_matches(full, name); };
  return std::any_of(wholes.begin(), wholes.end(), [&](const Part* whole) {
    const std::vector<std::string>& aliases = whole->type().typedef_names;
    return matches(whole->type().name) || std::any_of(aliases.begin(), aliases.end(), matches);
  });
}

bool EventCounts::could_use_values() const {
  const auto failures = [this](Why why) { return by_outcome[static_cast<size_t>(why)]; };
  return typed() + failures(Why::kNoVariable) + failures(Why::kUnknownIndex) > 0;
}

std::vector<const TypeCounts*> EventCounts::hottest_first() const {
  std::vector<const TypeCounts*> sorted;
  sorted.reserve(types.size());
  for (const auto& entry : types) sorted.push_back(&entry.second);
  std::stable_sort(sorted.begin(), sorted.end(), [](const TypeCounts* a, const TypeCounts* b) {
    return std::tie(b->samples, a->type().name) < std::tie(a->samples, b->type().name);
  });
  return sorted;
}

void Profile::add(const Sample& sample, const EventAttr* attr, const Attribution& attribution) {
  auto counts = std::find_if(events_.begin(), events_.end(),
                             [&](const EventCounts& one) { return one.event == sample.event; });
  if (counts == events_.end()) {
    counts = events_.emplace(counts);
    counts->event = sample.event;
  }
  const Hit& hit = attribution.hit;
  const u64 count = sample.count.value_or(1);
  counts->samples += count;
  counts->by_outcome[static_cast<size_t>(hit.why)] += count;
  if (sample.addr.value_or(0) == 0 && sample.regs.empty()) counts->without_values += count;
  counts->was_recorded_with_data |= sample.addr || (attr != nullptr && attr->has_addresses);
  if (!hit) {
    if (explain(hit.why).remedy.empty()) return;
    const bool is_objects_fault = hit.why >= Why::kNoFile;
    counts->failures_by_object[{
        hit.why, std::string(is_objects_fault ? attribution.object_path : "")}] += count;
    return;
  }

  TypeCounts& type =
      counts->types[{std::string(attribution.object_path), hit.whole->type().fingerprint}];
  if (type.wholes.empty()) type.object_path = attribution.object_path;
  if (std::count(type.wholes.begin(), type.wholes.end(), hit.whole) == 0) {
    type.wholes.push_back(hit.whole);
  }
  type.samples += count;
  const Accesses accesses = attribution.is_store ? Accesses{0, count} : Accesses{count, 0};
  type.by_part[hit.part] += accesses;
  MemberCounts& member = type.by_name[name_of(hit)];
  member.accesses += accesses;
  member.by_accessor[attribution.accessor] += accesses;
  counts->sharing.add(sample, attribution);
  if (attribution.is_exact) return;
  type.inferred += count;
  counts->inferred += count;
}

std::vector<std::string> Profile::shortfalls() const {
  u64 samples = 0;
  for (const EventCounts& counts : events_) samples += counts.samples;
  return profile::describe(losses_, samples);
}

bool Profile::has_typed_samples() const {
  return std::any_of(events_.begin(), events_.end(),
                     [](const EventCounts& counts) { return counts.typed() > 0; });
}

std::vector<std::string> Profile::advice() const {
  if (events_.empty()) {
    return {"there are no samples; record some with: pcap-rec -d -- COMMAND | psym | ptype"};
  }
  std::vector<std::string> lines;
  for (const EventCounts& counts : events_) {
    if (std::string line = advice_on_failures(counts); !line.empty()) {
      lines.push_back(std::move(line));
    }
    if (counts.without_values == counts.samples && counts.could_use_values()) {
      lines.push_back(fmt::format(
          "the samples of {} have no addresses or registers, so only the code was used; {}",
          counts.event,
          counts.was_recorded_with_data
              ? "psym --merge and ptype --json drop them, and perf record needs --user-regs"
              : "for more, record with pcap-rec -d"));
    }
  }
  return lines;
}

}  // namespace perfpipe::datatype
