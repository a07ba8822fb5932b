#include "stacks/sites/generated_code.h"

#include <dwarf.h>
#include <elf.h>

#include "code/jit/body.h"
#include "stacks/unwind/aarch64/aarch64.h"
#include "stacks/unwind/x86_64/x86_64.h"

namespace perfpipe::sites {
namespace {

using runtimes::Frames;
using unwind::FramePointer;

// HotSpot's interpreter moves the return address to make room for locals, and saves its caller's
// stack pointer below its frame record. A compiled caller is unwound from that.
template <class Arch>
CfiRow hotspot_interpreter_row() {
  CfiRow row = Arch::frame_pointer_row();
  const DwarfExpression saved = {{DW_OP_breg0 + Arch::kFramePointer, static_cast<u64>(-8)},
                                 {.code = DW_OP_deref, .position = 2}};
  row.unusual =
      std::make_shared<CfiRow::Unusual>(CfiRow::Unusual{{}, {{Arch::kStackPointer, saved}}});
  return row;
}

// Whether the code has "push %rbp; mov %rsp, %rbp" near its start.
bool builds_own_frame(Bytes code) {
  constexpr size_t kLongestEntry = 128;
  return code.substr(0, kLongestEntry).find("\x55\x48\x89\xe5") != Bytes::npos;
}

}  // namespace

objects::Function GeneratedSymbols::as_written(std::string_view listed) {
  const auto source = runtime_ && style_.demangle ? runtime_->read_name(listed) : std::nullopt;
  if (!source || source->name.empty()) return {listed, {}, 0};
  const std::string name = source->name + std::string(style_.params ? source->parameters : "");
  return {texts_.copy(name), source->file, source->line};
}

Naming GeneratedSymbols::name(const Frame& frame) {
  if (!physical_) physical_ = as_written(function_.name);
  Naming naming =
      Naming::of_symbol({}, static_cast<u64>(*frame.dso_off) - function_.start, verified_);
  objects::Description& description = naming.description;
  description.physical = *physical_;
  if (!function_.body ||
      !(style_.lines || (style_.inlines && !function_.body->inline_record.empty()))) {
    return naming;
  }

  const auto positions = jit::positions_at(*function_.body, lookup_offset(frame) - function_.start);
  for (const jit::Position& position : positions) {
    const bool is_physical = &position == &positions.back();
    if (!is_physical && !style_.inlines) continue;
    objects::Function& function = is_physical
                                      ? description.physical
                                      : description.inlined.emplace_back(as_written(position.name));
    if (!style_.lines) continue;
    if (position.line != 0) function.line = position.line;
    if (!position.file.empty()) function.file = position.file;
  }
  return naming;
}

GeneratedRules::GeneratedRules(const jit::Function* function, Habits habits) : habits_(habits) {
  if (function == nullptr) return;
  start_ = function->start;
  size_ = function->size;
  body_ = function->body ? function->body : jit::body_of_python_trampoline(*function);
  is_interpreter_ = habits.frames == Frames::kHotSpot && function->name == "Interpreter";
  // .NET enters such code in the middle of a loop, and links its frame past the caller's.
  replaces_frame_ = function->name.ends_with("OSR]");
}

unwind::Rule GeneratedRules::rule_of(const Frame& frame) {
  const unwind::CodeAddress at{static_cast<u64>(*frame.dso_off), frame.interrupted};
  unwind::Rule by_habit = rule_by_habit(at);
  if (by_habit.frame_pointer == FramePointer::kKept &&
      (is_interpreter_ || !body_ || habits_.frames == Frames::kLinked)) {
    return by_habit;
  }
  const std::optional<unwind::Rule> from_body = rule_from_body(at);
  // Such a runtime may have a stub build a function's frame, which its instructions do not show.
  const bool is_believed =
      from_body && (habits_.frames != Frames::kLinked || builds_own_frame(body_->code));
  return is_believed ? *from_body : by_habit;
}

std::optional<unwind::Rule> GeneratedRules::rule_from_body(unwind::CodeAddress at) {
  const auto* architecture = body_ ? unwind::Architecture::of_machine(body_->machine) : nullptr;
  if (architecture == nullptr || architecture->read_code == nullptr) return std::nullopt;
  unwind::Rule rule;
  if (body_->code.size() == size_) {
    if (!reader_) reader_ = architecture->read_code(body_->code, start_);
    rule = reader_->rule_at(at, unwind::Extent{start_, start_ + size_});
    // What a reader remembers is many times the size of the code, and short code is soon read
    // again.
    constexpr u64 kWorthRemembering = 2048;
    if (size_ < kWorthRemembering) reader_.reset();
  }
  if (auto row = jit::unwind_row_at(*body_, at.lookup_address() - start_)) {
    rule.frame_pointer = architecture->frame_pointer_of(*row);
    rule.row = std::move(row);
    if (reader_) reader_->review(rule, at, unwind::Extent{start_, start_ + size_});
  }
  return rule.row ? std::optional(rule) : std::nullopt;
}

unwind::Rule GeneratedRules::rule_by_habit(unwind::CodeAddress at) const {
  unwind::Rule rule;
  const bool is_hotspot = habits_.frames == Frames::kHotSpot;
  if (is_interpreter_) {
    rule.frame_pointer = FramePointer::kKept;
    const u16 machine = body_ ? body_->machine : EM_NONE;
    if (machine == EM_X86_64) rule.row = hotspot_interpreter_row<unwind::X86_64>();
    if (machine == EM_AARCH64) rule.row = hotspot_interpreter_row<unwind::Aarch64>();
  } else if (replaces_frame_) {
    rule.frame_pointer = FramePointer::kOuter;
  } else if (is_hotspot && !habits_.preserves_frame_pointers.value_or(!at.interrupted)) {
    // Where the JVM's options are not known, one mark at the leaf stands for all.
    rule.frame_pointer = FramePointer::kNotKept;
  } else if (habits_.frames == Frames::kLinked ||
             (is_hotspot && habits_.preserves_frame_pointers)) {
    // An interrupt may come before the function has made its frame record.
    if (!at.interrupted) rule.frame_pointer = FramePointer::kKept;
  }
  return rule;
}

}  // namespace perfpipe::sites
