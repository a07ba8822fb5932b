#include "views/datatype/attributor.h"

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
  if (is_new || (known.object != nullptr && known.object->binary().has_changed()))
    known = analyse_frame(*frame, skid, sample, event.timing);

  result.hit.why = known.why;
  if (known.site != nullptr) {
    const bool has_address = event.timing != Timing::kTimer && sample.addr.value_or(0) != 0;
    const auto [hit, address, is_store] =
        resolve(known.object->program(), *known.site,
                {event, ip, has_address ? sample.addr : std::nullopt, &sample.regs});
    result.hit = hit;
    result.address = address;
    result.is_exact = known.site->is_exact;
    result.is_store = is_store;
    result.accessor = {&known.object->binary(), known.site->instruction.address};
  }
  if (log_.enabled(Topic::kTypeProfile)) trace(known, result.hit);
  return result;
}

Hit Attributor::touched_by(const Accessor& accessor) {
  const auto& [binary, address] = accessor;
  TypedBinary& object = typed(*binary);
  const Site* site = object.site_at(address, Timing::kFault);
  if (site == nullptr) return {.why = Why::kNoDebugInfo};
  const Registers none;
  return resolve(object.program(), *site, {{Timing::kFault}, static_cast<u64>(address), {}, &none})
      .hit;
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

  const FileOffset offset{static_cast<u64>(*frame.dso_off) + skid};
  const auto analyse = [&](objects::Binary& binary) {
    TypedBinary& object = typed(binary);
    if (object.why() != Why::kNone) return failure(object.why());
    // A sampled address that is not in the frame's file has left that file's code.
    const auto address = binary.file().address_of(offset);
    if (!address) return failure(Why::kNoObject);
    const Site* site = object.site_at(*address, timing);
    return site != nullptr ? FrameSite{Why::kNone, &object, site, {}} : failure(Why::kNoDebugInfo);
  };
  objects::Found& found = current_->files.find(*frame.object, *frame.dso_off, sample.time);
  return finder_.ask_unchanged(found.binary, analyse).value_or(failure(Why::kNoFile));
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
