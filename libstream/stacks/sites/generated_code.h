#pragma once

#include "base/arena.h"
#include "code/jit/function.h"
#include "runtimes/runtime.h"
#include "stacks/sites/code_rules.h"
#include "stacks/sites/symbol_source.h"
#include "stacks/unwind/architecture.h"

namespace perfpipe::sites {

// The names of one function that a runtime generated. A frame's `dso_off` is its address.
class GeneratedSymbols final : public SymbolSource {
 public:
  // `runtime` is null if it is not known. `texts` keeps the names.
  GeneratedSymbols(jit::Function function, const runtimes::Runtime* runtime, bool verified,
                   const objects::NameStyle& style, Arena& texts)
      : function_(std::move(function)),
        runtime_(runtime),
        verified_(verified),
        style_(style),
        texts_(texts) {}

  Naming name(const Frame& frame) override;

 private:
  objects::Function as_written(std::string_view listed);

  jit::Function function_;
  const runtimes::Runtime* runtime_;
  bool verified_;
  const objects::NameStyle& style_;
  Arena& texts_;
  std::optional<objects::Function> physical_;
};

// The rules of generated code: from its unwind record, its instructions, or its runtime's habits.
class GeneratedRules final : public CodeRules {
 public:
  struct Habits {
    runtimes::Frames frames = runtimes::Frames::kUnknown;
    std::optional<bool> preserves_frame_pointers;  // of a JVM
  };

  // `function` is null for code that no list has.
  GeneratedRules(const jit::Function* function, Habits habits);

  unwind::Rule rule_of(const Frame& frame) override;

 private:
  std::optional<unwind::Rule> rule_from_body(unwind::CodeAddress at);
  unwind::Rule rule_by_habit(unwind::CodeAddress at) const;

  Address start_ = 0;
  u64 size_ = 0;
  std::shared_ptr<const jit::Body> body_;
  Habits habits_;
  bool is_interpreter_ = false;
  bool replaces_frame_ = false;
  std::unique_ptr<unwind::CodeReader> reader_;
};

}  // namespace perfpipe::sites
