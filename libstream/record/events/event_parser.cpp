#include "record/events/event_parser.h"

#include <linux/hw_breakpoint.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "record/events/generic_events.h"

namespace perfpipe::recorder {
namespace {

using Events = std::vector<Event>;

constexpr std::string_view kModifiers = "ukhpPGHIDe";
constexpr std::string_view kBreakpointPrefix = "mem:";

bool contains(std::string_view text, char letter) { return text.find(letter) != text.npos; }

bool consists_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == text.npos;
}

std::optional<u64> parse_value(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X") ? parse_hex(text)
                                                          : parse_number<u64>(text);
}

std::optional<GenericEvent> find_generic_or_raw(std::string_view name) {
  const auto raw = name.starts_with('r') ? parse_hex(name.substr(1)) : std::nullopt;
  return raw ? GenericEvent{std::string(name), PERF_TYPE_RAW, *raw} : find_generic_event(name);
}

// This splits at the commas that are neither in braces nor between a PMU's slashes.
std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> items;
  size_t start = 0;
  bool in_braces = false;
  bool in_terms = false;
  for (size_t at = 0; at < list.size(); ++at) {
    const bool is_length = at + 1 < list.size() && std::isdigit(static_cast<u8>(list[at + 1])) != 0;
    if (list[at] == '{' || list[at] == '}') in_braces = list[at] == '{';
    if (list[at] == '/' && !is_length) in_terms = !in_terms;  // as in mem:ADDRESS/8
    if (list[at] == ',' && !in_braces && !in_terms) {
      items.push_back(trimmed(list.substr(start, at - start)));
      start = at + 1;
    }
  }
  items.push_back(trimmed(list.substr(start)));
  return items;
}

// An event is typed as NAME[/TERMS/][:MODIFIERS].
struct Spelling {
  std::string_view whole;
  std::string_view name;
  std::string_view terms;
  std::string_view modifiers;
  bool has_terms = false;

  explicit Spelling(std::string_view text) : whole(text), name(text) {
    if (std::ranges::count(text, '/') >= 2) {
      const size_t close = text.rfind('/');
      const size_t open = text.rfind('/', close - 1);
      name = text.substr(0, open);
      terms = text.substr(open + 1, close - open - 1);
      modifiers = text.substr(close + 1);
      if (modifiers.starts_with(':')) modifiers.remove_prefix(1);
      has_terms = true;
    } else if (const size_t colon = text.rfind(':');
               colon != text.npos && consists_of(text.substr(colon + 1), kModifiers)) {
      name = text.substr(0, colon);
      modifiers = text.substr(colon + 1);
    }
  }
};

[[noreturn]] void refuse_modifiers(std::string_view letters) {
  throw UsageError("unknown modifiers '{}': use u, k, h, G, H, I, D, e, P or up to three p",
                   letters);
}

void apply_modifiers(Event& event, std::string_view letters) {
  if (letters.empty()) return;
  perf_event_attr& attr = event.attr;
  const size_t precision = attr.precise_ip + std::ranges::count(letters, 'p');
  if (!consists_of(letters, kModifiers) || precision > kMostPrecise) refuse_modifiers(letters);
  if (letters.find_first_of("ukh") != letters.npos) {
    // A group's modes add to those of a member.
    const bool adds = std::exchange(event.names_its_modes, true);
    attr.exclude_user = !contains(letters, 'u') && (!adds || attr.exclude_user);
    attr.exclude_kernel = !contains(letters, 'k') && (!adds || attr.exclude_kernel);
    attr.exclude_hv = !contains(letters, 'h') && (!adds || attr.exclude_hv);
  }
  attr.precise_ip = precision;
  event.wants_most_precise |= contains(letters, 'P');
  if (letters.find_first_of("GH") != letters.npos) {
    event.names_guest_or_host = true;
    attr.exclude_guest = !contains(letters, 'G');
    attr.exclude_host = !contains(letters, 'H');
  } else if (precision > 0 || event.wants_most_precise) {
    attr.exclude_guest = !attr.exclude_host;  // precise sampling cannot follow into a guest
  }
  attr.exclude_idle |= contains(letters, 'I');
  attr.pinned |= contains(letters, 'D') && !event.follows_a_leader();
  attr.exclusive |= contains(letters, 'e') && !event.follows_a_leader();
}

