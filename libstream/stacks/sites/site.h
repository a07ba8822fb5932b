// A site is a place in code that a sample has reached. All that depends on time, such as which
// file was mapped there, is fixed when it is made. Its rule and its name are worked out later, each
// by the stage that needs it, and kept in that stage's own table by SiteId.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/hash.h"
#include "base/stable_vector.h"
#include "event/frame.h"
#include "stacks/sites/code_rules.h"
#include "stacks/sites/symbol_source.h"

namespace perfpipe::sites {

struct Site {
  Frame frame;  // complete if there is no source of symbols
  SymbolSource* symbols = nullptr;
  CodeRules* rules = nullptr;
};

// Owns the sites of one recording, and all that they point to other than binaries.
class SiteTable {
 public:
  SiteId add(const Site& site) {
    sites_.push_back(site);
    return SiteId{size_++};
  }
  const Site& operator[](SiteId id) const { return sites_[static_cast<size_t>(id)]; }
  size_t size() const { return size_; }

  const ObjectId& keep(const ObjectId& object);
  template <class Source, class... Args>
  Source& make_source(Args&&... args) {
    auto source = std::make_shared<Source>(std::forward<Args>(args)...);
    sources_.push_back(source);
    return *source;
  }

 private:
  StableVector<Site> sites_;
  size_t size_ = 0;  // A deque works its size out each time.
  StringMap<std::unique_ptr<const ObjectId>> objects_;
  std::vector<std::shared_ptr<void>> sources_;
};

// A stage's own table of what it has worked out about each site. It grows as it is used, which may
// move the entries.
template <class T>
class BySite {
 public:
  T& operator[](SiteId id) {
    const auto index = static_cast<size_t>(id);
    if (index >= entries_.size()) [[unlikely]] {
      entries_.resize(index + 1);
    }
    return entries_[index];
  }
  // A loop over a stack takes its entries from here, and so checks no bounds.
  std::span<T> first(size_t count) {
    if (count > entries_.size()) entries_.resize(count);
    return {entries_.data(), count};
  }

 private:
  std::vector<T> entries_;
};

}  // namespace perfpipe::sites
