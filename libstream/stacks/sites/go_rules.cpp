#include "stacks/sites/go_rules.h"

#include <algorithm>

namespace perfpipe::sites {
namespace {

using unwind::CodeAddress;
using unwind::FramePointer;
using unwind::Rule;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool starts_go_stack(std::string_view name) {
  return is_one_of(name, {"runtime.goexit", "runtime.mstart", "runtime.rt0_go"}) ||
         name.starts_with("_rt0_arm64_linux");
}

// This is for programs whose table does not say.
bool is_known_to_switch(std::string_view name) {
  return is_one_of(name, {"runtime.systemstack", "runtime.mcall", "runtime.morestack",
                          "runtime.asmcgocall", "runtime.cgocallback", "runtime.nanotime1",
                          "runtime.walltime", "runtime.walltime1", "runtime.vgetrandom1",
                          "runtime.clone", "runtime.gogo", "gogo", "time.now", "racecall"});
}

// A signal handler makes it look as if the interrupted instruction had called one of these.
bool is_injected(std::string_view name) {
  return is_one_of(name, {"runtime.asyncPreempt", "runtime.sigpanic", "runtime.debugCallV2"});
}

}  // namespace

std::optional<u32> GoRules::frame_size(u64 address) {
  if (table_ != nullptr) return table_->frame_size(ElfAddress{address});
  const auto row = cfi_.debug_frame_row_at(ElfAddress{address});
  const i32 pushed_by_call = code_.architecture().go_row(0, {}, {}).cfa_offset;
  const bool is_plain = row && row->cfa_register == code_.architecture().stack_pointer &&
                        row->cfa_offset >= pushed_by_call;
  return is_plain ? std::optional<u32>(row->cfa_offset - pushed_by_call) : std::nullopt;
}

std::optional<Rule> GoRules::rule_at(CodeAddress at) {
  const u64 address = at.lookup_address();
  const auto size = frame_size(address);
  if (!size) return std::nullopt;
  const BinaryCode::Function function = code_.function_at(address);
  if (starts_go_stack(function.name)) return Rule::root();
  if (is_known_to_switch(function.name) ||
      (table_ != nullptr && table_->writes_stack_pointer(ElfAddress{address}))) {
    auto rule = rule_after_switch(at, function);
    if (rule && function.name == "runtime.cgocallback" && !at.interrupted) {
      rule->row = row_past_c_code(*size);
      rule->jumps_out = rule->row.has_value();
    }
    if (rule) return rule;
  }

  const unwind::Architecture& architecture = code_.architecture();
  Rule rule{.row = at.interrupted
                       ? architecture.go_row(*size, code_.before(at.ip), code_.from(at.ip))
                       : architecture.go_row(*size, {}, {})};
  if (is_injected(function.name)) rule.row = architecture.go_injected_row(*rule.row);
  rule.frame_pointer = rule.row->has_frame_record ? FramePointer::kKept : FramePointer::kOuter;
  if (function.name == "runtime.newstack") {
    // From here the goroutine is given up, and may soon be running on another thread.
    const auto callee = callee_before(at);
    if (callee && is_one_of(callee->name, {"runtime.gopreempt_m", "runtime.goschedImpl",
                                           "runtime.preemptPark"})) {
      return Rule::cut_off();
    }
  }
  return rule;
}

// There is none if the function is still on the stack that it was called on.
std::optional<Rule> GoRules::rule_after_switch(CodeAddress at,
                                               const BinaryCode::Function& function) {
  unwind::CodeReader* reader = code_.reader_at(at.lookup_address());
  const auto row = reader != nullptr && function.extent
                       ? reader->row_from_entry(at, *function.extent)
                       : std::nullopt;
  if (function.name == "runtime.clone" && !at.interrupted) return Rule::root();
  if (row && row->cfa_register == code_.architecture().stack_pointer) return std::nullopt;
  // The scheduler runs on behalf of no goroutine, and Go's own profiles start it here.
  if (function.name == "runtime.mcall") return Rule::root();
  if (!row || is_one_of(function.name, {"runtime.gogo", "gogo", "runtime.clone"})) {
    return Rule::cut_off();
  }
  return Rule{.switched_stacks = true,
              .frame_pointer = row->has_frame_record ? FramePointer::kKept : FramePointer::kOuter,
              .row = {}};
}

// A callback runs on the goroutine that called C, below the frame of asmcgocall. Between the two is
// the address of systemstack_switch, which stands for asmcgocall and has a frame of the same size.
std::optional<CfiRow> GoRules::row_past_c_code(u32 size_of_callback) {
  constexpr u64 kPastPrologue = 8;
  const auto stand_in =
      table_ != nullptr ? table_->address_of("runtime.systemstack_switch") : std::nullopt;
  if (!stand_in) return std::nullopt;
  // A stand-in without a frame is only a return, and has ended by then.
  const u32 size = frame_size(static_cast<u64>(*stand_in) + kPastPrologue).value_or(0);
  CfiRow row = code_.architecture().go_row(size, {}, {});
  row.cfa_offset += code_.architecture().go_row(size_of_callback, {}, {}).cfa_offset;
  return row;
}

// This is the plain row of cgocallback, which holds where C has no goroutine for a caller.
std::optional<CfiRow> GoRules::spare_row(CodeAddress at) {
  const auto size = frame_size(at.lookup_address());
  const bool is_callback = code_.function_at(at.lookup_address()).name == "runtime.cgocallback";
  if (!size || !is_callback || at.interrupted) return std::nullopt;
  return code_.architecture().go_row(*size, {}, {});
}

std::optional<BinaryCode::Function> GoRules::callee_before(CodeAddress at) {
  if (at.interrupted) return std::nullopt;
  const auto target = code_.architecture().call_target(code_.before(at.ip), at.ip);
  return target ? std::optional(code_.function_at(*target)) : std::nullopt;
}

std::optional<u64> GoRules::caller_of_switch(std::optional<CodeAddress> inner, CodeAddress at,
                                             std::optional<CodeAddress> outer) {
  const auto [name, extent] = code_.function_at(at.lookup_address());
  // A function calls morestack before it has a frame, so more than one caller is skipped.
  if (!extent || name == "runtime.morestack") return std::nullopt;
  std::vector<u64> calls = all_calls_to(extent->start);

  if (const auto run = inner ? code_.function_at(inner->lookup_address()).extent : std::nullopt) {
    std::vector<u64> passing_it;
    for (size_t i = 0; i < calls.size(); ++i) {
      if (passes_function(calls[i], i > 0 ? calls[i - 1] : 0, run->start)) {
        passing_it.push_back(calls[i]);
      }
    }
    if (passing_it.size() == 1) return passing_it.front();
    if (!passing_it.empty()) calls = passing_it;
  }
  const auto skipped = outer ? callee_before(*outer) : std::nullopt;
  if (!skipped || !skipped->extent) return std::nullopt;
  std::erase_if(calls, [&](u64 call) {
    return call <= skipped->extent->start || call > skipped->extent->end;
  });
  return calls.size() == 1 ? std::optional(calls.front()) : std::nullopt;
}

const std::vector<u64>& GoRules::all_calls_to(u64 target) {
  const auto [calls, is_new] = calls_.try_emplace(target);
  if (!is_new) return calls->second;
  for (const elf::Section& section : code_.file().sections()) {
    if (!section.is_code() || !section.holds(target)) continue;
    calls->second = code_.architecture().calls_to(section.bytes, section.address, target);
  }
  return calls->second;
}

// A closure is built just before the call, or else is a constant that points to the function.
bool GoRules::passes_function(u64 call, u64 previous_call, u64 function) {
  constexpr u64 kReach = 256;
  const auto caller = code_.function_at(call - 1).extent;
  if (!caller) return false;
  const u64 start = std::max({call - kReach, caller->start, previous_call});
  if (!image_) image_.emplace(code_.file());
  return std::ranges::any_of(
      code_.architecture().addresses_taken(code_.bytes_of({start, call}), start), [&](u64 taken) {
        return taken == function ||
               image_->initial_pointer(ElfAddress{taken}) == ElfAddress{function};
      });
}

}  // namespace perfpipe::sites
