#include "event/record.h"

#include <algorithm>

namespace perfpipe {
namespace {

BuildId build_id_in(const Value& value) {
  return BuildId::from_hex(value.text()).value_or(BuildId());
}

std::optional<Inode> inode_in(const Record& record) {
  const u64 number = record["ino"].to_u64().value_or(0);
  if (number == 0) return std::nullopt;
  return Inode{.device_major = static_cast<u32>(record["maj"].to_u64().value_or(0)),
               .device_minor = static_cast<u32>(record["min"].to_u64().value_or(0)),
               .number = number,
               .generation = record["ino_generation"].to_u64().value_or(0)};
}

BuildIdEntry build_id_entry(const Fields& fields) {
  return {cpu_mode_named(fields["mode"].text()),
          {std::string(fields["path"].text()), build_id_in(fields["build_id"]), std::nullopt}};
}

}  // namespace

i32 Record::task_id(std::string_view name) const {
  return static_cast<i32>(fields[name].to_i64().value_or(-1));
}

Record header_record() { return {"header", {{"version", kFormatVersion}}}; }

Record damage_record(std::string_view input, std::string_view unit, u64 position,
                     std::string_view cause) {
  Record damage{"damage", {{std::string(unit), position}, {"cause", cause}}};
  if (!input.empty()) damage.fields.add("input", input);
  return damage;
}

std::optional<Mapping> Mapping::from(const Record& record) {
  if (record.type != "mmap2" && record.type != "mmap") return std::nullopt;
  const std::string_view prot = record["prot"].text();
  const std::string_view mode = record["mode"].text();
  const i32 pid = record.task_id("pid");
  const CpuMode implied_mode = pid == -1 ? CpuMode::kKernel : CpuMode::kUser;
  return Mapping{
      .pid = pid,
      .mode = mode.empty() ? implied_mode : cpu_mode_named(mode),
      .start = record["start"].to_u64().value_or(0),
      .size = record["len"].to_u64().value_or(0),
      .pgoff = record["pgoff"].to_u64().value_or(0),
      // perf leaves `prot` zero in some maps that it synthesizes, so `data` decides first.
      .executable = !record["data"].is_true() &&
                    (prot.empty() || prot.starts_with("---") || prot.find('x') != prot.npos),
      .object = {std::string(record["path"].text()), build_id_in(record["build_id"]),
                 inode_in(record)}};
}

std::vector<BuildIdEntry> BuildIdEntry::from(const Record& record) {
  std::vector<BuildIdEntry> entries;
  if (record.type == "build_id") entries.push_back(build_id_entry(record.fields));
  if (record.type == "feature" && record["name"].text() == "build_id") {
    for (const Value& entry : record["value"].elements()) {
      entries.push_back(build_id_entry(entry.fields()));
    }
  }
  return entries;
}

void LossCount::note(const Record& record) {
  if (record.type == "header") {
    const u64 so_far = total();
    *this = {};
    of_earlier_recordings_ = so_far;
  } else if (record.type == "lost") {
    in_rings_ += record["lost"].to_u64().value_or(0);
  } else if (record.type == "lost_samples") {
    // The totals that perf appends at the end have no time, and repeat what `lost` records said.
    const bool is_total = record["time"].to_u64().value_or(0) == 0;
    (is_total ? in_totals_ : elsewhere_) += record["lost"].to_u64().value_or(0);
  }
}

u64 LossCount::total() const {
  return of_earlier_recordings_ + std::max(in_rings_, in_totals_) + elsewhere_;
}

}  // namespace perfpipe
