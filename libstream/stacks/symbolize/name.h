#pragma once

#include <vector>

#include "base/arena.h"
#include "event/queue.h"
#include "stacks/symbolize/name_ahead.h"
#include "stacks/symbolize/summary.h"

namespace perfpipe::symbolize {

// The last stage. It turns sites into frames, naming each the first time that it comes by, and
// puts inlined functions into the stacks. It reads nothing that changes with time, so events can
// wait here while other threads load symbols, and the earlier stages need not.
class Name final : public Stage {
 public:
  Name(sites::SiteTable& sites, NameAhead& ahead, bool ids_on_all_frames, Summary& summary,
       Sink& next)
      : Stage(next),
        sites_(sites),
        ahead_(ahead),
        ids_on_all_frames_(ids_on_all_frames),
        summary_(summary) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_pause() override;
  void on_end() override;

 private:
  struct Named {
    // Inlined frames come first, and the physical one last.
    [[no_unique_address]] FrameRef innermost;
    u32 frame_count : 31 = 0;           // 0 until it has been named
    bool enters_interrupt : 1 = false;  // the next frame out was interrupted by it
    Tally* tally = nullptr;             // if it has no name, or an unverified one
  };

  bool would_wait(const Sample& sample);
  void release();
  void pass_on(Sample& sample);
  const Named& look_up(SiteId id, bool was_interrupted);
  Named name(SiteId id, bool was_interrupted);
  const ObjectId& without_identity(const ObjectId& object);

  sites::SiteTable& sites_;
  NameAhead& ahead_;
  bool ids_on_all_frames_;
  Summary& summary_;

  sites::BySite<Named> named_;
  HashMap<SiteId, Named> named_as_interrupted_;
  Arena frames_;
  u32 frame_count_ = 0;
  HashMap<const ObjectId*, const ObjectId*> without_identity_;
  std::vector<Frame> new_frames_;
  std::vector<StackEntry> stack_;

  const sites::SymbolSource* awaited_ = nullptr;
  EventQueue backlog_;
};

}  // namespace perfpipe::symbolize
