#include "views/buildids/inventory.h"

#include <algorithm>
#include <deque>

#include "code/jit/list_file.h"
#include "code/objects/build_id_table.h"
#include "process/table.h"

namespace perfpipe::buildids {
namespace {

bool is_kernel(CpuMode mode) { return mode == CpuMode::kKernel || mode == CpuMode::kGuestKernel; }

ObjectId normalised(ObjectId id) {
  // A kernel's map has the name of a reference symbol after the bracket.
  if (id.kind() == ObjectKind::kKernel)
    id.path.resize(std::min(id.path.find(']'), id.path.size() - 1) + 1);
  if (!id.build_id.empty()) {
    id.build_id = objects::unpadded_forms(id.build_id).back();
    id.inode.reset();
  }
  return id;
}

}  // namespace

// A scan holds all that is known of one recording.
class Inventory::Scan {
 public:
  Scan(const Recording& recording, bool finds_hits)
      : recording_(recording),
        finds_hits_(finds_hits),
        build_ids_(recording),
        lives_({[](const Mapping& mapping) { return jit::is_foreign_code(mapping, ""); },
                [this](const std::shared_ptr<jit::Life>& life) { note_lists(life); }}) {}

  void note(const Record& record) {
    processes_.note(record);
    lives_.note(record, processes_);
    if (const auto* list = record.as<BuildIdList>()) {
      for (const auto& [mode, object] : list->entries) item_for(object, mode);
      build_ids_.note(*list);
    }
    if (const auto* mapping = record.as<Mapping>()) note(*mapping, record.stamp().real_time());
  }

  void note(const Sample& sample) {
    // What psym writes has the objects in its frames.
    for (const StackEntry& entry : sample.stack) {
      const Frame& frame = *entry.frame;
      if (frame.object->path.empty() || frame.jit || !hit_frames_.insert(&frame).second) continue;
      Item& item = item_for(*frame.object, frame.kernel ? CpuMode::kKernel : CpuMode::kUser);
      item.is_hit = true;
      if (item.mapped_at.empty() && (frame.object->inode || !item.id.build_id.empty()))
        item.mapped_at.insert(sample.time);
      if (frame.dso_off) item.mapped_offset = *frame.dso_off;
    }
    if (!finds_hits_ || !sample.stack.empty()) return;
    CpuMode mode = sample.mode;
    if (sample.ip) note_hit(sample.pid, mode, *sample.ip);
    for (const u64 entry : sample.callchain.value_or(std::span<const u64>())) {
      if (is_context_marker(entry)) {
        mode = mode_after_marker(entry);
      } else {
        note_hit(sample.pid, mode, entry);
      }
    }
  }

  // A map without a build id stands for the table's entry of the same path, wherever that comes.
  void finish(std::vector<Item>& finished) {
    *origin_ = recording_.origin();
    for (const ObjectId* object : hit_objects_) {
      const auto item = by_key_.find(normalised(*object).key());
      if (item != by_key_.end()) item->second->is_hit = true;
    }
    StringMap<bool> is_identified;
    StringMap<bool> is_hit_by_path;
    for (const Item& item : items_) {
      is_identified[item.id.path] |= !item.id.build_id.empty();
      is_hit_by_path[item.id.path] |= item.id.build_id.empty() && item.is_hit;
    }
    for (Item& item : items_) {
      if (item.id.build_id.empty() && is_identified[item.id.path]) continue;
      item.is_hit |= is_hit_by_path[item.id.path];
      item.is_hit |= item.id.is_kernel_image(item.mode) && hit_kernels_.contains(item.mode);
      if (build_ids_.is_shared(item.id.build_id)) item.id.build_id = {};
      finished.push_back(std::move(item));
    }
  }

 private:
  void note(const Mapping& mapping, std::optional<u64> time) {
    const ObjectId& object = mapping.object;
    if (object.build_id.empty() && !mapping.executable) return;
    if (object.is_anonymous() || object.kind() == ObjectKind::kJitdump) return;
    Item& item = item_for(object, mapping.mode);
    if (object.build_id.empty() || item.mapped_at.empty()) item.mapped_at.insert(time);
    item.mapped_offset = FileOffset{mapping.pgoff};
    if (mapping.mode == CpuMode::kKernel) build_ids_.note_module(object);
    if (mapping.mode == CpuMode::kKernel && !object.is_kernel_image(mapping.mode)) {
      modules_.map({mapping.start, mapping.end(), 0, &item.id, time});
    }
  }

  void note_lists(const std::shared_ptr<jit::Life>& life) {
    for (const auto format : {jit::JitFormat::kPerfMap, jit::JitFormat::kJitdump}) {
      const std::string path = jit::path_of_list(*life, format);
      if (path.empty()) continue;
      Item& item = item_for({path, {}, {}}, CpuMode::kUser);
      item.is_hit = true;
      if (item.lives.empty() || item.lives.back() != life) item.lives.push_back(life);
    }
  }

  Item& item_for(const ObjectId& id, CpuMode mode) {
    ObjectId normal = normalised(id);
    Item*& item = by_key_[normal.key()];
    if (item == nullptr) {
      items_.push_back({std::move(normal), origin_, mode, {}, !finds_hits_});
      item = &items_.back();
    }
    return *item;
  }

  void note_hit(i32 pid, CpuMode mode, Address address) {
    const process::Region* region = nullptr;
    if (mode == CpuMode::kKernel) region = modules_.find(address);
    if (mode == CpuMode::kUser || mode == CpuMode::kUnknown) {
      region = processes_.process(pid).space->find(address);
    }
    if (region != nullptr) {
      hit_objects_.insert(region->object);
    } else if (is_kernel(mode)) {
      hit_kernels_.insert(mode);
    }
  }

  const Recording& recording_;
  const bool finds_hits_;
  objects::BuildIdTable build_ids_;
  std::shared_ptr<Origin> origin_ = std::make_shared<Origin>();
  std::deque<Item> items_;
  StringMap<Item*> by_key_;
  process::Table processes_;
  jit::Lives lives_;
  process::AddressSpace modules_;
  HashSet<const ObjectId*> hit_objects_;
  HashSet<const Frame*> hit_frames_;
  std::set<CpuMode> hit_kernels_;
};

Inventory::Inventory(bool finds_hits) : finds_hits_(finds_hits) {}
Inventory::~Inventory() = default;

void Inventory::on_begin(const Recording& recording) {
  scan_ = std::make_unique<Scan>(recording, finds_hits_);
}
void Inventory::on_record(const Record& record) { scan_->note(record); }
void Inventory::on_sample(Sample& sample) { scan_->note(sample); }
void Inventory::on_end() { std::exchange(scan_, nullptr)->finish(items_); }

void HeadCheck::on_record(const Record& record) {
  has_table_ |= record.is<BuildIdList>();
  if (const auto* attr = record.as<EventAttr>()) has_ids_in_maps_ |= attr->maps_have_build_ids;
}

}  // namespace perfpipe::buildids
