#include "views/annotate/text.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "profile/short_names.h"
#include "profile/wording.h"
#include "views/datatype/profile.h"

namespace perfpipe::annotate {
namespace {

// These many lines or instructions are shown on either side of a warm one.
constexpr u32 kContext = 2;
constexpr double kHotPercent = 5;
constexpr size_t kTabWidth = 4;
constexpr size_t kLongestName = 60;
constexpr size_t kLongestLine = 200;
constexpr size_t kInstructionWidth = 36;
constexpr std::string_view kRed = "\x1b[31m";
constexpr std::string_view kGreen = "\x1b[32m";
constexpr std::string_view kBold = "\x1b[1m";
constexpr std::string_view kDim = "\x1b[2m";

std::string coloured(std::string_view text, std::string_view colour, const Style& style) {
  return style.has_colour && !colour.empty() ? fmt::format("{}{}\x1b[m", colour, text)
                                             : std::string(text);
}

std::string short_name(std::string_view name) {
  return profile::fitted(printable(name), kLongestName);
}

std::string source_text(const SourceFile* file, u32 number) {
  const std::string* line = file != nullptr ? file->line(number) : nullptr;
  if (line == nullptr) return "";
  std::string text;
  for (const char byte : std::string_view(*line).substr(0, 4 * kLongestLine)) {
    text.append(byte == '\t' ? kTabWidth - text.size() % kTabWidth : 1, byte == '\t' ? ' ' : byte);
  }
  text = printable(text);
  const std::string_view start = profile::start_that_fits(text, kLongestLine);
  return fmt::format("{}{}", start, start.size() < text.size() ? profile::kEllipsis : "");
}

std::string position_of(const Line& line) {
  if (line.file == nullptr) return "no line";
  return fmt::format("{}:{}", printable(base_name(line.file->path)), line.number);
}

// The text looks like "push, list.h:40: n->next = head;".
std::string origin_of(const Line& line) {
  const std::string source(trimmed(source_text(line.file, line.number)));
  return fmt::format("{}, {}{}{}", short_name(line.inlined), position_of(line),
                     source.empty() ? "" : ":  ", source);
}

class TextWriter {
 public:
  TextWriter(const Listing& listing, const Style& style, io::Output& output)
      : listing_(listing),
        style_(style),
        output_(output),
        by_line_(listing.file != nullptr && (style.shows_lines || !listing.has_code())),
        has_instructions_(!by_line_ || (style.shows_instructions && listing.has_code())),
        address_width_(fmt::format("{:x}", listing.instructions.back().address).size()),
        shows_instruction_(listing.instructions.size()),
        shows_line_(listing.lines.size()) {
    choose_rows();
  }

  void write() {
    const Routine& routine = *listing_.routine;
    const Shares& shares = listing_.shares;
    const std::string title =
        fmt::format("{} in {}", routine.function.name,
                    printable(routine.path.empty() ? "no file" : routine.path));
    output_.print("\n{}\n{} of all is its own ({})", coloured(title, kBold, style_),
                  profile::share_text(shares.self.percent_of(style_.whole)),
                  profile::counted(shares.samples, "sample"));
    if (shares.total != shares.self) {
      output_.print(", and {} with what it calls",
                    profile::share_text(shares.total.percent_of(style_.whole)));
    }
    output_.put('\n');
    for (const std::string& note : listing_.notes) output_.print("{}\n", printable(note));
    if (!routine.has_offsets) return;
    output_.print("\n{:>8}{:>9}\n", "self", "beneath");
    if (by_line_) {
      write_own_lines();
    } else {
      for (u32 index = 0; index < listing_.instructions.size(); ++index) write_or_fold(index, 0);
    }
    write_fold(0);
  }

 private:
  // A cold stretch keeps its share, so that the column still adds up.
  struct Fold {
    u64 lines = 0;
    u64 instructions = 0;
    u32 last_instruction = 0;
    Shares shares;
  };

  double heat_of(const Shares& shares) const {
    return std::max(style_.self_percent(shares, listing_),
                    style_.beneath_percent(shares, listing_));
  }
  bool is_warm(const Shares& shares) const { return heat_of(shares) >= style_.least_percent; }

  // This holds for a hot instruction that may have the samples of the one before it.
  bool is_blamed(size_t index) const {
    return style_.blames_late && index != 0 && listing_.instructions[index - 1].falls_through &&
           style_.self_percent(listing_.instructions[index].shares, listing_) >= kHotPercent;
  }

