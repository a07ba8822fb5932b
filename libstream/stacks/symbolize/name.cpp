#include "stacks/symbolize/name.h"

namespace perfpipe::symbolize {
namespace {

constexpr size_t kMostBacklogBytes = size_t{8} << 20;

bool is_interrupt_entry(std::string_view kernel_function) {
  return kernel_function.starts_with("asm_sysvec_") || kernel_function.starts_with("asm_exc_") ||
         kernel_function == "asm_common_interrupt" || kernel_function == "el1h_64_irq" ||
         kernel_function == "el1h_64_sync";
}

Frame frame_of(Frame frame, const objects::Function& function, bool inlined) {
  frame.sym = function.name;
  frame.file = function.file;
  frame.line = function.line;
  frame.inlined = inlined;
  frame.gap &= !inlined;
  return frame;
}

}  // namespace

void Name::on_record(const Record& record) {
  if (backlog_.size_in_bytes() > kMostBacklogBytes) release();
  backlog_.empty() ? next_.on_record(record) : backlog_.push(record);
}

void Name::on_sample(Sample& sample) {
  if (would_wait(sample) && backlog_.size_in_bytes() <= kMostBacklogBytes) {
    return backlog_.push(sample);
  }
  if (!backlog_.empty()) release();
  pass_on(sample);
}

bool Name::would_wait(const Sample& sample) {
  // Kernel frames are innermost, so the leaf shows whether there are any.
  const SiteId leaf = sample.sites.front().site;
  if (awaited_ == nullptr && named_[leaf].frame_count == 0) awaited_ = sites_[leaf].symbols;
  if (awaited_ != nullptr && !awaited_->is_loading()) awaited_ = nullptr;
  return awaited_ != nullptr || ahead_.is_loading();
}

void Name::on_pause() {
  release();
  next_.on_pause();
}

void Name::on_end() {
  release();
  next_.on_end();
}

void Name::release() {
  awaited_ = nullptr;
  backlog_.drain([this](const Record& record) { next_.on_record(record); },
                 [this](Sample& sample) { pass_on(sample); });
}

void Name::pass_on(Sample& sample) {
  const u64 count = sample.count.value_or(1);
  const u64 number = ++summary_.samples_named;
  summary_.samples_written += count;
  const std::span<Named> by_site = named_.first(sites_.size());
  std::span<StackEntry> room = stack_;
  size_t depth = 0;
  // A kernel chain does not mark where an interrupt came in. Only the names show it.
  bool was_interrupted = false;
  for (const auto [ip, site] : sample.sites) {
    const Named& known = by_site[static_cast<size_t>(site)];
    const Named& named =
        known.frame_count == 0 || was_interrupted ? look_up(site, was_interrupted) : known;
    was_interrupted = named.enters_interrupt;
    if (named.tally != nullptr) named.tally->add(number, count);
    const size_t end = depth + named.frame_count;
    if (end > room.size()) {
      stack_.resize(2 * end);
      room = stack_;
    }
    FrameRef frame = named.innermost;
    room[depth++] = {ip, frame};
    while (depth < end) room[depth++] = {ip, ++frame};
  }
  sample.stack = room.first(depth);
  sample.sites = {};
  next_.on_sample(sample);
}

[[gnu::noinline]] const Name::Named& Name::look_up(SiteId id, bool was_interrupted) {
  Named& named = was_interrupted ? named_as_interrupted_[id] : named_[id];
  if (named.frame_count == 0) named = name(id, was_interrupted);
  return named;
}

Name::Named Name::name(SiteId id, bool was_interrupted) {
  const sites::Site& site = sites_[id];
  Frame frame = site.frame;
  Named named;
  bool is_verified = true;
  new_frames_.clear();
  if (site.symbols != nullptr) {
    frame.interrupted |= was_interrupted && frame.kernel;
    const sites::Naming naming = was_interrupted ? site.symbols->name(frame) : ahead_.take(id);
    frame.why = naming.why;
    if (naming.fn_off || naming.why.empty()) frame.fn_off = naming.fn_off;
    if (const objects::Function& physical = naming.description.physical; !physical.name.empty()) {
      named.enters_interrupt = frame.kernel && is_interrupt_entry(physical.name);
      is_verified = naming.verified;
      frame.off = naming.off;
      if (!frame.interrupted && !ids_on_all_frames_) {
        frame.object = &without_identity(*frame.object);
        frame.dso_off.reset();
      }
      for (const objects::Function& function : naming.description.inlined) {
        if (!function.name.empty()) new_frames_.push_back(frame_of(frame, function, true));
      }
      frame = frame_of(frame, physical, false);
    }
  }
  named.tally = summary_.tally_of(frame, is_verified);
  new_frames_.push_back(frame);
  for (Frame& added : new_frames_) added.id = frame_count_++;
  named.innermost = frames_.copy(std::span<const Frame>(new_frames_)).data();
  named.frame_count = new_frames_.size();
  return named;
}

const ObjectId& Name::without_identity(const ObjectId& object) {
  const ObjectId*& plain = without_identity_[&object];
  if (plain == nullptr) plain = &sites_.keep(ObjectId{object.path, {}, {}});
  return *plain;
}

}  // namespace perfpipe::symbolize
