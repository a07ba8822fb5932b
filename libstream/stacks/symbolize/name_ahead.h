#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <vector>

#include "base/worker.h"
#include "event/sink.h"
#include "stacks/sites/site.h"

namespace perfpipe::symbolize {

// This stage has other threads name the sites that it sees, so that binaries are loaded and
// searched side by side while unwinding goes on. A name depends on nothing but its site, so it does
// not matter which thread finds it, or when. Events pass through untouched.
class NameAhead final : public Stage {
 public:
  // The caller's own thread counts among `threads`.
  NameAhead(const sites::SiteTable& sites, size_t threads, Sink& next)
      : Stage(next), sites_(sites), most_workers_(threads - 1) {}

  void on_sample(Sample& sample) override;
  void on_end() override;

  // Whether another thread is still busy with the first site of a binary, which loads its tables.
  bool is_loading() const { return loading_ > 0; }
  // If no thread has begun on the site, the caller's does the work.
  sites::Naming take(SiteId id);

 private:
  using Batch = std::shared_future<std::vector<sites::Naming>>;

  // The sites of one source all go to one worker, since a binary serves one thread at a time.
  struct Lane {
    Worker* worker = nullptr;
    std::mutex mutex;
    std::vector<SiteId> waiting;
  };

  struct Slot {
    Batch batch;  // valid from when the site is posted until it is taken
    u32 index = 0;
    bool is_seen = false;
    bool is_taken = false;
  };

  void expect(SiteId id);
  void post(Lane& lane, sites::SymbolSource& source);

  const sites::SiteTable& sites_;
  size_t most_workers_;
  size_t site_count_ = 0;  // as of the previous sample
  sites::BySite<Slot> slots_;
  HashMap<sites::SymbolSource*, std::unique_ptr<Lane>> lanes_;
  std::atomic<size_t> loading_ = 0;
  std::vector<std::unique_ptr<Worker>> workers_;  // They end before all that their jobs use.
};

}  // namespace perfpipe::symbolize
