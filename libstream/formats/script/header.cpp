#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "base/text.h"
#include "formats/script/text.h"

namespace perfpipe::script {
namespace {

using Lines = std::vector<std::string>;

template <class Text>
std::string joined(const Value& list, std::string_view separator, Text text_of) {
  Lines parts;
  for (const Value& element : list.elements()) parts.emplace_back(text_of(element));
  return fmt::to_string(fmt::join(parts, separator));
}

// An attr's fields are shown in the order of the kernel's struct. Where perf labels one otherwise,
// or two share their place, the label follows "=".
constexpr std::string_view kAttrFields =
    "pmu_type=type;size;config;period={ sample_period, sample_freq };"
    "freq={ sample_period, sample_freq };sample_type;read_format;disabled;inherit;pinned;exclusive;"
    "exclude_user;exclude_kernel;exclude_hv;exclude_idle;mmap;comm;freq;inherit_stat;"
    "enable_on_exec;task;watermark;precise_ip;mmap_data;sample_id_all;exclude_host;exclude_guest;"
    "exclude_callchain_kernel;exclude_callchain_user;mmap2;comm_exec;use_clockid;context_switch;"
    "write_backward;namespaces;ksymbol;bpf_event;aux_output;cgroup;text_poke;build_id;"
    "inherit_thread;remove_on_exec;sigtrap;defer_callchain;defer_output;"
    "wakeup={ wakeup_events, wakeup_watermark };bp_type;bp_addr={ bp_addr, config1 };"
    "config1={ bp_addr, config1 };bp_len={ bp_len, config2 };config2={ bp_len, config2 };"
    "branch_sample_type;sample_regs_user;sample_stack_user;clockid;sample_regs_intr;aux_watermark;"
    "sample_max_stack;aux_sample_size;sig_data";

// Zero gives no text, since perf leaves it out.
std::string attr_value(const Value& value, std::string_view label) {
  if (!value.elements().empty()) {
    return boost::to_upper_copy(joined(value, "|", std::mem_fn(&Value::text)));
  }
  if (value.is_true()) return "1";
  if (number(value) == 0) return "";
  if (label == "freq") return "1";
  const bool is_pattern = label.find("config") != label.npos || label.starts_with("sample_regs");
  return is_pattern ? fmt::format("{:#x}", number(value)) : fmt::to_string(number(value));
}

std::string event_line(const Fields& attr) {
  std::string line = fmt::format("event : name = {}, ", attr["event"].text());
  if (!attr["ids"].elements().empty()) {
    const auto decimal = [](const Value& id) { return fmt::to_string(number(id)); };
    line += fmt::format(", id = {{ {} }}", joined(attr["ids"], ", ", decimal));
  }
  for (std::string_view label : split(kAttrFields, ';')) {
    const std::string_view name = take_until(label, '=');
    if (label.empty()) label = name;
    const std::string value = attr_value(attr[name], label);
    if (!value.empty()) line += fmt::format(", {} = {}", label, value);
  }
  return line;
}

void add_machine(Lines& lines, const Fields& features) {
  const auto add_text = [&](const char* label, const char* name) {
    if (features[name].is_null()) return;
    lines.push_back(fmt::format("{} : {}", label, features[name].text()));
  };
  add_text("hostname", "hostname");
  add_text("os release", "osrelease");
  add_text("perf version", "version");
  add_text("arch", "arch");
  if (const Value& cpus = features["nrcpus"]; !cpus.is_null()) {
    lines.push_back(fmt::format("nrcpus online : {}", number(cpus["online"])));
    lines.push_back(fmt::format("nrcpus avail : {}", number(cpus["available"])));
  }
  add_text("cpudesc", "cpudesc");
  add_text("cpuid", "cpuid");
  if (const Value& memory = features["total_mem"]; !memory.is_null()) {
    lines.push_back(fmt::format("total memory : {} kB", number(memory)));
  }
  if (const Value& words = features["cmdline"]; !words.is_null()) {
    lines.push_back(fmt::format("cmdline : {} ", joined(words, " ", std::mem_fn(&Value::text))));
  }
}

void add_events(Lines& lines, const std::vector<const Fields*>& attrs, const Fields& features) {
  for (const Fields* attr : attrs) lines.push_back(event_line(*attr));
  if (const Value& pmus = features["pmu_mappings"]; !pmus.is_null()) {
    lines.push_back("pmu mappings: " + joined(pmus, ", ", [](const Value& pmu) {
                      return fmt::format("{} = {}", pmu["name"].text(), number(pmu["pmu_type"]));
                    }));
  }
  u64 next = 0;  // groups do not overlap
  for (const Value& group : features["group_desc"].elements()) {
    std::vector<std::string_view> members;
    next = std::max(next, number(group["leader"]));
    for (; next < attrs.size() && members.size() < number(group["members"]); ++next) {
      members.push_back((*attrs[next])["event"].text());
    }
    const std::string_view name = group["name"].text();
    lines.push_back(fmt::format("group: {}{{{}}}", name == "{anon_group}" ? "" : name,
                                fmt::join(members, ",")));
  }
}

std::string seconds_text(u64 nanoseconds) {
  return fmt::format("{}.{:06}", nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000 / 1000);
}

void add_times(Lines& lines, const Value& times) {
  if (times.is_null()) return;
  const u64 first = number(times["first"]);
  const u64 last = number(times["last"]);
  lines.push_back("time of first sample : " + seconds_text(first));
  lines.push_back("time of last sample : " + seconds_text(last));
  lines.push_back(
      fmt::format("sample duration : {:10.3f} ms", static_cast<double>(last - first) / 1e6));
}

}  // namespace

std::vector<std::string> header_lines(const std::vector<Record>& records) {
  std::vector<const Fields*> attrs;
  Fields features;
  for (const Record& record : records) {
    if (record.is<EventAttr>()) attrs.push_back(&record.fields());
    if (const auto* feature = record.as<Feature>()) features.set(feature->name, feature->value);
  }
  Lines lines{"========"};
  add_machine(lines, features);
  add_events(lines, attrs, features);
  add_times(lines, features["sample_time"]);
  lines.emplace_back("========");
  return lines;
}

}  // namespace perfpipe::script
