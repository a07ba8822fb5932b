#include "views/datatype/attributor.h"

#include <elf.h>

#include <algorithm>

namespace perfpipe::datatype {

Attribution Attributor::attribute(const Sample& sample) {
  Attribution result;
  result.hit.why = Why::kNoObject;
  if (sample.stack.empty()) return result;
  const Frame* frame = sample.stack.front().frame;
  // Precise hardware gives the instruction itself, while the stack starts at the later interrupt.
  const Address ip = sample.ip.value_or(sample.stack.front().ip);
  const auto skid = static_cast<i64>(ip - sample.stack.front().ip);
  const EventKind event = event_kind(sample, current_->recording.attr_of(sample.event));
  result.object_path = frame->object->path;

  // A chain may start with the user's frames even though the sample is the kernel's.
  if (sample.mode == CpuMode::kKernel || sample.mode == CpuMode::kGuestKernel) {
    result.hit.why = Why::kKernel;
    return result;
  }
  const auto [entry, is_new] = current_->sites.try_emplace({frame->id, skid, event.timing});
  FrameSite& known = entry->second;
  if (is_new) known = analyse_frame(*frame, skid, sample, event.timing);

  result.hit.why = known.why;
  if (known.site != nullptr) {
    const bool has_address = event.timing != Timing::kTimer && sample.addr.value_or(0) != 0;
    result.hit = resolve(*known.program, *known.site,
                         {event, ip, has_address ? sample.addr : std::nullopt, &sample.regs});
    result.is_exact = known.site->is_exact;
  }
  if (log_.enabled(Topic::kTypeProfile)) trace(known, result.hit);
  return result;
}

Attributor::FrameSite Attributor::analyse_frame(const Frame& frame, i64 skid, const Sample& sample,
                                                Timing timing) {
  const auto failure = [](Why why) { return FrameSite{why, nullptr, nullptr, {}}; };
  log_.debug(Topic::kTypeProfile, "{} at {}+{:#x} in {}", sample.event,
             frame.sym.empty() ? "?" : frame.sym, frame.off.value_or(0), frame.object->path);
  const std::string& arch = current_->recording.origin().arch;
  if (!arch.empty() && arch != "x86_64") return failure(Why::kOtherArchitecture);
  if (timing == Timing::kNone) return failure(Why::kNotDataEvent);
  if (frame.kernel) return failure(Why::kKernel);
  if (frame.jit || !frame.dso_off || !frame.object->is_file()) return failure(Why::kNoObject);

  Object* object = object_of(frame, sample);
  if (object == nullptr) return failure(Why::kNoFile);
  if (object->why != Why::kNone) return failure(object->why);
  Program& program = *object->program;
  // A sampled address that is not in the frame's file has left that file's code.
  const auto address =
      object->file->address_of(FileOffset{static_cast<u64>(*frame.dso_off) + skid});
  if (!address) return failure(Why::kNoObject);
  const types::FunctionScopes* function = program.variables().function_at(*address);
  if (function == nullptr) return failure(Why::kNoDebugInfo);

  const auto [site, is_new] = object->sites.try_emplace({*address, timing});
  if (is_new) {
    const auto [analysis, is_first] = object->functions.try_emplace(function, program, *function);
    if (is_first && log_.enabled(Topic::kTypeProfile)) analysis->second.trace(log_);
    site->second = analyse_site(analysis->second, *address, timing, log_);
  }
  return {Why::kNone, &program, &site->second, {}};
}

Attributor::Object* Attributor::object_of(const Frame& frame, const Sample& sample) {
  const auto [known, is_new] = current_->objects.try_emplace(frame.object->key());
  if (!is_new) return known->second;
  objects::Binary* binary =
      finder_.find(*frame.object, current_->recording.origin(), sample.time).binary;
  if (binary == nullptr) return nullptr;

  Object& object = *(known->second = &objects_[binary]);
  if (object.file != nullptr) return &object;
  object.file = &binary->file();
  if (object.file->machine() != EM_X86_64 || object.file->word_size() != sizeof(u64)) {
    object.why = Why::kOtherArchitecture;
  } else if (elf::File* debug = binary->debug_file();
             debug != nullptr && debug->dwarf() != nullptr) {
    object.program = std::make_unique<Program>(*object.file, *debug);
  } else {
    object.why = Why::kNoDebugInfo;
  }
  return &object;
}

// Each outcome at an address is told once.
void Attributor::trace(FrameSite& known, const Hit& hit) const {
  const std::pair outcome(hit.part, hit.why);
  if (std::count(known.traced.begin(), known.traced.end(), outcome) != 0) return;
  known.traced.push_back(outcome);
  const std::string at =
      known.site != nullptr ? fmt::format(" at {:#x}", static_cast<u64>(known.site->ip)) : "";
  if (hit) {
    log_.say("  found{}: {} +{:#x} ({})", at, hit.whole->type().name, hit.offset, hit.part->path());
  } else {
    log_.say("  no type{}: {}: {}", at, explain(hit.why).name, explain(hit.why).meaning);
  }
}

}  // namespace perfpipe::datatype
