#include "views/flame/data.h"

#include "views/flame/palette.h"
#include "views/flame/text.h"

namespace perfpipe::flame {
namespace {

// A list is spread over several elements, as libxml2 refuses a text of ten megabytes.
template <class Entry, class Append>
void write_list(io::Output& output, std::string_view name, const std::vector<Entry>& entries,
                Append append) {
  constexpr size_t kElementSize = size_t{1} << 20;
  std::string text;
  for (const Entry& entry : entries) {
    append(text, entry);
    if (text.size() < kElementSize && &entry != &entries.back()) continue;
    output.print("<metadata class=\"{}\">{}</metadata>\n", name, text);
    text.clear();
  }
}

void append_number(std::string& text, size_t number) {
  for (; number >= 32; number >>= 5) text += static_cast<char>('_' + (number & 31));
  text += static_cast<char>('?' + number);
}

}  // namespace

void write_data(const Layout& layout, io::Output& output) {
  using Column = Layout::Column;
  const Stacks& stacks = layout.stacks();

  write_list(output, "labels", layout.labels_in_order(), [&](std::string& text, u32 id) {
    const profile::MarkedName label = stacks.label(id);
    const std::string brief = abbreviated(label.name);
    text += fmt::format("{}\t{}", Palette::of_label(label), xml_text(label.name));
    if (brief != label.name) text.append("\t").append(xml_text(brief));
    text += '\n';
  });
  write_list(output, "stacks", layout.columns(), [&](std::string& text, const Column& column) {
    const profile::Stack added = stacks.stack(column.row).subspan(column.shared);
    append_number(text, column.shared);
    append_number(text, added.size());
    for (const u32 label : added) append_number(text, layout.rank_of(label));
  });
  write_list(output, "after", layout.columns(), [&](std::string& text, const Column& column) {
    text.append(stacks.after(column.row).text()).append(" ");
  });
  if (!stacks.options().compare) return;
  write_list(output, "before", layout.columns(), [&](std::string& text, const Column& column) {
    text.append(stacks.before(column.row).text()).append(" ");
  });
}

}  // namespace perfpipe::flame
