#pragma once

#include <memory>
#include <set>
#include <vector>

#include "code/jit/lives.h"
#include "event/recording.h"
#include "event/sink.h"

namespace perfpipe::buildids {

// An item is an object that a recording, a file or the running kernel speaks of.
struct Item {
  ObjectId id;  // a short build id is at its true length
  std::shared_ptr<const Origin> origin = std::make_shared<Origin>();
  CpuMode mode = CpuMode::kUser;
  std::set<std::optional<u64>> mapped_at = {};  // only the first, if there is a build id
  bool is_hit = true;
  FileOffset mapped_offset = {};                             // of any of its code
  std::vector<std::shared_ptr<const jit::Life>> lives = {};  // that may list their code at the path
};

// This lists the objects of recordings, in the order that they first appear.
class Inventory final : public Sink {
 public:
  // Following processes costs time, so without `finds_hits` every object counts as hit.
  explicit Inventory(bool finds_hits);
  ~Inventory() override;

  void on_begin(const Recording& recording) override;
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_end() override;

  const std::vector<Item>& items() const { return items_; }

 private:
  class Scan;

  bool finds_hits_;
  std::vector<Item> items_;
  std::unique_ptr<Scan> scan_;
};

// This tells from the head of a recording whether its records can hold build ids that the head
// lacks.
class HeadCheck final : public Sink {
 public:
  void on_record(const Record& record) override;
  void on_sample(Sample&) override {}

  bool lists_all_ids() const { return has_table_ && !has_ids_in_maps_; }

 private:
  bool has_table_ = false;
  bool has_ids_in_maps_ = false;
};

}  // namespace perfpipe::buildids