Event make_event(std::string_view name, u32 type, u64 config) {
  Event event;
  event.name = name;
  event.attr.type = type;
  event.attr.config = config;
  return event;
}

// "ADDRESS[/LENGTH][:rwx]"
Event parse_breakpoint(const Spelling& spelling) {
  std::string_view access = spelling.name.substr(kBreakpointPrefix.size());
  std::string_view length_text = take_until(access, ':');
  const auto address = parse_value(take_until(length_text, '/'));
  if (access.empty()) access = "rw";
  const bool executes = access == "x";
  const u64 usual_length = executes ? sizeof(long) : size_t{HW_BREAKPOINT_LEN_4};
  const auto length = length_text.empty() ? usual_length : parse_value(length_text);
  if (!address || !length || !(executes || consists_of(access, "rw"))) {
    throw UsageError("'{}' is not of the form mem:ADDRESS[/LENGTH][:r|w|rw|x]", spelling.whole);
  }
  Event event = make_event(spelling.whole, PERF_TYPE_BREAKPOINT, 0);
  event.attr.bp_addr = *address;
  event.attr.bp_len = *length;
  event.attr.bp_type = (contains(access, 'r') ? HW_BREAKPOINT_R : 0) |
                       (contains(access, 'w') ? HW_BREAKPOINT_W : 0) |
                       (executes ? HW_BREAKPOINT_X : 0);
  return event;
}

class Parser {
 public:
  explicit Parser(const EventSources& sources) : sources_(sources) {
    for (const Pmu& pmu : sources.pmus) {
      if (pmu.is_core_type()) core_types_.push_back(&pmu);
    }
    if (core_types_.size() == 1) core_types_.clear();
    std::ranges::sort(core_types_, {}, [](const Pmu* pmu) { return pmu->cpus().front(); });
  }

  Events parse_list(std::string_view list) const {
    Events events;
    for (const std::string_view item : split_list(list)) {
      std::ranges::move(item.starts_with('{') ? parse_group(item) : parse_event(item),
                        std::back_inserter(events));
    }
    return events;
  }

 private:
  Events parse_group(std::string_view text) const {
    const size_t close = text.find('}');
    if (close == text.npos || contains(text.substr(1), '{')) {
      throw UsageError("the braces in '{}' do not make a group", text);
    }
    std::string_view modifiers = text.substr(close + 1);
    if (modifiers.starts_with(':')) modifiers.remove_prefix(1);
    const Events members = parse_list(text.substr(1, close - 1));

    // A group cannot span kinds of core, so each kind gets a group of the members that it has.
    std::vector<CpuList> places;
    for (const Event& member : members) {
      if (!member.cpus.empty() && std::ranges::count(places, member.cpus) == 0) {
        places.push_back(member.cpus);
      }
    }
    if (places.empty()) places.emplace_back();
    Events events;
    for (const CpuList& cpus : places) {
      const size_t leader = events.size();
      for (Event member : members) {
        if (!member.cpus.empty() && member.cpus != cpus) continue;
        member.cpus = cpus;
        member.group_size = events.size() == leader ? 1 : 0;
        apply_modifiers(member, modifiers);
        events.push_back(std::move(member));
      }
      events[leader].group_size = events.size() - leader;
    }
    return events;
  }

  Events parse_event(std::string_view text) const {
    const Spelling spelling(text);
    Events events;
    const auto pmu = std::ranges::find(sources_.pmus, spelling.name, &Pmu::name);
    if (spelling.has_terms && pmu != sources_.pmus.end()) {
      events.push_back(on_pmu(*pmu, spelling.whole, spelling.terms));
    } else {
      events = look_up(spelling);
      for (Event& event : events) apply_terms(event, nullptr, spelling.terms);
    }
    if (events.empty()) throw UsageError("unknown event '{}': --list shows them all", text);
    for (Event& event : events) apply_modifiers(event, spelling.modifiers);
    return events;
  }

