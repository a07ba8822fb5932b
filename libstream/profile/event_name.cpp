#include "profile/event_name.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.h"

namespace perfpipe::profile {
namespace {

// Events are spelt "PMU/TERMS/MODIFIERS" or, with the same shape, "NAME/SETTINGS/MODIFIERS".
struct SlashedName {
  std::string_view head;
  std::string_view terms;
  std::string_view modifiers;

  static std::optional<SlashedName> parse(std::string_view event) {
    if (std::count(event.begin(), event.end(), '/') != 2) return std::nullopt;
    const std::string_view head = take_until(event, '/');
    const std::string_view terms = take_until(event, '/');
    return SlashedName{head, terms, event.substr(event.starts_with(':') ? 1 : 0)};
  }
};

bool is_core_type_pmu(std::string_view pmu) {
  constexpr std::array<std::string_view, 7> kPrefixes = {
      "cpu_core", "cpu_atom", "cpu_lowpower", "armv7_", "armv8_", "armv9_", "apple_"};
  return std::any_of(kPrefixes.begin(), kPrefixes.end(),
                     [&](std::string_view prefix) { return pmu.starts_with(prefix); });
}

// A raw code means different things to different cores, so only named events form a family.
bool starts_with_name(std::string_view terms) {
  const std::string_view first = take_until(terms, ',');
  const bool is_raw_code = first.starts_with('r') && parse_hex(first.substr(1));
  return !first.empty() && first.find('=') == first.npos && !is_raw_code;
}

std::string_view without_modifiers(std::string_view event) {
  const size_t colon = event.rfind(':');
  if (colon == event.npos) return event;
  const bool are_modifiers = event.find_first_not_of("ukhIGHpPSDWebR", colon + 1) == event.npos;
  return are_modifiers ? event.substr(0, colon) : event;
}

}  // namespace

std::string family_of(std::string_view event) {
  const auto name = SlashedName::parse(event);
  if (!name || !is_core_type_pmu(name->head) || !starts_with_name(name->terms)) {
    return std::string(event);
  }
  std::string family(name->terms.substr(0, name->terms.find(',')));
  if (!name->modifiers.empty()) family.append(":").append(name->modifiers);
  return family;
}

std::string bare_name_of(std::string_view event) {
  const auto name = SlashedName::parse(event);
  if (!name) return std::string(without_modifiers(event));
  const std::string head(name->head);
  if (starts_with_name(name->terms)) {
    const std::string_view first = name->terms.substr(0, name->terms.find(','));
    return head + '/' + std::string(without_modifiers(first)) + '/';
  }
  return head == "cpu" || is_core_type_pmu(head) ? head + '/' + std::string(name->terms) + '/'
                                                 : head;
}

bool answers_to(std::string_view event, std::string_view name) {
  const std::string family = family_of(event);
  return event == name || family == name || bare_name_of(event) == name ||
         bare_name_of(family) == name;
}

bool is_clock(std::string_view event) {
  const std::string name = bare_name_of(event);
  return name == "cpu-clock" || name == "task-clock";
}

}  // namespace perfpipe::profile
