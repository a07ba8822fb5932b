#include "stacks/track/jit_space.h"

#include "base/text.h"

namespace perfpipe::track {
namespace {

// Memory has no file offsets, so the address stands for one.
SiteId site_in(Image& image, unwind::CodeAddress address) {
  return image.site_at(FileOffset{address.ip}, address.interrupted);
}

}  // namespace

JitSpace::JitSpace(const Origin& origin, sites::Library& library, sites::SiteTable& sites)
    : sites_(sites),
      style_(library.settings().style),
      search_{library.settings().paths, origin, library.log()},
      lives_({[this](const Mapping& mapping) {
        return jit::is_foreign_code(mapping, search_.paths.symfs);
      }}) {}

void JitSpace::note(const Record& record, process::Table& processes) {
  lives_.note(record, processes);
  const auto* feature = record.as<Feature>();
  if (feature == nullptr || feature->name != "cmdline") return;
  // pcap-rec leaves out the command's arguments, so a "java" at the end says nothing.
  bool follows_java = false;
  for (const Value& word : feature->value.elements()) {
    if (follows_java && !command_preserves_frame_pointers_.value_or(false)) {
      command_preserves_frame_pointers_ = word.text() == jit::kPreserveFramePointer;
    }
    has_asked_for_lists_ |= word.text() == "--jit";
    follows_java |= base_name(word.text()) == "java";
  }
}

SiteId JitSpace::site_at(const process::Process& process, const ObjectId& memory,
                         unwind::CodeAddress address, std::optional<u64> time) {
  jit::Life& life = life_at_hand(process);
  const jit::Match match = find(life, address, time);
  return site_in(match.function ? image_of(match) : unnamed_image(life, memory, match.why),
                 address);
}

jit::Life& JitSpace::life_at_hand(const process::Process& process) {
  return pinned_ != nullptr ? *pinned_ : *lives_.find_or_begin(process);
}

bool JitSpace::may_have_generated(i32 pid, Address address) const {
  const jit::Life* life = pinned_ != nullptr ? pinned_ : lives_.find(pid).get();
  return life != nullptr && life->may_have_generated(address);
}

std::optional<SiteId> JitSpace::listed_site_at(const process::Process& process,
                                               unwind::CodeAddress address,
                                               std::optional<u64> time) {
  const jit::Match match = find(life_at_hand(process), address, time);
  return match.function ? std::optional(site_in(image_of(match), address)) : std::nullopt;
}

jit::Match JitSpace::find(jit::Life& life, unwind::CodeAddress address, std::optional<u64> time) {
  // In psym's own output, a sample may come after the exec that ended its life.
  if (time && *time < life.started_at) return {.why = jit::why::kNoList};
  jit::Lists& lists = lists_of(life);
  lists.begin({time.value_or(0)});
  return lists.find(address.lookup_address(), time);
}

Image& JitSpace::image_of(const jit::Match& match) {
  const auto [entry, is_new] =
      match.lists->numbers.try_emplace({match.function, match.is_doubtful}, named_.size());
  if (!is_new) return named_[entry->second];

  jit::Life& life = match.lists->life();
  sites::Site model;
  model.frame.jit = true;
  model.frame.doubtful = match.is_doubtful;
  model.frame.object = &sites_.keep({jit::path_of_list(life, match.format), {}, {}});
  model.symbols = &sites_.make_source<sites::GeneratedSymbols>(*match.function, life.runtime,
                                                               match.is_verified, style_, names_);
  model.rules = &sites_.make_source<sites::GeneratedRules>(match.function, habits_of(life));
  return named_.emplace_back(sites_, model);
}

Image& JitSpace::unnamed_image(jit::Life& life, const ObjectId& memory, std::string_view why) {
  const sites::GeneratedRules::Habits habits = habits_of(life);
  const std::tuple key(&memory, why, habits.frames, habits.preserves_frame_pointers);
  if (const auto known = unnamed_.find(key); known != unnamed_.end()) return known->second;
  sites::Site model;
  model.frame.jit = true;
  model.frame.why = why;
  model.frame.object = &sites_.keep({memory.path, {}, {}});
  model.rules = &sites_.make_source<sites::GeneratedRules>(nullptr, habits);
  return unnamed_.try_emplace(key, sites_, model).first->second;
}

sites::GeneratedRules::Habits JitSpace::habits_of(jit::Life& life) {
  if (life.runtime == nullptr) return {};
  std::optional<bool> seen = lists_of(life).preserves_frame_pointers();
  // --jit gives a JVM the option and the agent together, and the agent's jitdump shows that it did.
  if (!seen && has_asked_for_lists_ && life.jitdump) seen = true;
  return {life.runtime->frames, seen ? seen : command_preserves_frame_pointers_};
}

}  // namespace perfpipe::track
