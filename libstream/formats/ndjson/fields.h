// The fields of a sample and of a frame, in the order in which they are written. The writer, the
// general parser and the fast path all walk these tables, so a new field is one row.
//
// Each row gives a name, a member and a codec. A field that holds its type's default value is left
// out of the line, unless its codec is wrapped in Always.
#pragma once

#include "formats/ndjson/codecs.h"

namespace perfpipe::ndjson {

// `stack` has no row. It always comes last, and has its own caches on both sides.
// The table and its visitors are inlined, so that each name is a constant.
[[gnu::always_inline]] inline void for_each_sample_field(auto& sample, auto&& visit) {
  visit("event", sample.event, Always<Text>());
  visit("comm", sample.comm, Text());
  visit("pid", sample.pid, Always<Decimal>());
  visit("tid", sample.tid, Always<Decimal>());
  visit("cgroup", sample.cgroup, Decimal());
  visit("cgroup_path", sample.cgroup_path, Text());
  visit("unit", sample.unit, Text());
  visit("container", sample.container, Text());
  visit("window", sample.window, WindowBounds());
  visit("time", sample.time, Decimal());
  visit("cpu", sample.cpu, Decimal());
  visit("period", sample.period, Always<Decimal>());
  visit("count", sample.count, Decimal());
  visit("state", sample.state, Word<wait_state_named>());
  visit("mode", sample.mode, Always<Word<cpu_mode_named>>());
  visit("ip", sample.ip, HexNumber());
  visit("exact_ip", sample.exact_ip, Flag());
  visit("addr", sample.addr, HexNumber());
  visit("truncated", sample.truncated, Flag());
  visit("read", sample.counters, CounterList());
  visit("", sample.details, OtherFields());
  visit("regs", sample.regs, RegisterSet());
  visit("user_stack", sample.user_stack, HexBytes());
  visit("callchain", sample.callchain, Callchain());
}

// `ip` has no row, since it belongs to the stack's entry. `object` stands for `*frame.object`.
void for_each_frame_field(auto& frame, auto& object, auto&& visit) {
  visit("sym", frame.sym, Text());
  visit("off", frame.off, Decimal());
  visit("dso", object.path, Text());
  visit("build_id", object.build_id, BuildIdText());
  visit("inode", object.inode, InodeText());
  visit("dso_off", frame.dso_off, HexNumber());
  visit("fn_off", frame.fn_off, HexNumber());
  visit("file", frame.file, Text());
  visit("line", frame.line, Decimal());
  visit("why", frame.why, Text());
  visit("kernel", frame.kernel, Flag());
  visit("inlined", frame.inlined, Flag());
  visit("jit", frame.jit, Flag());
  visit("interrupted", frame.interrupted, Flag());
  visit("gap", frame.gap, Flag());
  visit("doubtful", frame.doubtful, Flag());
}

// These let a codec see the same type whether or not its field is optional.
template <class T>
T& value_in(T& field) {
  return field;
}
template <class T>
T& value_in(std::optional<T>& field) {
  return field ? *field : field.emplace();
}
template <class T>
const T& value_in(const std::optional<T>& field) {
  return *field;
}

// A visitor that appends each field as `,"name":value`.
struct FieldWriter {
  Json& json;

  template <class T, class Codec>
  [[gnu::always_inline]] void operator()(std::string_view name, const T& field,
                                         Codec /*codec*/) const {
    if constexpr (!requires { Codec::kIsAlwaysWritten; }) {
      if constexpr (requires { field.empty(); }) {
        if (field.empty()) return;
      } else if (!field) {
        return;
      }
    }
    put(json, ",\"", name, "\":");
    Codec::write(json, value_in(field));
  }

  void operator()(std::string_view /*name*/, const Fields& fields, OtherFields /*codec*/) const {
    if (!fields.empty()) OtherFields::write(json, fields);
  }
};

// A visitor that sets the field that `member` names, if there is one. It throws BadEvent.
struct FieldParser {
  const Member& member;
  Storage& storage;
  bool found = false;

  template <class Codec>
  [[gnu::always_inline]] void operator()(std::string_view name, auto& field, Codec /*codec*/) {
    if constexpr (!std::is_same_v<Codec, OtherFields>) {
      if (member.key != name) return;
      Codec::parse(member, value_in(field), storage);
      found = true;
    }
  }
};

// A visitor for the fast path. It takes fields from the front of `json` where they are spelled as
// the writer spells them, which is several times faster than parsing, and leaves the rest.
struct FieldMatcher {
  std::string_view json;
  Storage& storage;

  template <class Codec>
  [[gnu::always_inline]] void operator()(std::string_view name, auto& field, Codec /*codec*/) {
    if constexpr (requires { Codec::match(json, value_in(field), storage); }) {
      std::string_view rest = json;
      // Most fields are absent, and one letter shows that.
      if (rest.size() < 3 || rest[2] != name.front()) return;
      if (!take_prefix(rest, ",\"") || !take_prefix(rest, name) || !take_prefix(rest, "\":"))
        return;
      std::remove_reference_t<decltype(value_in(field))> value{};
      if (!Codec::match(rest, value, storage)) return;
      if (!rest.starts_with(',') && !rest.starts_with('}')) return;  // 1.7e+18 goes on after the 1
      field = value;
      json = rest;
    }
  }

  // Only these two are common enough to deserve the fast path.
  [[gnu::always_inline]] void operator()(std::string_view /*name*/, Fields& fields,
                                         OtherFields /*codec*/) {
    std::optional<u64> id;
    std::optional<std::string_view> data_source;
    (*this)("id", id, Decimal());
    (*this)("data_src", data_source, Text());
    if (id) fields.add("id", *id);
    if (data_source) fields.add("data_src", *data_source);
  }
};

}  // namespace perfpipe::ndjson
