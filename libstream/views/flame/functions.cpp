#include "views/flame/functions.h"

#include <algorithm>

#include "profile/comparison.h"

namespace perfpipe::flame {
namespace {

double fraction(profile::Weight part, profile::Weight whole) {
  return part.percent_of(whole) / 100;
}

double common_fraction(const Weights& part, const Weights& whole) {
  return std::min(fraction(part.after, whole.after), fraction(part.before, whole.before));
}

}  // namespace

std::vector<FunctionWeights> weigh_functions(const Stacks& stacks, const LabelTable& labels) {
  std::vector<FunctionWeights> functions(labels.all().size());
  std::vector<u32> last_row(functions.size(), stacks.size());
  const auto function_of = [&](u32 frame) { return labels[labels.label_of(frame)].function; };
  for (u32 row = 0; row < stacks.size(); ++row) {
    functions[function_of(stacks.innermost(row))].self += stacks.weights(row);
    for (const u32 frame : stacks.stack(row)) {
      const u32 function = function_of(frame);
      if (std::exchange(last_row[function], row) != row) {
        functions[function].total += stacks.weights(row);
      }
    }
  }
  return functions;
}

bool mark_real_changes(std::span<FunctionWeights> functions, const profile::Profile& before,
                       const profile::Profile& after) {
  const std::optional<double> samples_before = profile::effective_samples(before);
  const std::optional<double> samples_after = profile::effective_samples(after);
  if (!samples_before || !samples_after) return false;
  const auto has_self = [](const FunctionWeights& function) {
    return !function.self.before.is_zero() || !function.self.after.is_zero();
  };
  const profile::NoiseTest test(*samples_before, *samples_after,
                                std::ranges::count_if(functions, has_self));
  const Weights whole{after.stacks.total(), before.stacks.total()};
  for (FunctionWeights& function : functions) {
    const double was = fraction(function.self.before, whole.before);
    const double is = fraction(function.self.after, whole.after);
    function.share_differs = test.shares_differ(was, is);
    function.weight_differs =
        test.weights_differ(was, is, whole.before.to_double(), whole.after.to_double());
  }
  return true;
}

std::string overlap_warning(const Stacks& stacks, std::span<const FunctionWeights> functions) {
  const Weights& whole = stacks.total();
  double in_functions = 0;
  for (const FunctionWeights& function : functions) {
    in_functions += common_fraction(function.self, whole);
  }
  if (std::string warning = profile::overlap_warning(in_functions); !warning.empty()) {
    return warning;
  }

  // The same functions ran, but a graph also needs the paths to them to agree.
  HashMap<u32, Weights> roots;
  double in_stacks = 0;
  for (u32 row = 0; row < stacks.size(); ++row) {
    roots[stacks.outermost(row)] += stacks.weights(row);
    in_stacks += common_fraction(stacks.weights(row), whole);
  }
  double in_roots = 0;
  for (const auto& [frame, weights] : roots) in_roots += common_fraction(weights, whole);
  if (!profile::overlap_warning(in_roots).empty()) {
    return "the inputs share almost no stack, as their first names differ; if those are of "
           "threads, --no-comm leaves them out";
  }
  return in_stacks == 0 ? "the inputs share no stack; the list still compares their functions" : "";
}

}  // namespace perfpipe::flame
