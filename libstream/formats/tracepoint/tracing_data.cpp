#include "formats/tracepoint/tracing_data.h"

#include <climits>

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::tracepoint {
namespace {

constexpr u64 kMaxFormats = u64{1} << 16;

template <class Size>
Bytes sized_text(Cursor& in, const char* field) {
  return in.take(in.read<Size>(field), field);
}

// This takes the next line, and returns what follows `label` at its start.
std::string_view take_labelled(std::string_view& text, std::string_view label) {
  const std::string_view line = take_until(text, '\n');
  return line.starts_with(label) ? trimmed(line.substr(label.size())) : "";
}

void read_formats(Cursor& in, std::string_view system, TracingData& data) {
  if (system.size() > NAME_MAX) throw Malformed(in.offset(), "a system's name is too long");
  for (u32 count = in.read<u32>("format count"); count > 0; --count) {
    const Bytes text = sized_text<u64>(in, "format");
    std::string_view rest = text;
    const std::string_view name = take_labelled(rest, "name:");
    if (const auto id = parse_number<u64>(take_labelled(rest, "ID:"))) {
      data.formats[*id] = {std::string(system), std::string(name), std::string(text)};
    }
    if (data.formats.size() > kMaxFormats) {
      throw Malformed(in.offset(), "more tracepoints than the limit of {}", kMaxFormats);
    }
  }
}

}  // namespace

TracingData TracingData::parse(Cursor in) {
  constexpr Bytes kMagic = "\x17\x08\x44tracing";
  const u64 start = in.offset();
  if (in.take(kMagic.size(), "magic") != kMagic) throw Malformed(start, "the magic is wrong");
  TracingData data;
  data.version = in.c_string("version");
  data.order = in.read<u8>("byte order") != 0 ? std::endian::big : std::endian::little;
  in = Cursor(in.rest(), data.order, in.offset());
  data.long_size = in.read<u8>("size of long");
  data.page_size = in.read<u32>("page size");
  for (const char* header : {"header_page", "header_event"}) {
    in.c_string(header);
    sized_text<u64>(in, header);
  }
  read_formats(in, "ftrace", data);
  for (u32 count = in.read<u32>("system count"); count > 0; --count) {
    read_formats(in, in.c_string("system"), data);
  }
  sized_text<u32>(in, "kallsyms");
  data.printk_formats = sized_text<u32>(in, "printk formats");
  return data;
}

Fields TracingData::describe() const {
  Array events;
  for (const auto& [id, format] : formats) {
    events.emplace_back(Fields{{"id", id}, {"system", format.system}, {"name", format.name}});
  }
  return {{"version", version},
          {"long_size", long_size},
          {"page_size", page_size},
          {"events", std::move(events)}};
}

}  // namespace perfpipe::tracepoint
