#include "fold/folded_writer.h"

#include <algorithm>

#include "base/text.h"
#include "fold/names.h"

namespace perfpipe::fold {
namespace {

struct Line {
  const u32* labels;
  u32 depth;
  u32 row;
};

// Orders lines as their text would be, without making the text.
class TextOrder {
 public:
  TextOrder(const Interner& names, const StackTable& stacks) : names_(names), stacks_(stacks) {}

  bool operator()(const Line& a, const Line& b) const {
    const u32 last = std::min(a.depth, b.depth) - 1;
    u32 at = 0;
    while (at < last && a.labels[at] == b.labels[at]) ++at;

    const Bytes name_a = names_[a.labels[at]];
    const Bytes name_b = names_[b.labels[at]];
    const size_t common = std::min(name_a.size(), name_b.size());
    if (const int order = std::memcmp(name_a.data(), name_b.data(), common)) return order < 0;
    const u8 next_a = byte_at(a, at, common);
    const u8 next_b = byte_at(b, at, common);
    return next_a != next_b ? next_a < next_b : text_of(a, at) < text_of(b, at);
  }

 private:
  // A byte of a name, or the separator that follows it.
  u8 byte_at(const Line& line, u32 at, size_t offset) const {
    const Bytes name = names_[line.labels[at]];
    if (offset < name.size()) return name[offset];
    return at + 1 < line.depth ? ';' : ' ';
  }

  // A name with its separator, and the weight if that comes next.
  std::string text_of(const Line& line, u32 at) const {
    const std::string name(names_[line.labels[at]]);
    return at + 1 < line.depth ? name + ';' : name + ' ' + stacks_.weight(line.row).text();
  }

  const Interner& names_;
  const StackTable& stacks_;
};

}  // namespace

u32 FoldedWriter::of_frame(const Frame& frame) {
  return of_name(frame_name(frame).append(annotate_ ? mark_of(kind_of(frame)) : ""));
}

u32 FoldedWriter::of_name(std::string_view name) {
  std::string text(name);
  for (char& c : text) {
    if (c == ';') c = ':';
    if (c == '\n' || c == '\r') c = ' ';
  }
  return names_.intern(output_.is_terminal() ? printable(text) : text);
}

void FoldedWriter::write(const StackTable& stacks) const {
  std::vector<Line> lines(stacks.size());
  for (u32 row = 0; row < stacks.size(); ++row) {
    const Stack stack = stacks.stack(row);
    lines[row] = {stack.data(), static_cast<u32>(stack.size()), row};
  }
  std::sort(lines.begin(), lines.end(), TextOrder(names_, stacks));

  for (const Line& line : lines) {
    for (u32 at = 0; at < line.depth; ++at) {
      output_.write(names_[line.labels[at]]);
      output_.put(at + 1 < line.depth ? ';' : ' ');
    }
    output_.commit(stacks.weight(line.row).write(output_.reserve(Weight::kMaxTextSize)));
    output_.put('\n');
  }
}

}  // namespace perfpipe::fold
