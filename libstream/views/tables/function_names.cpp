#include "views/tables/function_names.h"

#include <algorithm>

#include "profile/short_names.h"

namespace perfpipe::tables {

u32 FunctionNames::add(profile::Function function) {
  const u32 name = names_.intern(function.inlined ? function.name + '\n' : function.name);
  homes_of_name_.resize(names_.size());
  const auto [home, is_new_home] =
      home_ids_.try_emplace(u64{name} << 32 | objects_.intern(function.object), homes_.size());
  if (is_new_home) {
    homes_.push_back({name});
    ++homes_of_name_[name];
  }
  const auto [id, is_new] = function_ids_.try_emplace(
      u64{home->second} << 32 | function.start.value_or(~u32{0}), functions_.size());
  if (is_new) {
    ++homes_[home->second].functions;
    home_of_.push_back(home->second);
    functions_.push_back(std::move(function));
  }
  return id->second;
}

std::string FunctionNames::suffix(u32 function) const {
  const profile::Function& known = functions_[function];
  const Home& home = homes_[home_of_[function]];
  std::string text(known.inlined ? profile::Function::kInlinedSuffix : "");
  if (homes_of_name_[home.name] > 1) text += known.object_suffix();
  if (home.functions > 1) text += known.start_suffix();
  return text;
}

std::string FunctionNames::whole(u32 function) const {
  return functions_[function].name + suffix(function);
}

std::string FunctionNames::fitted(u32 function, size_t cells) const {
  constexpr size_t kLeastCells = 8;
  const std::string& name = functions_[function].name;
  const auto fitted_before = [&](const std::string& end) {
    return profile::fitted(
        name, std::max(cells, profile::cells_of(end) + kLeastCells) - profile::cells_of(end));
  };
  std::string end = suffix(function);
  const std::string start = fitted_before(end);
  if (start == name || !could_mean_another(start, function)) return start + end;
  end += profile::Function::name_suffix(name);
  return fitted_before(end) + end;
}

bool FunctionNames::could_mean_another(std::string_view shortened, u32 function) const {
  if (functions_with_forms_ < functions_.size()) {
    for (u32& next = functions_with_forms_; next < functions_.size(); ++next) {
      for (std::string& form : profile::short_forms(functions_[next].name)) {
        short_forms_.push_back({std::move(form), next});
      }
    }
    std::ranges::sort(short_forms_, {}, &ShortForm::text);
  }
  const bool is_cut = shortened.ends_with(profile::kEllipsis);
  if (is_cut) shortened.remove_suffix(profile::kEllipsis.size());
  auto form = std::ranges::partition_point(
      short_forms_, [&](const ShortForm& known) { return known.text < shortened; });
  for (; form != short_forms_.end(); ++form) {
    if (is_cut ? !form->text.starts_with(shortened) : form->text != shortened) break;
    if (functions_[form->function].name != functions_[function].name) return true;
  }
  return false;
}

}  // namespace perfpipe::tables
