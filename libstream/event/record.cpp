#include "event/record.h"

#include <algorithm>
#include <array>

#include "event/loss_fields.h"

namespace perfpipe {
namespace {

using Body = Record::Body;

u64 number(const Value& value) { return value.to_u64().value_or(0); }
i32 task(const Value& value, i32 otherwise = -1) {
  return static_cast<i32>(value.to_i64().value_or(otherwise));
}
std::string text(const Value& value) { return std::string(value.text()); }

Stamp stamp_in(const Fields& f) {
  const i32 pid = task(f["pid"]);
  const i32 tid = task(f["tid"]);
  return {.pid = pid,
          .tid = tid,
          .running_pid = task(f["by_pid"], pid),
          .running_tid = task(f["by_tid"], tid),
          .time = f["time"].to_u64(),
          .cpu = f["cpu"].to_u64(),
          .event_id = number(f["id"])};
}

ObjectId object_in(const Fields& f) {
  ObjectId object{text(f["path"]), BuildId::from_hex(f["build_id"].text()).value_or(BuildId()), {}};
  if (const u64 inode = number(f["ino"]); inode != 0) {
    object.inode = {static_cast<u32>(number(f["maj"])), static_cast<u32>(number(f["min"])), inode,
                    number(f["ino_generation"])};
  }
  return object;
}

BuildIdList::Entry build_id_in(const Fields& f) {
  return {cpu_mode_named(f["mode"].text()), object_in(f)};
}

Body header(const Fields& f) { return Header{number(f["version"]), f["has_end"].is_true()}; }
Body end(const Fields& /*f*/) { return End{}; }
Body throttle(const Fields& /*f*/) { return Throttle{}; }
Body build_id(const Fields& f) { return BuildIdList{{build_id_in(f)}}; }

Body feature(const Fields& f) {
  if (f["name"].text() != "build_id") return Feature{text(f["name"]), f["value"]};
  BuildIdList list;
  for (const Value& entry : f["value"].elements()) {
    list.entries.push_back(build_id_in(entry.fields()));
  }
  return list;
}

Body attr(const Fields& f) {
  const auto samples = [&](std::string_view part) {
    return std::ranges::count(f["sample_type"].elements(), part, &Value::text) != 0;
  };
  std::vector<u64> ids;
  for (const Value& id : f["ids"].elements()) ids.push_back(number(id));
  return EventAttr{.event = text(f["event"]),
                   .unit = text(f["unit"]),
                   .pmu_type = f["pmu_type"].to_u64(),
                   .config = number(f["config"]),
                   .precise_ip = number(f["precise_ip"]),
                   .breakpoint_type = number(f["bp_type"]),
                   .breakpoint_size = number(f["bp_len"]),
                   .max_stack = number(f["sample_max_stack"]),
                   .stack_copy_size = number(f["sample_stack_user"]),
                   .has_stacks = samples("callchain") || samples("stack_user"),
                   .has_times = samples("time"),
                   .maps_have_build_ids = f["build_id"].is_true(),
                   .has_maps = f["mmap"].is_true() || f["mmap2"].is_true(),
                   .has_switches = f["context_switch"].is_true(),
                   .has_addresses = samples("addr"),
                   .ids = std::move(ids)};
}

Body mapping(const Fields& f) {
  const std::string_view prot = f["prot"].text();
  const std::string_view mode = f["mode"].text();
  const i32 pid = task(f["pid"]);
  const CpuMode implied_mode = pid == -1 ? CpuMode::kKernel : CpuMode::kUser;
  return Mapping{
      .pid = pid,
      .mode = mode.empty() ? implied_mode : cpu_mode_named(mode),
      .start = number(f["start"]),
      .size = number(f["len"]),
      .pgoff = number(f["pgoff"]),
      // perf leaves `prot` zero in some maps that it synthesizes, so `data` decides first.
      .executable = !f["data"].is_true() &&
                    (prot.empty() || prot.starts_with("---") || prot.find('x') != prot.npos),
      .object = object_in(f)};
}

Body comm(const Fields& f) { return Comm{text(f["comm"]), f["exec"].is_true()}; }
Body exit(const Fields& f) { return Exit{task(f["ppid"]), task(f["ptid"])}; }
Body fork(const Fields& f) {
  return Fork{task(f["ppid"]), task(f["ptid"]), f["synthesized"].is_true()};
}

Body task_switch(const Fields& f) {
  return Switch{f["out"].is_true(), f["preempt"].is_true(), {}, {}};
}
Body cpu_switch(const Fields& f) {
  return Switch{f["out"].is_true(), f["preempt"].is_true(), task(f["next_prev_pid"]),
                task(f["next_prev_tid"])};
}

bool is_of_no_task(const Fields& f) { return f["pid"].to_i64() == -1; }

// pcap-rec has rings of their own for tasks and maps, and blames their losses on no event.
Body lost(const Fields& f) {
  const u64 count = number(f["lost"]);
  if (number(f["id"]) != 0 || !is_of_no_task(f)) return Lost{Lost::Kind::kRingFull, count};
  return Lost{f["data"].is_true() ? Lost::Kind::kDataMaps : Lost::Kind::kTracking, count};
}

// The times of a single task also differ when it merely ran on another CPU.
Body counter_times(const Fields& f) {
  if (!is_of_no_task(f)) return {};
  return CounterTimes{number(f["time_enabled"]), number(f["time_running"])};
}

Body lost_samples(const Fields& f) {
  if (f["filtered"].is_true()) return Lost{Lost::Kind::kFiltered, number(f["lost"])};
  const bool has_time = number(f["time"]) != 0;
  return Lost{has_time ? Lost::Kind::kSamples : Lost::Kind::kClosingTotal, number(f["lost"])};
}

Body ksymbol(const Fields& f) {
  return Ksymbol{number(f["addr"]), number(f["len"]), text(f["name"]), f["unregister"].is_true()};
}

Body auxtrace(const Fields& f) { return Auxtrace{number(f["size"])}; }

Body cgroup(const Fields& f) { return Cgroup{number(f["cgroup"]), text(f["path"])}; }
Body window(const Fields& f) {
  return WindowEnd{Window::from(f), losses_in(f["losses"].fields()), number(f["late"])};
}
Body losses(const Fields& f) { return StoredLosses{losses_in(f)}; }

Body damage(const Fields& f) {
  const bool has_line = !f["line"].is_null();
  return Damage{text(f["input"]), has_line ? Damage::Unit::kLine : Damage::Unit::kOffset,
                number(f[has_line ? "line" : "offset"]), text(f["cause"]), number(f["unlisted"])};
}

Fields fields_of(const Damage& damage) {
  Fields fields{{std::string(damage.unit_name()), damage.position}, {"cause", damage.cause}};
  if (!damage.input.empty()) fields.add("input", damage.input);
  if (damage.unlisted != 0) fields.add("unlisted", damage.unlisted);
  return fields;
}

Fields fields_of(const WindowEnd& end) {
  Fields fields = end.window.fields();
  if (end.late != 0) fields.add("late", end.late);
  if (Fields losses = fields_of(end.losses); !losses.empty())
    fields.add("losses", std::move(losses));
  return fields;
}

struct Type {
  std::string_view name;
  Body (*read)(const Fields&);
};

constexpr auto kTypes = std::to_array<Type>({
    {"switch", task_switch},
    {"switch_cpu_wide", cpu_switch},
    {"mmap2", mapping},
    {"mmap", mapping},
    {"comm", comm},
    {"fork", fork},
    {"exit", exit},
    {"lost", lost},
    {"lost_samples", lost_samples},
    {"read", counter_times},
    {"ksymbol", ksymbol},
    {"auxtrace", auxtrace},
    {"throttle", throttle},
    {"header", header},
    {"end", end},
    {"feature", feature},
    {"attr", attr},
    {"build_id", build_id},
    {"cgroup", cgroup},
    {"window", window},
    {"losses", losses},
    {"damage", damage},
});

}  // namespace

Record::Record(std::string type, Fields fields)
    : type_(std::move(type)), fields_(std::move(fields)), stamp_(stamp_in(fields_)) {
  const auto* known = std::ranges::find(kTypes, type_, &Type::name);
  if (known != kTypes.end()) body_ = known->read(fields_);
}

Record::Record(const Header& header) : Record("header", {{"version", header.version}}) {}
Record::Record(const Damage& damage) : Record("damage", fields_of(damage)) {}
Record::Record(const WindowEnd& end) : Record("window", fields_of(end)) {}

// These are out of line, since every file would otherwise compile its own copy for each type.
Record::Record(const Record&) = default;
Record::Record(Record&&) noexcept = default;
Record& Record::operator=(const Record&) = default;
Record& Record::operator=(Record&&) noexcept = default;
Record::~Record() = default;

}  // namespace perfpipe
