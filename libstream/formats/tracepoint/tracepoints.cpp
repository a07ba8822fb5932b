#include "formats/tracepoint/tracepoints.h"

extern "C" {
#include <traceevent/event-parse.h>
}

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "formats/tracepoint/trace_guard.h"

namespace perfpipe::tracepoint {
namespace {

bool has(const tep_format_field& field, tep_format_flags flag) { return (field.flags & flag) != 0; }

bool is_number_size(size_t size) { return size == 1 || size == 2 || size == 4 || size == 8; }

template <class Unsigned>
Value number_of(const tep_format_field& field, Cursor& in) {
  const auto bits = in.read<Unsigned>("field");
  if (has(field, TEP_FIELD_IS_POINTER)) return Hex{bits};
  if (has(field, TEP_FIELD_IS_SIGNED)) return static_cast<std::make_signed_t<Unsigned>>(bits);
  // The kernel keeps many addresses in an unsigned long, and jq would round those.
  constexpr u64 kLargestExactDouble = u64{1} << 53;
  return u64{bits} > kLargestExactDouble ? Value(Hex{bits}) : Value(bits);
}

Value number_of(const tep_format_field& field, Cursor& in, size_t size) {
  switch (size) {
    case 1: return number_of<u8>(field, in);
    case 2: return number_of<u16>(field, in);
    case 4: return number_of<u32>(field, in);
    default: return number_of<u64>(field, in);
  }
}

// This throws Malformed if the field lies outside the payload.
Cursor bytes_of_field(const tep_format_field& field, const Cursor& payload) {
  const auto part = [&payload](u64 offset, u64 size) {
    Cursor in = payload;
    in.take(offset, "field");
    return in.split(size, "field");
  };
  const u64 offset = static_cast<unsigned>(field.offset);
  const u64 size = static_cast<unsigned>(field.size);
  // An array without a size runs to the end.
  if (size == 0) return part(offset, payload.remaining() - offset);
  if (!has(field, TEP_FIELD_IS_DYNAMIC)) return part(offset, size);
  const u64 base = has(field, TEP_FIELD_IS_RELATIVE) ? offset + size : 0;
  if (size == sizeof(u16)) {
    // The first kernels with such fields stored no length.
    const u64 start = part(offset, size).read<u16>("field");
    return part(start, payload.remaining() - start);
  }
  const u32 place = part(offset, size).read<u32>("field");
  return part(base + (place & 0xffff), place >> 16);
}

Value value_of(const tep_format_field& field, Cursor in) {
  const size_t size = in.remaining();
  const bool is_array = has(field, TEP_FIELD_IS_ARRAY) || has(field, TEP_FIELD_IS_DYNAMIC);
  if (!is_array) return is_number_size(size) ? number_of(field, in, size) : to_hex(in.rest());
  const std::string_view type = field.type;
  if (type.find("char") != type.npos && type.find("unsigned") == type.npos &&
      !has(field, TEP_FIELD_IS_POINTER)) {
    return in.padded_string(size, "field");
  }
  if (!is_number_size(field.elementsize)) return to_hex(in.rest());
  Array elements;
  while (in.remaining() >= field.elementsize) {
    elements.push_back(number_of(field, in, field.elementsize));
  }
  return elements;
}

void append_plainly(std::string& text, const Value& value) {
  if (const auto* pattern = std::get_if<Hex>(&value.variant())) {
    text += fmt::format("{:#x}", pattern->bits);
  } else if (std::holds_alternative<std::string>(value.variant())) {
    text += value.text();
  } else if (const auto number = value.to_i64()) {
    text += std::to_string(*number);
  } else {
    text += '[';
    for (const Value& element : value.elements()) {
      if (&element != value.elements().data()) text += ',';
      append_plainly(text, element);
    }
    text += ']';
  }
}

// This text stands in where the print format cannot be used.
std::string plain_text(const Fields& fields) {
  std::string text;
  for (const auto& [name, value] : fields.all()) {
    append_plainly(text.append(text.empty() ? "" : " ").append(name) += '=', value);
  }
  return text;
}

using Handle = std::unique_ptr<tep_handle, void (*)(tep_handle*)>;

Handle open_handle(const TracingData& data) {
  Handle handle(tep_alloc(), tep_free);
  if (!handle) throw std::bad_alloc();
  const auto endian = [](std::endian order) {
    return order == std::endian::big ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN;
  };
  tep_set_file_bigendian(handle.get(), endian(data.order));
  tep_set_local_bigendian(handle.get(), endian(std::endian::native));
  tep_set_long_size(handle.get(), data.long_size == 4 ? 4 : 8);
  return handle;
}

// Null means that the library failed. The system is made up, as "ftrace" gets special treatment.
const tep_event* parse(const Handle& handle, const std::string& format) {
  tep_event* event = nullptr;
  tep_parse_format(handle.get(), &event, format.data(), format.size(), "recorded");
  return event;
}

}  // namespace

class Tracepoints::Library {
 public:
  struct Parsed {
    const tep_event* layout = nullptr;
    const tep_event* printable = nullptr;
  };