  void choose_rows() {
    const size_t count = listing_.instructions.size();
    for (size_t index = 0; index < count && has_instructions_; ++index) {
      if (!is_warm(listing_.instructions[index].shares)) continue;
      // The instruction before may be the slow one, so it is shown whatever line it is of.
      const u32 line = listing_.instructions[index].line;
      for (size_t near = index - std::min<size_t>(index, kContext);
           near <= index + kContext && near < count; ++near) {
        const bool is_suspect = near + 1 == index && is_blamed(index);
        if (!by_line_ || is_suspect || listing_.instructions[near].line == line)
          shows_instruction_[near] = true;
      }
    }
    for (size_t index = 0; index < count; ++index) {
      if (shows_instruction_[index]) shows_line_[listing_.instructions[index].line] = true;
    }
    // A line comes after its parent, so this carries each upwards.
    for (size_t index = listing_.lines.size(); index-- > 1;) {
      if (is_warm(listing_.lines[index].shares)) shows_line_[index] = true;
      if (shows_line_[index]) shows_line_[listing_.lines[index].parent] = true;
    }
  }

  void row(const Shares& shares, std::string_view text, std::string_view cold_colour = "") {
    const auto cell = [](profile::Weight weight, double percent) {
      return weight.is_zero() ? "" : fmt::format("{:.2f}%", percent);
    };
    std::string line =
        fmt::format("{:>8}{:>9}  {}", cell(shares.self, style_.self_percent(shares, listing_)),
                    cell(shares.beneath, style_.beneath_percent(shares, listing_)), text);
    line.erase(line.find_last_not_of(' ') + 1);
    const double heat = cold_colour == kDim ? 0 : heat_of(shares);
    const bool is_warm = heat > 0 && heat >= style_.least_percent;
    output_.print("{}\n", coloured(line,
                                   heat >= kHotPercent ? kRed
                                   : is_warm           ? kGreen
                                                       : cold_colour,
                                   style_));
  }

  static std::string indent(u32 depth) { return std::string(depth == 0 ? 0 : 6 + 2 * depth, ' '); }

  void fold(const Shares& shares, u64 lines, u64 instructions) {
    fold_.lines += lines;
    fold_.instructions += instructions;
    fold_.shares.self += shares.self;
    fold_.shares.beneath += shares.beneath;
  }

  void write_fold(u32 depth) {
    const Fold fold = std::exchange(fold_, {});
    if (fold.lines + fold.instructions == 0) return;
    if (fold.lines == 0 && fold.instructions == 1)
      return write_instruction(fold.last_instruction, depth);
    std::string what =
        fold.lines == 0 ? "" : profile::counted(fold.lines, depth == 0 ? "line" : "inlined line");
    if (fold.instructions != 0) {
      what += (what.empty() ? "" : ", ") +
              profile::counted(fold.instructions, listing_.has_code() ? "instruction" : "place");
    }
    row(fold.shares,
        fmt::format("{}{} {}", depth == 0 && by_line_ ? "     " : indent(depth), profile::kEllipsis,
                    what),
        kDim);
  }

  // The routine's own lines come in the order of the source, with those between them that made no
  // code.
  void write_own_lines() {
    const std::vector<u32>& own = listing_.lines.front().children;
    for (auto first = own.begin(); first != own.end();) {
      const SourceFile* file = listing_.lines[*first].file;
      const auto end = std::find_if(first, own.end(),
                                    [&](u32 line) { return listing_.lines[line].file != file; });
      write_lines_of(file, {first, end});
      first = end;
    }
  }

  void write_lines_of(const SourceFile* file, std::span<const u32> lines) {
    std::map<u32, u32> rows;  // from a line's number to its index, which is 0 if it made no code
    std::set<u32> shown;
    for (const u32 index : lines) {
      const u32 number = listing_.lines[index].number;
      rows[number] = index;
      if (!shows_line_[index]) continue;
      shown.insert(number);
      for (u32 near = number - std::min(number, kContext);
           file != nullptr && near - kContext - 1 != number; ++near) {
        if (file->line(near) == nullptr) continue;
        shown.insert(near);
        rows.try_emplace(near, 0);
      }
    }
    if (!shown.empty() && file != nullptr) {
      write_fold(0);
      row({},
          coloured(printable(file->found_at.empty() ? file->path : file->found_at), kBold, style_));
    }
    const bool has_text = file != nullptr && !file->found_at.empty();
    u32 previous = rows.begin()->first - 1;
    for (const auto& [number, index] : rows) {
      const u32 skipped = number - std::exchange(previous, number) - 1;
      if (has_text && style_.least_percent == 0) {
        for (u32 between = number - skipped; between < number && file->line(between) != nullptr;
             ++between)
          write_line(file, between, 0);
      } else if (has_text) {
        fold({}, skipped, 0);
      }
      shown.contains(number) ? write_line(file, number, index)
                             : fold(listing_.lines[index].shares, 1, 0);
    }
  }