  Events look_up(const Spelling& spelling) const {
    if (spelling.name.starts_with(kBreakpointPrefix)) return {parse_breakpoint(spelling)};
    if (contains(spelling.name, ':')) return tracepoints(spelling);
    const auto generic = find_generic_or_raw(spelling.name);
    if (generic && (generic->type == PERF_TYPE_SOFTWARE || core_types_.empty())) {
      return {make_event(spelling.whole, generic->type, generic->config)};
    }
    const std::vector<const Pmu*> pmus = generic ? core_types_ : pmus_that_have(spelling.name);
    Events events;
    for (const Pmu* pmu : pmus) {
      const std::string name = pmus.size() == 1 ? std::string(spelling.whole)
                                                : fmt::format("{}/{}/{}", pmu->name(),
                                                              spelling.name, spelling.modifiers);
      events.push_back(on_pmu(*pmu, name, generic ? "" : spelling.name));
      if (generic) apply_generic(events.back(), *pmu, *generic);
    }
    return events;
  }

  std::vector<const Pmu*> pmus_that_have(std::string_view event_name) const {
    std::vector<const Pmu*> pmus;
    for (const Pmu& pmu : sources_.pmus) {
      if (pmu.terms_of(event_name)) pmus.push_back(&pmu);
    }
    return pmus;
  }

  Events tracepoints(const Spelling& spelling) const {
    std::string_view name = spelling.name;
    const std::string system(take_until(name, ':'));
    if (find_generic_event(system)) refuse_modifiers(name);
    Events events;
    for (const std::string& tracepoint : sources_.tracefs.find(system, std::string(name))) {
      Event event =
          make_event(tracepoint, PERF_TYPE_TRACEPOINT, sources_.tracefs.id_of(tracepoint));
      event.name[event.name.find('/')] = ':';
      event.name += spelling.whole.substr(spelling.name.size());
      event.tracepoint = tracepoint;
      events.push_back(std::move(event));
    }
    return events;
  }

  Event on_pmu(const Pmu& pmu, std::string_view name, std::string_view terms) const {
    Event event = make_event(name, pmu.type(), 0);
    event.cpus = pmu.cpus();
    apply_terms(event, &pmu, terms);
    return event;
  }

  void apply_terms(Event& event, const Pmu* pmu, std::string_view terms) const {
    for (std::string_view value_text : split(terms, ',')) {
      const bool has_value = contains(value_text, '=');
      const std::string_view term = trimmed(take_until(value_text, '='));
      if (term == "name") {
        event.name = value_text;
        continue;
      }
      const auto value = has_value ? parse_value(trimmed(value_text)) : 1;
      if (!value) throw UsageError("the term {} takes a number, not '{}'", term, value_text);
      if (term == "period" || term == "freq") {
        event.attr.freq = term == "freq";
        event.attr.sample_period = *value;
      } else if (pmu == nullptr || !(pmu->set(event.attr, term, *value) ||
                                     (!has_value && apply_event_name(event, *pmu, term)))) {
        throw UsageError("unknown term '{}' in '{}'", term, event.name);
      }
    }
  }

  // A term can name an event, as in "cpu_core/cycles/".
  bool apply_event_name(Event& event, const Pmu& pmu, std::string_view name) const {
    const bool is_core = pmu.is_core_type() || pmu.type() == PERF_TYPE_RAW;
    if (const auto terms = pmu.terms_of(name)) {
      for (const std::string_view term : split(*terms, ',')) {
        if (!term.ends_with("=?")) apply_terms(event, &pmu, term);  // those are the user's to give
      }
      return true;
    }
    const auto generic = find_generic_or_raw(name);
    if (!generic ||
        (generic->type != PERF_TYPE_RAW && (!is_core || generic->type == PERF_TYPE_SOFTWARE)))
      return false;
    apply_generic(event, pmu, *generic);
    return true;
  }

  void apply_generic(Event& event, const Pmu& pmu, const GenericEvent& generic) const {
    event.attr.config = generic.config;
    if (generic.type == PERF_TYPE_RAW) return;
    event.attr.type = generic.type;
    if (!core_types_.empty()) event.attr.config |= u64{pmu.type()} << PERF_PMU_TYPE_SHIFT;
  }

  const EventSources& sources_;
  std::vector<const Pmu*> core_types_;  // empty unless the CPU is hybrid
};

}  // namespace

std::vector<Event> parse_events(std::string_view list, const EventSources& sources) {
  return Parser(sources).parse_list(list);
}

}  // namespace perfpipe::recorder
