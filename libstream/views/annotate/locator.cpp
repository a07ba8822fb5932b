#include "views/annotate/locator.h"

#include <utility>

#include "base/text.h"

namespace perfpipe::annotate {
namespace {

// This bounds the memory that many short processes would take.
constexpr size_t kMostCachedAddresses = size_t{1} << 20;
constexpr objects::NameStyle kNameOnly{.inlines = false};
constexpr std::string_view kUnmapped = "the input does not say which file was mapped there";

std::string_view sentence_for(objects::Refusal refusal) {
  switch (refusal) {
    case objects::Refusal::kNone:  // It was overwritten after it had been found.
    case objects::Refusal::kChanged: return "the file has changed since it ran";
    case objects::Refusal::kUnreadable: return "the file that ran cannot be read";
    case objects::Refusal::kOtherHost:
      return "nothing shows that this host's file is the one that ran";
    default: return "the file that ran is missing; point --symfs or --debug-dir at it";
  }
}

}  // namespace

void Locator::begin(const Recording& recording) {
  current_.emplace(recording, finder_, places_.size());
  kept_.emplace_back(paths_, log_);
}

void Locator::note(const Record& record) {
  current_->processes.note(record);
  kept_.back().generated.note(record, current_->processes);
  if (const auto* list = record.as<BuildIdList>()) current_->build_ids.note(*list);
}

void Locator::rewrite(Sample& sample) {
  if (current_->by_process.size() > kMostCachedAddresses) current_->by_process.clear();
  stack_.clear();
  bool is_innermost = true;
  for (const StackEntry& entry : sample.stack) {
    const Frame& frame = *entry.frame;
    const bool is_caller = !frame.interrupted && !is_innermost;
    // Precise hardware gives the instruction itself, while the stack starts at the later interrupt.
    const bool is_precise = is_innermost && sample.exact_ip && sample.ip && frame.dso_off &&
                            !frame.kernel && !frame.jit && sample.mode != CpuMode::kKernel;
    const Address ip = is_precise ? *sample.ip : entry.ip - (is_caller ? 1 : 0);
    const Frame*& own = current_->by_process[{frame.id, sample.pid, ip}];
    if (own == nullptr) own = &frame_for(entry, ip, is_caller, sample);
    stack_.push_back({entry.ip, own});
    is_innermost &= frame.inlined;
  }
  sample.stack = stack_;
}

const Frame& Locator::frame_for(const StackEntry& entry, Address ip, bool is_caller,
                                const Sample& sample) {
  const Frame& frame = *entry.frame;
  Place place{.is_caller = is_caller};
  if (frame.inlined) {
    place.inlined = profile::Function::of(entry).name;
  } else {
    Routine routine{profile::Function::of(entry), frame.object->path};
    place.offset = frame.off ? *frame.off + ip - entry.ip : 0;
    if (frame.kernel) {
      defer_to_kernel(routine, frame);
    } else if (frame.jit || frame.object->is_anonymous()) {
      routine.start = frame.off ? entry.ip - *frame.off : 0;
      routine.why = "no jitdump holds this code; see RUNTIMES in perfpipe(7)";
      routine.find_code = [&generated = kept_.back().generated, pid = sample.pid, ip,
                           time = sample.time](Routine& wanted) {
        generated.find(wanted, pid, ip, time);
      };
    } else if (const auto address = find_in_file(routine, entry, ip, sample)) {
      place.offset = *address - routine.start;
    }
    routine.has_offsets = frame.off || routine.binary != nullptr;
    place.routine = number_of(std::move(routine));
  }

  const Frame*& known = current_->by_place[{frame.id, place.routine, place.offset}];
  if (known == nullptr) {
    Frame& copy = current_->frames.emplace_back(frame);
    copy.id = current_->frames.size() - 1;
    places_.push_back(std::move(place));
    known = &copy;
  }
  return *known;
}

std::optional<Locator::InFile> Locator::file_of(const StackEntry& entry, Address ip,
                                                const Sample& sample) {
  const Frame& frame = *entry.frame;
  const process::Region* region = current_->processes.process(sample.pid).space->find(ip);
  if (region != nullptr && region->object->path != frame.object->path) region = nullptr;
  const std::optional<u64> time =
      region != nullptr && region->mapped_at ? region->mapped_at : sample.time;
  if (frame.dso_off) {
    return InFile{*frame.object, FileOffset{static_cast<u64>(*frame.dso_off) + ip - entry.ip},
                  time};
  }
  if (region == nullptr) return std::nullopt;
  return InFile{current_->build_ids.completed(*region->object, time), region->offset_of(ip), time};
}

// The result is the address in the routine's file, if that is found.
std::optional<u64> Locator::find_in_file(Routine& routine, const StackEntry& entry, Address ip,
                                         const Sample& sample) {
  const Frame& frame = *entry.frame;
  routine.why = kUnmapped;
  const std::optional<InFile> file = file_of(entry, ip, sample);
  if (!file) return std::nullopt;
  objects::Found& found = current_->files.find(file->object, file->offset, file->mapped_at);
  std::optional<ElfAddress> address;
  const auto answer = finder_.ask_unchanged(found.binary, [&](objects::Binary& binary) {
    address = binary.file().address_of(file->offset);
    return address ? binary.describe(*address, kNameOnly) : objects::Description();
  });
  if (!answer) routine.why = sentence_for(found.refusal);
  if (!answer || !address) return std::nullopt;

  const objects::Description& code = *answer;
  const u64 offset = static_cast<u64>(*address) - static_cast<u64>(code.start);
  const bool is_same = code.size == 0 || !frame.off || offset == *frame.off + ip - entry.ip;
  // Merged samples come after all maps, of which a later one may have taken the address.
  if (!is_same && !frame.dso_off) return std::nullopt;
  if (!is_same && !code.physical.name.empty())
    routine.function.name = printable(code.physical.name);
  routine.binary = found.binary;
  routine.start = static_cast<u64>(code.start);
  routine.size = code.size;
  routine.why.clear();
  // DWARF alone may have named the function.
  if (code.size == 0 && frame.off)
    routine.start = static_cast<u64>(*address) - (*frame.off + ip - entry.ip);
  return static_cast<u64>(*address);
}

void Locator::defer_to_kernel(Routine& routine, const Frame& frame) {
  routine.why = "the kernel's file is not here; install its debug package, or use --debug-dir";
  const Origin& origin = current_->recording.origin();
  const ObjectId id = frame.object->kind() == ObjectKind::kKernel
                          ? ObjectId{"[kernel.kallsyms]", origin.kernel_build_id, {}}
                          : current_->build_ids.completed(*frame.object, std::nullopt);
  if (id.build_id.empty() || !routine.function.start) return;
  routine.find_code = [this, id, &origin = kept_.back().origin](Routine& wanted) {
    objects::Binary* binary = finder_.find(id, origin, std::nullopt).binary;
    if (binary == nullptr) return;
    // Static functions share names, but hardly their places within a page as well.
    const auto start = binary->address_of_symbol(wanted.function.name);
    if (!start ||
        (static_cast<u64>(*start) & profile::Function::kPageMask) != wanted.function.start) {
      wanted.why = "the kernel's file has no one function of that name";
      return;
    }
    wanted.binary = binary;
    wanted.start = static_cast<u64>(*start);
    wanted.size = binary->describe(*start, kNameOnly).size;
    wanted.why.clear();
  };
}

u32 Locator::number_of(Routine routine) {
  const std::string name =
      routine.binary != nullptr ? "" : routine.path + routine.function.key() + routine.why;
  const auto [known, is_new] =
      numbers_.try_emplace({routine.binary, routine.start, name}, routines_.size());
  if (is_new) routines_.push_back(std::move(routine));
  return known->second;
}

void Locator::finish() {
  const auto key_of = [](const Routine& routine) { return routine.path + routine.function.key(); };
  StringMap<std::vector<u32>> namesakes;
  for (u32 number = 0; number < routines_.size(); ++number) {
    if (routines_[number].why != kUnmapped) namesakes[key_of(routines_[number])].push_back(number);
  }
  for (Place& place : places_) {
    if (!place.inlined.empty() || routines_[place.routine].why != kUnmapped) continue;
    const Routine& routine = routines_[place.routine];
    const std::vector<u32>& candidates = namesakes[key_of(routine)];
    if (routine.function.start && candidates.size() == 1) place.routine = candidates.front();
  }
}

void Locator::with_code(u32 routine, const std::function<void(const Routine&)>& list) {
  Routine& wanted = routines_[routine];
  if (wanted.find_code) std::exchange(wanted.find_code, nullptr)(wanted);
  if (wanted.binary != nullptr) {
    const auto ask = [&](objects::Binary& /*binary*/) {
      list(wanted);
      return true;
    };
    if (finder_.ask_unchanged(wanted.binary, ask)) return;
    wanted.why = sentence_for(objects::Refusal::kChanged);
  }
  list(wanted);
}

}  // namespace perfpipe::annotate
