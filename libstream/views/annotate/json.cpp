#include "views/annotate/json.h"

#include "formats/ndjson/json_text.h"
#include "profile/wording.h"
#include "views/datatype/annotator.h"

namespace perfpipe::annotate {
namespace {

Value number_of(profile::Weight weight) {
  const std::optional<u64> whole = weight.to_u64();
  return whole ? Value(*whole) : Value(weight.to_double());
}

class JsonWriter {
 public:
  JsonWriter(const Listing& listing, const Style& style, io::Output& output)
      : listing_(listing), style_(style), output_(output) {}

  void write(const profile::Profile& profile) {
    const Shares& shares = listing_.shares;
    Fields row = start("function");
    row.add("event", profile.event);
    row.add("blames_next", style_.blames_late);
    row.add("total", number_of(shares.total));
    row.add("total_percent", shares.total.percent_of(style_.whole));
    Array notes(listing_.notes.begin(), listing_.notes.end());
    for (const std::string& shortfall : profile::shortfalls(profile)) notes.emplace_back(shortfall);
    if (!notes.empty()) row.add("notes", std::move(notes));
    Style global = style_;
    global.is_global = true;
    finish(row, shares, global);

    if (!listing_.routine->has_offsets) return;
    if (listing_.file != nullptr && (style_.shows_lines || !listing_.has_code())) {
      for (const u32 line : listing_.lines.front().children) write_line(listing_.lines[line]);
    } else {
      for (const Instruction& instruction : listing_.instructions) write_instruction(instruction);
    }
  }

 private:
  Fields start(const char* kind) const {
    const Routine& routine = *listing_.routine;
    return {{"kind", kind},
            {"sym", routine.function.name},
            {"dso", routine.path},
            {"start", Hex{routine.start}}};
  }

  static void add_position(Fields& row, const Line& line) {
    if (!line.inlined.empty()) row.add("inlined", line.inlined);
    if (line.file == nullptr) return;
    row.add("file", line.file->path);
    row.add("line", line.number);
  }

  void finish(Fields& row, const Shares& shares, const Style& style) {
    row.add("samples", shares.samples);
    row.add("self", number_of(shares.self));
    row.add("self_percent", style.self_percent(shares, listing_));
    row.add("beneath", number_of(shares.beneath));
    row.add("beneath_percent", style.beneath_percent(shares, listing_));
    std::string json = R"({"type":"annotation")";
    ndjson::append_members(json, row);
    output_.print("{}}}\n", json);
  }

  void write_line(const Line& line) {
    Fields row = start("line");
    row.add("depth", line.depth - 1);
    add_position(row, line);
    if (line.file != nullptr) {
      if (const std::string* text = line.file->line(line.number)) row.add("text", *text);
      if (!line.file->why.empty()) row.add("why", line.file->why);
    }
    finish(row, line.shares, style_);
    if (style_.shows_instructions && listing_.has_code()) {
      for (const u32 index : line.instructions) write_instruction(listing_.instructions[index]);
    }
    for (const u32 child : line.children) write_line(listing_.lines[child]);
  }

  void write_instruction(const Instruction& instruction) {
    Fields row = start("instruction");
    row.add("address", Hex{instruction.address});
    row.add("off", instruction.address - listing_.routine->start);
    if (!instruction.text.empty()) row.add("text", instruction.text);
    if (instruction.label != 0) row.add("label", label_text(instruction.label));
    if (instruction.target) row.add("target", Hex{*instruction.target});
    if (!instruction.target_name.empty()) row.add("target_name", instruction.target_name);
    add_position(row, listing_.lines[instruction.line]);
    if (instruction.member) row.add("data", datatype::fields_of(instruction.member));
    finish(row, instruction.shares, style_);
  }

  const Listing& listing_;
  const Style& style_;
  io::Output& output_;
};

}  // namespace

void write_json(const profile::Profile& profile, const Listing& listing, const Style& style,
                io::Output& output) {
  JsonWriter(listing, style, output).write(profile);
}

}  // namespace perfpipe::annotate
