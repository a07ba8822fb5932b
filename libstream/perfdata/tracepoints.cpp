#include "perfdata/tracepoints.h"

extern "C" {
#include <traceevent/event-parse.h>
}

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

namespace perfpipe::perfdata {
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

// Throws Malformed.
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

}  // namespace

class Tracepoints::Library {
 public:
  explicit Library(const TracingData& data) : handle_(tep_alloc(), tep_free) {
    if (!handle_) throw std::bad_alloc();
    const auto endian = [](std::endian order) {
      return order == std::endian::big ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN;
    };
    tep_set_loglevel(TEP_LOG_NONE);
    tep_set_file_bigendian(handle_.get(), endian(data.order));
    tep_set_local_bigendian(handle_.get(), endian(std::endian::native));
    tep_set_long_size(handle_.get(), data.long_size == 4 ? 4 : 8);
    tep_parse_printk_formats(handle_.get(), data.printk_formats.c_str());
    trace_seq_init(&text_);
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { trace_seq_destroy(&text_); }

  // Null if the library cannot make sense of it.
  tep_event* event(u64 config, const TracingData::Format& format) {
    const auto [entry, is_new] = events_.try_emplace(config, nullptr);
    if (is_new) {
      tep_parse_format(handle_.get(), &entry->second, format.text.data(), format.text.size(),
                       format.system.c_str());
    }
    return entry->second;
  }

  std::string_view text(Bytes payload) {
    tep_record record{};
    record.data = const_cast<char*>(payload.data());
    record.size = static_cast<int>(payload.size());
    trace_seq_reset(&text_);
    tep_print_event(handle_.get(), &text_, &record, "%s", TEP_PRINT_INFO);
    return {text_.buffer, text_.len};
  }

 private:
  std::unique_ptr<tep_handle, void (*)(tep_handle*)> handle_;
  HashMap<u64, tep_event*> events_;
  trace_seq text_{};
};

Tracepoints::Tracepoints(TracingData data) : data_(std::move(data)) {}
Tracepoints::~Tracepoints() = default;

bool Tracepoints::describe(u64 config, Bytes payload, Fields& details) {
  const auto format = data_.formats.find(config);
  if (format == data_.formats.end()) return false;
  if (!library_) library_ = std::make_unique<Library>(data_);
  const tep_event* event = library_->event(config, format->second);
  if (event == nullptr) return false;

  Fields fields;
  try {
    const Cursor in(payload, data_.order);
    for (const auto* field = event->format.fields; field != nullptr; field = field->next) {
      fields.add(field->name, value_of(*field, bytes_of_field(*field, in)));
    }
  } catch (const Malformed&) {
    return false;
  }
  details.add("fields", std::move(fields));
  details.add("trace", library_->text(payload));
  return true;
}

}  // namespace perfpipe::perfdata