  explicit Library(const TracingData& data)
      : layouts_(open_handle(data)), printables_(open_handle(data)), padded_(kPaddedPayloadSize) {
    tep_set_loglevel(TEP_LOG_NONE);
    tep_parse_printk_formats(printables_.get(), safe_printk_formats(data.printk_formats).c_str());
    trace_seq_init(&text_);
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { trace_seq_destroy(&text_); }

  Parsed parsed(u64 config, std::string_view format) {
    const auto [entry, is_new] = parsed_.try_emplace(config);
    Parsed& result = entry->second;
    if (is_new) result.layout = parse(layouts_, fields_only(format));
    if (is_new && result.layout != nullptr) {
      result.printable = parse(printables_, with_print_format(format, *result.layout));
    }
    return result;
  }

  std::optional<std::string_view> text(const tep_event* event, const Cursor& payload) {
    if (event == nullptr || !is_safe_to_print(*event, payload)) return std::nullopt;
    std::fill_n(padded_.begin(), record_.size, 0);
    record_.data = padded_.data();
    record_.size = static_cast<int>(payload.rest().copy(padded_.data(), kMaxTraceOffset));
    // The library picks the format by the number in the payload.
    if (tep_find_event_by_record(printables_.get(), &record_) != event) return std::nullopt;
    trace_seq_reset(&text_);
    tep_print_event(printables_.get(), &text_, &record_, "%s", TEP_PRINT_INFO);
    return std::string_view(text_.buffer, text_.len);
  }

 private:
  Handle layouts_;
  Handle printables_;
  HashMap<u64, Parsed> parsed_;
  std::vector<char> padded_;
  tep_record record_{};
  trace_seq text_{};
};

Tracepoints::Tracepoints(TracingData data) : data_(std::move(data)) {}
Tracepoints::~Tracepoints() = default;

bool Tracepoints::describe(u64 config, Bytes payload, Fields& details) {
  const auto format = data_.formats.find(config);
  if (format == data_.formats.end()) return false;
  if (!library_) library_ = std::make_unique<Library>(data_);
  const auto [layout, printable] = library_->parsed(config, format->second.text);
  if (layout == nullptr) return false;

  const Cursor in(payload, data_.order);
  Fields fields;
  try {
    // Real fields hardly overlap. Others could make any number of values from one byte.
    constexpr size_t kMaxOverlap = 8;
    size_t total_size = 0;
    for (const auto* field = layout->format.fields; field != nullptr; field = field->next) {
      const Cursor bytes = bytes_of_field(*field, in);
      total_size += bytes.remaining() + 1;
      if (total_size > kMaxOverlap * payload.size()) return false;
      fields.add(field->name, value_of(*field, bytes));
    }
  } catch (const Malformed&) {
    return false;
  }
  const auto text = library_->text(printable, in);
  Value trace = text ? Value(*text) : Value(plain_text(fields));
  details.add("fields", std::move(fields));
  details.add("trace", std::move(trace));
  return true;
}

}  // namespace perfpipe::tracepoint
