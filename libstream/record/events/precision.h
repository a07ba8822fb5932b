#pragma once

#include <functional>

#include "record/events/event.h"

namespace perfpipe::recorder {

// PMUs differ in what they demand of a precise event. This changes the attr to the first form that
// `is_accepted`, at the highest precision if the event has :P, and leaves it alone if there is
// none.
void fit_precision(Event& event, const std::function<bool(const Event&)>& is_accepted);

}  // namespace perfpipe::recorder
