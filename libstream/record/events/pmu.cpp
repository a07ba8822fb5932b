#include "record/events/pmu.h"

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::recorder {
namespace {

__u64* config_word(perf_event_attr& attr, std::string_view name) {
  if (name == "config") return &attr.config;
  if (name == "config1") return &attr.config1;
  if (name == "config2") return &attr.config2;
  return nullptr;
}

// Files such as "NAME.scale" and "NAME.unit" describe an event.
bool is_event_name(std::string_view name) { return name.find('.') == name.npos; }

}  // namespace

std::vector<Pmu> Pmu::all_in(const std::string& folder) {
  std::vector<Pmu> pmus;
  for (const std::string& name : names_in(folder)) {
    Pmu pmu;
    pmu.name_ = name;
    pmu.folder_ = fmt::format("{}/{}", folder, name);
    const auto type = parse_number<u32>(read_value(pmu.folder_ + "/type"));
    if (!type) continue;
    pmu.type_ = *type;
    auto cpus = parse_cpu_list(read_value(pmu.folder_ + "/cpus"));
    pmu.is_core_type_ = cpus.has_value();
    if (!cpus) cpus = parse_cpu_list(read_value(pmu.folder_ + "/cpumask"));
    pmu.cpus_ = cpus.value_or(CpuList());
    pmus.push_back(std::move(pmu));
  }
  return pmus;
}

std::vector<std::string> Pmu::event_names() const {
  std::vector<std::string> names = names_in(folder_ + "/events");
  std::erase_if(names, [](const std::string& name) { return !is_event_name(name); });
  return names;
}

std::optional<std::string> Pmu::terms_of(std::string_view event_name) const {
  if (!is_event_name(event_name)) return std::nullopt;
  std::string terms = read_value(fmt::format("{}/events/{}", folder_, event_name));
  return terms.empty() ? std::nullopt : std::optional(std::move(terms));
}

bool Pmu::set(perf_event_attr& attr, std::string_view term, u64 value) const {
  if (__u64* whole = config_word(attr, term)) {
    *whole = value;
    return true;
  }
  // A format such as "config:0-7,32-35" says where the value's bits go, lowest first.
  const std::string format = read_value(fmt::format("{}/format/{}", folder_, term));
  if (format.empty()) return false;
  std::string_view places = format;
  __u64* word = config_word(attr, take_until(places, ':'));
  const auto bits = parse_cpu_list(places);
  if (word == nullptr || !bits || bits->back() > 63) {
    throw UsageError("the term {} of {} has the unsupported format '{}'", term, name_, format);
  }
  u64 rest = value;
  for (const int bit : *bits) {
    *word = (*word & ~(u64{1} << bit)) | (rest & 1) << bit;
    rest >>= 1;
  }
  if (rest != 0) {
    throw UsageError("{}={:#x} does not fit in the {} bits that {} has for it", term, value,
                     bits->size(), name_);
  }
  return true;
}

}  // namespace perfpipe::recorder