  void write_line(const SourceFile* file, u32 number, u32 index) {
    write_fold(0);
    row(listing_.lines[index].shares,
        file == nullptr ? "(no line)"
                        : fmt::format("{:>6}  {}", number, source_text(file, number)));
    if (index != 0 && shows_line_[index]) write_inside(listing_.lines[index]);
  }

  // A line's own instructions and its inlined lines are merged by address.
  void write_inside(const Line& line) {
    auto own = line.instructions.begin();
    const auto write_own_before = [&](size_t end) {
      for (; has_instructions_ && own != line.instructions.end() && *own < end; ++own)
        write_or_fold(*own, line.depth);
    };
    for (const u32 index : line.children) {
      const Line& child = listing_.lines[index];
      write_own_before(child.first_instruction);
      if (!shows_line_[index]) {
        fold(child.shares, 1, 0);
        continue;
      }
      write_fold(line.depth);
      row(child.shares, fmt::format("{}inlined {}", indent(line.depth), origin_of(child)));
      write_inside(child);
    }
    write_own_before(listing_.instructions.size());
    write_fold(line.depth);
  }

  void write_or_fold(u32 index, u32 depth) {
    if (shows_instruction_[index]) {
      write_fold(depth);
      write_instruction(index, depth);
    } else {
      fold(listing_.instructions[index].shares, 0, 1);
      fold_.last_instruction = index;
    }
  }

  void write_instruction(u32 index, u32 depth) {
    const Instruction& instruction = listing_.instructions[index];
    std::string text = instruction.text;
    if (instruction.is_jump_or_call && !instruction.target_name.empty()) {
      text += fmt::format(" <{}>", short_name(instruction.target_name));
    }
    const std::string remarks = remarks_on(index);
    if (!remarks.empty()) text = fmt::format("{:{}} # {}", text, kInstructionWidth, remarks);
    const bool is_offset = listing_.routine->binary == nullptr && !listing_.has_code();
    row(instruction.shares,
        is_offset ? fmt::format("+{:#x}", instruction.address - listing_.routine->start)
                  : fmt::format(
                        "{}{:>{}x}  {:7}{}", indent(depth), instruction.address, address_width_,
                        instruction.label == 0 ? "" : label_text(instruction.label) + ": ", text));
    last_written_ = index;
  }

  std::string remarks_on(u32 index) const {
    const Instruction& instruction = listing_.instructions[index];
    const Line& line = listing_.lines[instruction.line];
    std::string text;
    const auto add = [&](std::string_view remark) {
      text.append(text.empty() ? "" : "; ").append(remark);
    };
    if (instruction.target && !instruction.is_jump_or_call) {
      add(instruction.target_name.empty() ? fmt::format("{:x}", *instruction.target)
                                          : short_name(instruction.target_name));
    }
    if (const typeflow::Hit& hit = instruction.member) {
      add(printable(datatype::label_of(hit.whole->type(), datatype::name_of(hit))));
    }
    if (!by_line_ && !line.inlined.empty() &&
        (index == 0 || last_written_ != index - 1 ||
         listing_.instructions[index - 1].line != instruction.line)) {
      add(fmt::format("inlined {}, {}", short_name(line.inlined), position_of(line)));
    }
    // In the order of the source, the instruction that ran before may stand far away.
    if (by_line_ && is_blamed(index) && last_written_ != index - 1) {
      add(fmt::format("{}after {:x}", instruction.label != 0 ? "perhaps " : "",
                      listing_.instructions[index - 1].address));
    }
    return text;
  }

  const Listing& listing_;
  const Style& style_;
  io::Output& output_;
  bool by_line_;
  bool has_instructions_;
  size_t address_width_;
  std::vector<bool> shows_instruction_;
  std::vector<bool> shows_line_;
  Fold fold_;
  std::optional<u32> last_written_;
};

}  // namespace

void write_heading(const profile::Profile& profile, const Style& style, io::Output& output) {
  output.print("Event: {}, {}", printable(profile.event),
               profile::counted(profile.samples - profile.filtered, "sample"));
  for (const std::string& shortfall : profile::shortfalls(profile)) output.print("; {}", shortfall);
  output.print("\n{}\n", style.is_global ? "Shares are of the whole profile."
                                         : "Self is a share of the function's own samples, and "
                                           "beneath of those with what it calls.");
  if (style.blames_late) output.print("{}.\n", datatype::kLateBlame);
}

void write_text(const Listing& listing, const Style& style, io::Output& output) {
  TextWriter(listing, style, output).write();
}

}  // namespace perfpipe::annotate
