#include "stacks/symbolize/outsiders.h"

namespace perfpipe::symbolize {
namespace {

constexpr std::string_view kIdleComm = "swapper";

bool shows_idle_task(std::string_view function) {
  return function == "do_idle" || function == "cpu_startup_entry" || function == "cpu_idle";
}

// Without callers, only the name of the leaf can tell, such as `intel_idle` or `native_safe_halt`.
bool may_be_idling(std::string_view leaf) {
  return leaf.empty() || leaf.find("idle") != leaf.npos || leaf.find("halt") != leaf.npos;
}

}  // namespace

void Outsiders::on_record(const Record& record) {
  if (record.stamp().pid == 0) {
    const auto* comm = record.as<Comm>();
    has_seen_any_ |= (comm != nullptr && comm->is_exec) || record.is<Exit>();
  }
  next_.on_record(record);
}

void Outsiders::on_sample(Sample& sample) {
  if (sample.pid == 0 && sample.comm == kIdleComm && is_outsider(sample)) sample.comm = kComm;
  next_.on_sample(sample);
}

bool Outsiders::is_outsider(const Sample& sample) {
  bool is_proven = false;
  for (const StackEntry& entry : sample.stack) {
    const Frame& frame = *entry.frame;
    if (shows_idle_task(frame.sym)) return false;
    is_proven |= (!frame.kernel && entry.ip != 0) || frame.sym == "kthread";
  }
  has_seen_any_ |= is_proven;
  return is_proven || (has_seen_any_ && !sample.stack.empty() &&
                       !may_be_idling(sample.stack.front().frame->sym));
}

}  // namespace perfpipe::symbolize
