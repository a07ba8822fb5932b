// What the benchmarks profile: two threads that answer queries from a tree of operators. It has the
// stacks of ordinary C++: templates, inlining, virtual calls, the C library and system calls.
// usage: workload SECONDS [steady]
// Each query takes its own way through the tree, so few stacks repeat, unless the plan is steady.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <random>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

namespace query {

using Random = std::minstd_rand;
using Rows = std::vector<std::string>;

struct Operator {
  virtual ~Operator() = default;
  virtual Rows run(Random& random) const = 0;
};

Rows scan(Random& random) {
  Rows rows(60);
  for (std::string& row : rows) {
    std::ostringstream text;
    text << "customer-" << random() % 500 << ',' << static_cast<double>(random() % 9999) / 7;
    row = text.str();
  }
  return rows;
}

void filter(Rows& rows) {
  const std::regex wanted("[0-9]+,[0-9]*[1-8]\\.");
  std::erase_if(rows, [&](const std::string& row) { return !std::regex_search(row, wanted); });
}

void distinct(Rows& rows) {
  const std::set<std::string> unique(rows.begin(), rows.end());
  rows.assign(unique.begin(), unique.end());
}

void order(Rows& rows) {
  std::unordered_map<std::string, double> keys;
  for (const std::string& row : rows) keys[row] = std::stod(row.substr(row.find(',') + 1));
  std::stable_sort(rows.begin(), rows.end(), [&](auto& a, auto& b) { return keys[a] < keys[b]; });
}

void spill(Rows& rows) {
  const int file = open("/dev/null", O_WRONLY);
  std::erase_if(rows,
                [&](const std::string& row) { return write(file, row.data(), row.size()) < 0; });
  close(file);
}

template <int kDepth>
class Plan final : public Operator {
 public:
  explicit Plan(bool is_steady) : has_work_(!is_steady || kDepth % 4 == 0) {
    if constexpr (kDepth > 0) input_ = std::make_unique<Plan<kDepth - 1>>(is_steady);
    if constexpr (kDepth > 2) {
      if (!is_steady) shortcut_ = std::make_unique<Plan<kDepth / 2>>(is_steady);
    }
  }

  Rows run(Random& random) const override {
    const Operator* source = shortcut_ && random() % 5 == 0 ? shortcut_.get() : input_.get();
    Rows rows = source != nullptr ? source->run(random) : scan(random);
    constexpr void (*kSteps[])(Rows&) = {filter, distinct, order, spill};
    if (has_work_) kSteps[random() % 4](rows);
    return rows;
  }

 private:
  bool has_work_;
  std::unique_ptr<Operator> input_;
  std::unique_ptr<Operator> shortcut_;
};

void serve(unsigned seed, std::chrono::duration<double> duration, bool is_steady) {
  Random random(seed);
  const Plan<12> plan(is_steady);
  const auto end = std::chrono::steady_clock::now() + duration;
  while (std::chrono::steady_clock::now() < end) plan.run(random);
}

}  // namespace query

int main(int argc, char** argv) {
  const std::chrono::duration<double> duration(argc > 1 ? std::stod(argv[1]) : 1);
  const bool is_steady = argc > 2 && std::string_view(argv[2]) == "steady";
  const std::jthread other(query::serve, 2, duration, is_steady);
  query::serve(1, duration, is_steady);
}
