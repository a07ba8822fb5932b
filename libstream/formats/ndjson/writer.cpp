#include "formats/ndjson/writer.h"

#include "formats/ndjson/fields.h"

namespace perfpipe::ndjson {
namespace {

// A unit this large makes GCC stop inlining, and then no name's length is a constant.
[[gnu::flatten]] void put_sample_fields(Json& json, const Sample& sample) {
  put(json, kSampleStart);
  for_each_sample_field(sample, FieldWriter{json});
}

char* append(char* out, Bytes text) {
  return static_cast<char*>(mempcpy(out, text.data(), text.size()));
}

}  // namespace

void Writer::on_record(const Record& record) {
  if (!record.is<Header>()) return write_record(record.type(), record.fields());
  Fields fields = record.fields();
  fields.set("has_end", owes_end_ = true);
  write_record(record.type(), fields);
  // The promise is of use only if it is out before this process is killed.
  output_.flush();
}

void Writer::write_record(std::string_view type, const Fields& fields) {
  std::string line = R"({"type":)";
  append_string(line, type);
  append_members(line, fields);
  output_.write(line += "}\n");
}

void Writer::on_sample(Sample& sample) {
  if (!made_private_ && sample.holds_process_memory()) {
    output_.make_private();
    made_private_ = true;
  }
  json_.clear();
  put_sample_fields(json_, sample);
  output_.write({json_.data(), json_.size()});
  if (!sample.stack.empty()) write_stack(sample.stack);
  output_.write("}\n");
}

void Writer::on_end() {
  if (std::exchange(owes_end_, false)) write_record("end", {});
  frame_texts_.clear();
  arena_ = {};
}

void Writer::write_stack(std::span<const StackEntry> stack) {
  // In a loop of their own, the look-ups wait for memory side by side.
  size_t room = kStackStart.size();
  for (const auto& [ip, frame] : stack) {
    if (frame.id() >= frame_texts_.size()) frame_texts_.resize(frame.id() + 1);
    FrameText& text = frame_texts_[frame.id()];
    if (text.json.empty()) text = render(ip, *frame);
    room += text.json.size() + kMaxHexDigits;
  }
  const FrameText* const texts = frame_texts_.data();
  char* out = append(output_.reserve(room), kStackStart);
  for (const auto& [ip, frame] : stack) {
    Bytes rest = texts[frame.id()].json;
    if (ip != texts[frame.id()].ip) {  // Another process maps the code elsewhere.
      out = put_hex_digits(append(out, kFrameStart), ip);
      rest.remove_prefix(rest.find('"', kFrameStart.size()));
    }
    out = append(out, rest);
  }
  out[-1] = ']';
  output_.commit(out);
}

Writer::FrameText Writer::render(Address ip, const Frame& frame) {
  json_.clear();
  put(json_, R"({"ip":)");
  HexNumber::write(json_, ip);
  for_each_frame_field(frame, *frame.object, FieldWriter{json_});
  if (frame.unknown_fields != nullptr) OtherFields::write(json_, *frame.unknown_fields);
  put(json_, "},");
  return {ip, arena_.copy(Bytes(json_.data(), json_.size()))};
}

}  // namespace perfpipe::ndjson
