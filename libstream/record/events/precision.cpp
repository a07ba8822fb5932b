#include "record/events/precision.h"

namespace perfpipe::recorder {
namespace {

// Intel's PEBS wants guests left out. AMD's IBS cannot filter at all: it refuses that, and leaves
// out the kernel or the user only with its `swfilt` term.
std::vector<Event> forms_of(Event event) {
  constexpr u64 kSoftwareFilter = 1;  // in config2
  std::vector<Event> forms = {event};
  perf_event_attr& attr = event.attr;
  if (attr.exclude_guest && !event.names_guest_or_host) {
    attr.exclude_guest = 0;
    forms.push_back(event);
  }
  const bool may_be_ibs = attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_RAW;
  const bool has_filter = attr.exclude_user || attr.exclude_kernel || attr.exclude_hv;
  if (attr.precise_ip != 0 && may_be_ibs && has_filter) {
    attr.config2 |= kSoftwareFilter;
    forms.push_back(event);
  }
  return forms;
}

}  // namespace

void fit_precision(Event& event, const std::function<bool(const Event&)>& is_accepted) {
  const int least = event.attr.precise_ip;
  if (least == 0 && !event.wants_most_precise) return;
  Event wanted = event;
  for (int level = event.wants_most_precise ? int{kMostPrecise} : least; level >= least; --level) {
    wanted.attr.precise_ip = level;
    for (const Event& form : forms_of(wanted)) {
      if (!is_accepted(form)) continue;
      event.attr = form.attr;
      return;
    }
  }
}

}  // namespace perfpipe::recorder
