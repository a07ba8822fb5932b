#include "views/annotate/generated_code.h"

#include <elf.h>

namespace perfpipe::annotate {

GeneratedCode::GeneratedCode(const objects::SearchPaths& paths, const Origin& origin,
                             const Log& log)
    : search_{paths, origin, log},
      lives_({.is_foreign_code = [](const Mapping&) { return false; },
              .on_code =
                  [this](const std::shared_ptr<jit::Life>& life) {
                    by_pid_[life->pid].push_back(life);
                  }}) {}

void GeneratedCode::find(Routine& routine, i32 pid, Address address, std::optional<u64> time) {
  const std::vector<std::shared_ptr<jit::Life>>& lives = by_pid_[pid];
  const auto life = std::find_if(lives.rbegin(), lives.rend(), [&](const auto& one) {
    return !time || one->started_at.value_or(0) <= *time;
  });
  if (life == lives.rend()) return;
  jit::Lists& lists = jit::Lists::of(**life, search_);
  lists.begin({time.value_or(0), true});
  const jit::Match match = lists.find(address, time);
  const jit::Function* function = match.function;
  if (function == nullptr || match.is_doubtful || match.format != jit::JitFormat::kJitdump ||
      function->start != routine.start || !function->body) {
    return;
  }
  if (function->body->machine != EM_X86_64) {
    routine.why = kOnlyX86;
    return;
  }
  routine.generated_code = function->body->code;
  routine.size = routine.generated_code.size();
}

}  // namespace perfpipe::annotate
