#include "views/annotate/ranking.h"

#include <algorithm>
#include <set>

namespace perfpipe::annotate {

template <class Handler>
void Ranking::for_each_visit(Handler handler) const {
  for (u32 row = 0; row < stacks_.size(); ++row) {
    const profile::Stack stack = stacks_.stack(row);
    bool is_innermost = true;
    for (auto label = stack.rbegin(); label != stack.rend(); ++label) {
      if (*label == Locator::kNowhere || !locator_.places()[*label].inlined.empty()) continue;
      handler(locator_.places()[*label].routine, Visit{row, *label, is_innermost});
      is_innermost = false;
    }
  }
}

Ranking::Ranking(const profile::StackTable& stacks, const Locator& locator)
    : stacks_(stacks), locator_(locator), shares_(locator.routines().size()) {
  for_each_visit([&](u32 routine, const Visit& visit) {
    shares_[routine].add(stacks, visit.row, visit.is_innermost);
  });
}

void Ranking::sort(std::vector<u32>& routines) const {
  std::ranges::sort(routines, [&](u32 a, u32 b) {
    const Shares& left = shares_[a];
    const Shares& right = shares_[b];
    if (left.self != right.self) return left.self > right.self;
    return left.total != right.total ? left.total > right.total : a < b;
  });
  routines.erase(std::unique(routines.begin(), routines.end()), routines.end());
}

std::vector<u32> Ranking::running() const {
  std::vector<u32> routines;
  for (u32 routine = 0; routine < shares_.size(); ++routine) {
    if (!shares_[routine].self.is_zero()) routines.push_back(routine);
  }
  sort(routines);
  return routines;
}

std::vector<u32> Ranking::matching(const profile::Pattern& pattern, const Log& log) const {
  HashSet<std::pair<u32, u32>> seen;  // pairs of a place, and the routine whose code it lies in
  for (u32 row = 0; row < stacks_.size(); ++row) {
    std::optional<u32> holder;
    for (const u32 label : stacks_.stack(row)) {
      if (label == Locator::kNowhere) continue;
      if (locator_.places()[label].inlined.empty()) holder = locator_.places()[label].routine;
      if (holder) seen.emplace(label, *holder);
    }
  }
  std::vector<profile::Function> functions;
  std::vector<std::set<u32>> holders;
  StringMap<size_t> numbers;
  for (const auto& [label, holder] : seen) {
    profile::Function function = locator_.routines()[holder].function;
    if (const std::string& name = locator_.places()[label].inlined; !name.empty()) {
      function = {.name = name, .object = function.object, .inlined = true};
    }
    const auto [known, is_new] = numbers.try_emplace(function.key(), functions.size());
    if (is_new) functions.push_back(std::move(function));
    holders.resize(functions.size());
    holders[known->second].insert(holder);
  }

  std::vector<u32> routines;
  for (const u32 index : select(pattern, functions, log)) {
    routines.insert(routines.end(), holders[index].begin(), holders[index].end());
  }
  sort(routines);
  return routines;
}

std::vector<std::vector<Visit>> Ranking::visits(const std::vector<u32>& routines) const {
  std::vector<std::vector<Visit>> lists(routines.size());
  std::vector<std::vector<Visit>*> list_of(shares_.size());
  for (size_t index = 0; index < routines.size(); ++index) list_of[routines[index]] = &lists[index];
  for_each_visit([&](u32 routine, const Visit& visit) {
    if (list_of[routine] != nullptr) list_of[routine]->push_back(visit);
  });
  return lists;
}

}  // namespace perfpipe::annotate
