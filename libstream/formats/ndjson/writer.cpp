#include "formats/ndjson/writer.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "formats/ndjson/json_text.h"

namespace perfpipe::ndjson {
namespace {

// Enough for a short name, its punctuation and any number.
constexpr size_t kMemberRoom = 40;

char* put(char* out, std::string_view text) {
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

char* put_number(char* out, std::string_view prefix, std::integral auto number) {
  return std::to_chars(put(out, prefix), out + kMemberRoom, number).ptr;
}

[[gnu::always_inline]] inline char* put_quoted_hex(char* out, u64 number) {
  return put(put_hex_digits(put(out, "\"0x"), number), "\"");
}

Array counters_as_value(std::span<const Counter> counters) {
  Array members;
  for (const Counter& counter : counters) {
    Fields fields{{"event", counter.event}, {"delta", counter.delta}};
    if (counter.value) fields.add("value", *counter.value);
    if (counter.id) fields.add("id", *counter.id);
    if (counter.lost) fields.add("lost", *counter.lost);
    members.emplace_back(std::move(fields));
  }
  return members;
}

std::string members_of(const ObjectId& object) {
  Fields fields;
  if (!object.path.empty()) fields.add("dso", object.path);
  if (!object.build_id.empty()) fields.add("build_id", object.build_id.hex());
  if (const auto& inode = object.inode) {
    fields.add("inode", fmt::format("{}:{}:{}:{}", inode->device_major, inode->device_minor,
                                    inode->number, inode->generation));
  }
  std::string json;
  append_members(json, fields);
  return json;
}

}  // namespace

void Writer::on_end() {
  frame_texts_.clear();
  object_texts_.clear();
  arena_ = {};
}

void Writer::on_record(const Record& record) {
  scratch_ = R"({"type":)";
  append_string(scratch_, record.type());
  append_members(scratch_, record.fields());
  output_.write(scratch_ += "}\n");
}

void Writer::on_sample(Sample& sample) {
  if (sample.user_stack && !std::exchange(made_private_, true)) output_.make_private();
  write_names(sample);
  write_numbers(sample);
  write_rare_fields(sample);
  if (sample.callchain) write_callchain(*sample.callchain);
  // The stack comes last, which is where the reader's fast path looks for it.
  if (!sample.stack.empty()) write_stack(sample.stack);
  output_.write("}\n");
}

void Writer::write_names(const Sample& sample) {
  if (names_.json.empty() || names_.event != sample.event || names_.comm != sample.comm) {
    names_.event = sample.event;
    names_.comm = sample.comm;
    names_.json = R"({"type":"sample","event":)";
    append_string(names_.json, sample.event);
    if (sample.comm) append_string(names_.json += R"(,"comm":)", *sample.comm);
  }
  output_.write(names_.json);
}

void Writer::write_numbers(const Sample& sample) {
  char* out = output_.reserve(12 * kMemberRoom);
  out = put_number(out, R"(,"pid":)", sample.pid);
  out = put_number(out, R"(,"tid":)", sample.tid);
  if (sample.time) out = put_number(out, R"(,"time":)", *sample.time);
  if (sample.cpu) out = put_number(out, R"(,"cpu":)", *sample.cpu);
  out = put_number(out, R"(,"period":)", sample.period);
  if (sample.count) out = put_number(out, R"(,"count":)", *sample.count);
  out = put(put(put(out, R"(,"mode":")"), name_of(sample.mode)), "\"");
  if (sample.ip) out = put_quoted_hex(put(out, R"(,"ip":)"), *sample.ip);
  if (sample.exact_ip) out = put(out, R"(,"exact_ip":true)");
  if (sample.addr) out = put_quoted_hex(put(out, R"(,"addr":)"), *sample.addr);
  if (sample.truncated) out = put(out, R"(,"truncated":true)");
  output_.commit(out);
}

void Writer::write_rare_fields(const Sample& sample) {
  scratch_.clear();
  if (!sample.counters.empty()) {
    append_value(scratch_ += R"(,"read":)", counters_as_value(sample.counters));
  }
  if (!sample.details.empty()) append_members(scratch_, sample.details);
  output_.write(scratch_);
  if (!sample.regs.empty()) write_registers(sample.regs);
  if (sample.user_stack) {
    output_.write(R"(,"user_stack":")");
    output_.write(to_hex(*sample.user_stack));
    output_.put('"');
  }
}

void Writer::write_registers(const Registers& registers) {
  char* out = output_.reserve((Registers::kCount + 1) * kMemberRoom);
  out = put(put(put(out, R"(,"regs":{"abi":")"), name_of(registers.abi)), "\"");
  for (u64 mask = registers.mask; mask != 0; mask &= mask - 1) {
    const unsigned number = std::countr_zero(mask);
    out = put(put(put(out, ",\""), register_name(registers.abi, number)), "\":");
    out = put_quoted_hex(out, registers.values[number]);
  }
  output_.commit(put(out, "}"));
}

void Writer::write_callchain(std::span<const u64> callchain) {
  char* out = put(output_.reserve((callchain.size() + 1) * kMemberRoom), R"(,"callchain":[)");
  for (const u64 entry : callchain) {
    const std::string_view word = is_context_marker(entry) ? marker_name(entry) : "";
    out = word.empty() ? put_quoted_hex(out, entry) : put(put(put(out, "\""), word), "\"");
    *out++ = ',';
  }
  output_.commit(put(callchain.empty() ? out : out - 1, "]"));
}

void Writer::write_stack(std::span<const StackEntry> stack) {
  output_.write(R"(,"stack":[)");
  for (const auto& [ip, frame] : stack) {
    if (frame->id >= frame_texts_.size()) frame_texts_.resize(frame->id + 1);
    FrameText& text = frame_texts_[frame->id];
    if (text.json.empty()) [[unlikely]] {
      text = render(ip, *frame);
    }
    char* out = output_.reserve(kMemberRoom + text.json.size());
    if (ip == text.ip) {
      out = put(out, text.json);
    } else {  // in another process
      out = put(put_hex_digits(put(out, kFrameStart), ip),
                text.json.substr(text.json.find('"', kFrameStart.size())));
    }
    if (&frame == &stack.back().frame) out[-1] = ']';
    output_.commit(out);
  }
}

Writer::FrameText Writer::render(Address ip, const Frame& frame) {
  std::string& json = scratch_;
  json = R"({"ip":)";
  append_value(json, Hex{ip});
  if (!frame.sym.empty()) append_string(json += R"(,"sym":)", frame.sym);
  if (frame.off) append_value(json += R"(,"off":)", *frame.off);
  const auto [object, is_new] = object_texts_.try_emplace(frame.object);
  if (is_new) object->second = members_of(*frame.object);
  json += object->second;
  if (frame.dso_off) append_value(json += R"(,"dso_off":)", Hex{static_cast<u64>(*frame.dso_off)});
  if (!frame.file.empty()) append_string(json += R"(,"file":)", frame.file);
  if (frame.line != 0) append_value(json += R"(,"line":)", frame.line);
  if (!frame.why.empty()) append_string(json += R"(,"why":)", frame.why);
  if (frame.kernel) json += R"(,"kernel":true)";
  if (frame.inlined) json += R"(,"inlined":true)";
  if (frame.jit) json += R"(,"jit":true)";
  if (frame.interrupted) json += R"(,"interrupted":true)";
  if (frame.unknown_fields != nullptr) append_members(json, *frame.unknown_fields);
  return {ip, arena_.copy(json += "},")};
}

}  // namespace perfpipe::ndjson
