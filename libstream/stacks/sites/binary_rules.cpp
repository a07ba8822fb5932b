#include "stacks/sites/binary_rules.h"

#include <algorithm>
#include <array>

namespace perfpipe::sites {
namespace {

using unwind::CodeAddress;
using unwind::FramePointer;
using unwind::Rule;

// Functions that begin a process, thread or fiber, where a stack may end with nothing missed.
constexpr auto kStartUpFunctions = std::to_array<std::string_view>(
    {"_start", "_start_c", "_dl_start_user", "_dlstart", "__libc_start_main",
     "__libc_start_main_impl", "__libc_start_call_main", "libc_start_main_stage2", "start_thread",
     "clone", "__clone", "clone3", "__clone3", "__start_context", "__startcontext", "thread_start",
     "make_fcontext"});

// The stack pointer has a rule of its own where the function is about to load another one.
bool replaces_stack_pointer(const CfiRow& row, u8 stack_pointer) {
  const auto is_it = [&](const auto& rule) { return rule.reg == stack_pointer; };
  return !row.is_signal_frame &&
         (std::any_of(row.saved.begin(), row.saved.begin() + row.saved_count, is_it) ||
          (row.unusual && std::ranges::any_of(row.unusual->registers, is_it)));
}

// The shared part of a PLT and the cold part of a function are jumped to, with the stack in use.
std::optional<unwind::Extent> extent_if_called(const BinaryCode::Function& function) {
  const bool is_jumped_to =
      function.name.starts_with('.') || function.name.find(".cold") != std::string_view::npos;
  return is_jumped_to ? std::nullopt : function.extent;
}

}  // namespace

BinaryRules::BinaryRules(objects::Binary& binary)
    : cfi_(binary.file(), [&binary] { return binary.debug_file(); }) {
  const auto* architecture = unwind::Architecture::of_machine(binary.file().machine());
  if (architecture == nullptr) return;
  code_.emplace(binary, *architecture);
  const bool is_go = binary.go_table() != nullptr || binary.file().section(".go.buildinfo");
  if (is_go && architecture->go_row != nullptr) go_.emplace(*code_, binary.go_table(), cfi_);
}

std::optional<CodeAddress> BinaryRules::address_of(const Frame* frame) const {
  return code_ && frame != nullptr ? code_->address_of(*frame) : std::nullopt;
}

Rule BinaryRules::rule_of(const Frame& frame) {
  if (!code_) return {};
  const auto at = address_of(&frame);
  if (!at) return {};
  // The code is read after the tables. Both are in cold memory, so the two waits should overlap.
  __builtin_prefetch(code_->before(at->ip).data());
  Rule rule = rule_at(*at);
  rule.has_only_chains = code_->architecture().walk == nullptr;
  if (at->interrupted) return rule;

  const Bytes before = code_->before(at->ip);
  const bool follows_call = before.empty() || code_->architecture().follows_call(before);
  const bool is_signal_frame = rule.is_signal_frame() && !go_;
  if (follows_call && !is_signal_frame) return rule;
  if (auto row = planted_row(*at, rule)) {
    rule = {.is_planted = true, .frame_pointer = FramePointer::kNotKept, .row = std::move(row)};
  } else {
    rule.may_be_returned_to = follows_call;
  }
  return rule;
}

// Kernels and runtimes make functions return to code that never called them.
std::optional<CfiRow> BinaryRules::planted_row(CodeAddress at, const Rule& rule) {
  const auto row_of = code_->architecture().planted_row;
  if (auto row = row_of != nullptr ? row_of(code_->from(at.ip)) : std::nullopt) return row;
  if (rule.is_root() || rule.is_signal_frame()) return rule.row;
  return role_at({at.ip, true}) == Role::kStartUp ? Rule::root().row : std::nullopt;
}

Rule BinaryRules::rule_at(CodeAddress at) {
  const ElfAddress address{at.lookup_address()};
  if (const auto row = cfi_.eh_frame_row_at(address)) return rule_from(*row, at);
  if (const auto row_of = code_->architecture().signal_return_row; row_of && at.interrupted) {
    const auto row = row_of(code_->before(at.ip), code_->from(at.ip));
    if (row) return rule_from(*row, at);
  }
  if (auto rule = go_ ? go_->rule_at(at) : std::nullopt) return *rule;
  // clone also runs in the thread that calls it, though not as a caller.
  if (at.interrupted ? cfi_.is_near_entry_point(address) && role_at(at) == Role::kStartUp
                     : role_at(at) == Role::kStartUp) {
    return Rule::root();
  }
  if (const auto row = cfi_.debug_frame_row_at(address)) return rule_from(*row, at);
  return rule_from_instructions(at);
}

Rule BinaryRules::rule_from(const CfiRow& row, CodeAddress at) {
  const unwind::Architecture& architecture = code_->architecture();
  Rule rule{.frame_pointer = architecture.frame_pointer_of(row), .row = row};
  if (architecture.walk == nullptr || row.is_outermost) return rule;
  rule.jumps_out = replaces_stack_pointer(row, architecture.stack_pointer);
  if (auto* reader = architecture.link_register ? code_->reader_at(at.lookup_address()) : nullptr) {
    reader->review(rule, at, extent_if_called(code_->function_at(at.lookup_address())));
  }
  if (rule.jumps_out || row.cfa_register != architecture.stack_pointer ||
      !may_have_switched_stacks(at)) {
    return rule;
  }
  // The CFI of swapcontext and its like goes on describing the stack that they have left.
  const auto function = code_->function_at(at.ip).extent;
  unwind::CodeReader* reader = code_->reader_at(at.ip);
  if (!function || reader == nullptr) return rule;
  const auto from_entry = reader->row_from_entry(at, *function);
  if (!from_entry || reader->row_by_stack_pointer(at, function)) return rule;
  return Rule::cut_off();
}

bool BinaryRules::may_have_switched_stacks(CodeAddress at) const {
  constexpr size_t kLongestSwitch = 128;
  return at.interrupted &&
         code_->architecture().may_have_switched_stacks(code_->before(at.ip, kLongestSwitch));
}

Rule BinaryRules::rule_from_instructions(CodeAddress at) {
  const u64 address = at.lookup_address();
  if (unwind::CodeReader* reader = code_->reader_at(address)) {
    const Rule rule = reader->rule_at(at, extent_if_called(code_->function_at(address)));
    return !rule.row && may_have_switched_stacks(at) ? Rule::cut_off() : rule;
  }
  Rule rule;
  if (at.interrupted && !code_->from(address).empty()) rule.frame_pointer = FramePointer::kNotKept;
  return rule;
}

std::optional<CfiRow> BinaryRules::spare_row(const Frame& frame) {
  const auto at = address_of(&frame);
  if (at && go_ && !cfi_.eh_frame_row_at(ElfAddress{at->lookup_address()}) && go_->is_go(*at)) {
    return go_->spare_row(*at);
  }
  unwind::CodeReader* reader = at ? code_->reader_at(at->lookup_address()) : nullptr;
  if (reader == nullptr) return std::nullopt;
  return reader->row_by_stack_pointer(*at,
                                      extent_if_called(code_->function_at(at->lookup_address())));
}

Role BinaryRules::role_of(const Frame& frame) {
  const auto at = address_of(&frame);
  return at ? role_at(*at) : Role::kOrdinary;
}

Role BinaryRules::role_at(CodeAddress at) {
  constexpr u64 kLongestExit = 10;
  const auto [name, extent] = code_->function_at(at.lookup_address());
  if (name == "main") return Role::kMain;
  const auto ends_thread = [&](std::optional<unwind::Extent> code) {
    return code && !at.interrupted && code_->architecture().ends_thread(code_->bytes_of(*code));
  };
  const bool starts_up =
      std::ranges::find(kStartUpFunctions, name) != kStartUpFunctions.end() ||
      ends_thread(unwind::Extent{at.ip, at.ip + kLongestExit}) ||
      (name.empty() &&
       (cfi_.is_near_entry_point(ElfAddress{at.lookup_address()}) || ends_thread(extent)));
  return starts_up ? Role::kStartUp : Role::kOrdinary;
}

std::vector<FileOffset> BinaryRules::calls_to(const Frame& frame, FileOffset target) {
  const auto at = address_of(&frame);
  if (!at || code_->architecture().calls_to == nullptr) return {};
  const auto function = code_->function_at(at->lookup_address()).extent;
  if (!function) return {};
  // Within a segment, offsets are as far apart as addresses.
  const u64 start = static_cast<u64>(*frame.dso_off) - (at->ip - function->start);
  std::vector<FileOffset> calls;
  for (const u64 call : code_->architecture().calls_to(code_->bytes_of(*function), start,
                                                       static_cast<u64>(target))) {
    calls.push_back(FileOffset{call});
  }
  return calls;
}

std::vector<i64> BinaryRules::calls_in_callee(const Frame& frame) {
  const auto at = address_of(&frame);
  if (!at || code_->architecture().call_target == nullptr) return {};
  const auto target = code_->architecture().call_target(code_->before(at->ip), at->ip);
  if (!target) return {};
  const auto callee = code_->function_at(*target).extent;
  if (!callee) return {};
  const Bytes code = code_->bytes_of(*callee);
  std::vector<i64> distances;
  constexpr size_t kInstructionSize = 4;  // of the only architecture that asks
  for (size_t end = kInstructionSize; end <= code.size(); end += kInstructionSize) {
    if (code_->architecture().follows_call(code.substr(0, end))) {
      distances.push_back(static_cast<i64>(callee->start + end - at->ip));
    }
  }
  return distances;
}

std::optional<FileOffset> BinaryRules::skipped_caller(const Frame* inner, const Frame& frame,
                                                      const Frame* outer) {
  const auto at = address_of(&frame);
  if (!go_ || !at) return std::nullopt;
  const auto caller = go_->caller_of_switch(address_of(inner), *at, address_of(outer));
  if (!caller) return std::nullopt;
  return FileOffset{static_cast<u64>(*frame.dso_off) + (*caller - at->ip)};
}

}  // namespace perfpipe::sites
