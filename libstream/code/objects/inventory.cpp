#include "code/objects/inventory.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "code/objects/search_paths.h"

namespace perfpipe::objects {
namespace {

bool is_kernel(CpuMode mode) { return mode == CpuMode::kKernel || mode == CpuMode::kGuestKernel; }

bool is_kernel_map(std::string_view path) {
  return path.starts_with("[kernel.kallsyms") || path.starts_with("[guest.kernel.kallsyms");
}

bool is_jitdump(std::string_view path) {
  return base_name(path).starts_with("jit-") && path.ends_with(".dump");
}

ObjectId normalised(ObjectId id) {
  // A kernel's map has the name of a reference symbol after the bracket.
  if (is_kernel_map(id.path)) id.path.resize(std::min(id.path.find(']'), id.path.size() - 1) + 1);
  if (!id.build_id.empty()) {
    id.build_id = unpadded_forms(id.build_id).back();
    id.inode.reset();
  }
  return id;
}

}  // namespace

bool Item::is_kernel_image() const {
  return is_kernel_map(id.path) || (is_kernel(mode) && id.path.find("vmlinux") != id.path.npos);
}

void Inventory::on_record(const Record& record) {
  if (finds_hits_) processes_.note(record);
  if (const auto* list = record.as<BuildIdList>()) {
    for (const auto& [mode, object] : list->entries) item_for(object, mode);
  }
  if (const auto* mapping = record.as<Mapping>()) note_mapping(*mapping, record.stamp());
}

void Inventory::note_mapping(const Mapping& mapping, const Stamp& stamp) {
  const ObjectId& object = mapping.object;
  const std::optional<u64> time = stamp.real_time();
  if (object.build_id.empty() && !mapping.executable) return;
  if (object.is_anonymous() || is_jitdump(object.path)) return note_jit_file(mapping, stamp);
  Item& item = item_for(object, mapping.mode);
  if (object.build_id.empty()) item.mapped_at.insert(stamp.real_time());
  const Address end = mapping.start + mapping.size;
  if (mapping.mode == CpuMode::kKernel && !item.is_kernel_image() && end > mapping.start) {
    modules_.map({mapping.start, end, 0, &item.id, time});
  }
}

void Inventory::note_jit_file(const Mapping& mapping, const Stamp& stamp) {
  const ObjectId perf_map{fmt::format("/tmp/perf-{}.map", stamp.pid), {}, {}};
  Item& item = item_for(mapping.object.is_anonymous() ? perf_map : mapping.object, mapping.mode);
  item.jit_pid = stamp.pid;
  item.is_hit = true;
  if (item.mapped_at.empty()) item.mapped_at.insert(stamp.real_time());
}

Item& Inventory::item_for(const ObjectId& id, CpuMode mode) {
  ObjectId normal = normalised(id);
  Item*& item = by_key_[normal.key()];
  if (item == nullptr) {
    items_.push_back({std::move(normal), origin_, mode, {}, !finds_hits_});
    item = &items_.back();
  }
  return *item;
}

void Inventory::on_sample(Sample& sample) {
  // What psym writes has the objects in its frames.
  for (const StackEntry& entry : sample.stack) {
    const Frame& frame = *entry.frame;
    if (frame.object->path.empty() || frame.jit || !hit_frames_.insert(&frame).second) continue;
    Item& item = item_for(*frame.object, frame.kernel ? CpuMode::kKernel : CpuMode::kUser);
    item.is_hit = true;
    if (frame.object->inode && item.mapped_at.empty()) item.mapped_at.insert(sample.time);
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

void Inventory::note_hit(i32 pid, CpuMode mode, Address address) {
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

// A map without a build id stands for the table's entry of the same path, wherever that comes.
void Inventory::on_end() {
  *origin_ = recording_->origin();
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
    item.is_hit |= item.is_kernel_image() && hit_kernels_.contains(item.mode);
    finished_.push_back(std::move(item));
  }
  origin_ = std::make_shared<Origin>();
  items_.clear();
  by_key_.clear();
  processes_ = process::Table();
  modules_ = {};
  hit_objects_.clear();
  hit_frames_.clear();
  hit_kernels_.clear();
}

std::vector<Item> Inventory::take() { return std::exchange(finished_, {}); }

void HeadCheck::on_record(const Record& record) {
  has_table_ |= record.is<BuildIdList>();
  if (const auto* attr = record.as<EventAttr>()) has_ids_in_maps_ |= attr->maps_have_build_ids;
}

}  // namespace perfpipe::objects
