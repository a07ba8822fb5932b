#pragma once

#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "base/hash.h"
#include "event/recording.h"
#include "event/sink.h"
#include "process/table.h"

namespace perfpipe::objects {

// An object that a recording, a file or the running kernel speaks of.
struct Item {
  ObjectId id;  // a short build id is at its true length
  std::shared_ptr<const Origin> origin = std::make_shared<Origin>();
  CpuMode mode = CpuMode::kUser;
  std::set<std::optional<u64>> mapped_at = {};  // kept only where there is no build id
  bool is_hit = true;
  std::optional<i32> jit_pid = {};  // set if the path is where that process may list its JIT code

  bool is_kernel_image() const;
};

// Lists the objects of recordings, in the order that they first appear.
class Inventory final : public Sink {
 public:
  // Following processes costs time, so without `finds_hits` every object counts as hit.
  explicit Inventory(bool finds_hits) : finds_hits_(finds_hits) {}

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;

  void on_begin(const Recording& recording) override { recording_ = &recording; }
  void on_end() override;

  // Hands over all that was found since the last call.
  std::vector<Item> take();

 private:
  Item& item_for(const ObjectId& id, CpuMode mode);
  void note_mapping(const Mapping& mapping, const Stamp& stamp);
  void note_jit_file(const Mapping& mapping, const Stamp& stamp);
  void note_hit(i32 pid, CpuMode mode, Address address);

  bool finds_hits_;
  std::vector<Item> finished_;

  // Of the current recording.
  const Recording* recording_ = nullptr;
  std::shared_ptr<Origin> origin_ = std::make_shared<Origin>();
  std::deque<Item> items_;
  StringMap<Item*> by_key_;
  process::Table processes_;
  process::AddressSpace modules_;
  HashSet<const ObjectId*> hit_objects_;
  HashSet<const Frame*> hit_frames_;
  std::set<CpuMode> hit_kernels_;
};

// Tells from the head of a recording whether its records can hold build ids that the head lacks.
class HeadCheck final : public Sink {
 public:
  void on_record(const Record& record) override;
  void on_sample(Sample&) override {}

  bool lists_all_ids() const { return has_table_ && !has_ids_in_maps_; }

 private:
  bool has_table_ = false;
  bool has_ids_in_maps_ = false;
};

}  // namespace perfpipe::objects
