#include "formats/tracepoint/trace_guard.h"

extern "C" {
#include <traceevent/event-parse.h>
}

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "formats/tracepoint/print_grammar.h"

namespace perfpipe::tracepoint {
namespace {

constexpr std::string_view kPrintLabel = "print fmt:";

bool is_plain(char byte) { return byte == '\t' || byte == '\n' || (byte >= ' ' && byte <= '~'); }

std::string field_lines(std::string_view format) {
  std::string lines;
  format = format.substr(0, format.find(kPrintLabel));
  for (size_t number = 0; !format.empty(); ++number) {
    const std::string_view line = take_until(format, '\n');
    const bool is_expected = number < 3 || line.empty() || line.starts_with("\tfield");
    if (is_expected && std::ranges::all_of(line, is_plain) &&
        line.find_first_of("\"'") == line.npos) {
      lines.append(line) += '\n';
    }
  }
  return lines;
}

const tep_format_field* field_named(const tep_event& event, std::string_view name) {
  return tep_find_any_field(const_cast<tep_event*>(&event), std::string(name).c_str());
}

u64 literal(std::string_view word) { return std::strtoull(std::string(word).c_str(), nullptr, 0); }

// The inspector checks the arguments of a print format against one payload.
class Inspector {
 public:
  Inspector(const tep_event& event, const Cursor& payload) : event_(event), payload_(payload) {}

  bool is_safe(const tep_print_arg* arg) const {
    if (arg == nullptr) return false;
    switch (arg->type) {
      case TEP_PRINT_FLAGS: return is_safe(arg->flags.field);
      case TEP_PRINT_SYMBOL: return is_safe(arg->symbol.field);
      case TEP_PRINT_TYPE: return is_safe(arg->typecast.item);
      case TEP_PRINT_HEX:
      case TEP_PRINT_HEX_STR: return is_array(arg->hex.field) && is_short(arg->hex.size);
      case TEP_PRINT_INT_ARRAY:
        return is_array(arg->int_array.field) && is_short(arg->int_array.count) &&
               is_safe(arg->int_array.el_size);
      case TEP_PRINT_OP: return is_safe(arg->op);
      case TEP_PRINT_FUNC: return false;
      default: return true;
    }
  }

  // A length, an index or a width is short if it is no more than the payload's size.
  bool is_short(const tep_print_arg* arg) const {
    if (arg == nullptr) return false;
    switch (arg->type) {
      case TEP_PRINT_ATOM: return literal(arg->atom.atom) <= payload_.remaining();
      case TEP_PRINT_FIELD: return value_of(arg->field.name) <= payload_.remaining();
      case TEP_PRINT_DYNAMIC_ARRAY_LEN: return true;
      case TEP_PRINT_OP: return is_short(arg->op);
      default: return false;
    }
  }

 private:
  static bool is_array(const tep_print_arg* arg) {
    return arg != nullptr && (arg->type == TEP_PRINT_FIELD || arg->type == TEP_PRINT_DYNAMIC_ARRAY);
  }

  bool is_safe(const tep_print_arg_op& op) const {
    const std::string_view sign = op.op;
    if (!is_safe(op.left) || !is_safe(op.right)) return false;
    if (sign == "[") return is_short(op.right);
    if (sign == "?") return op.right->type == TEP_PRINT_OP;
    if (sign != "/" && sign != "%") return true;
    return op.right->type == TEP_PRINT_ATOM && static_cast<i32>(literal(op.right->atom.atom)) > 0;
  }

  bool is_short(const tep_print_arg_op& op) const {
    const std::string_view sign = op.op;
    if (!is_safe(op)) return false;
    if (sign == "?") return is_short(op.right->op.left) && is_short(op.right->op.right);
    return (sign == "/" || sign == ">>") && is_short(op.left);
  }

  u64 value_of(const char* name) const {
    const tep_format_field* field = field_named(event_, name);
    if (field == nullptr || u64{0} + field->offset + field->size > payload_.remaining())
      return ~u64{0};
    return tep_read_number(event_.tep, payload_.rest().data() + field->offset, field->size);
  }

  const tep_event& event_;
  const Cursor& payload_;
};

// Every "*" must take a short width, and a literal width may have at most three digits.
bool has_short_widths(std::string_view format, const tep_print_arg* arg,
                      const Inspector& inspector) {
  for (take_until(format, '%'); !format.empty(); take_until(format, '%')) {
    const std::string_view flags =
        format.substr(0, format.find_first_not_of("0123456789#-+ .*hlLzZ"));
    size_t digits = 0;
    for (const char flag : flags) {
      digits = std::isdigit(static_cast<u8>(flag)) != 0 ? digits + 1 : 0;
      if (digits > 3 || (flag == '*' && !inspector.is_short(arg))) return false;
      if (flag == '*') arg = arg->next;
    }
    format.remove_prefix(flags.size());
    if (format.starts_with('%')) {
      format.remove_prefix(1);
    } else if (arg != nullptr) {
      arg = arg->next;
    }
  }
  return true;
}

}  // namespace

std::string fields_only(std::string_view format) {
  return fmt::format("{}{} \"\"\n", field_lines(format), kPrintLabel);
}

std::string with_print_format(std::string_view format, const tep_event& layout) {
  for (const tep_format_field* field : {layout.format.common_fields, layout.format.fields}) {
    for (; field != nullptr; field = field->next) {
      if (std::max<unsigned>(field->offset, field->size) > kMaxTraceOffset) return "";
    }
  }
  const size_t start = format.find(kPrintLabel);
  if (start == format.npos) return "";
  const std::string_view text = format.substr(start + kPrintLabel.size());
  const auto is_field = [&layout](std::string_view name) {
    return field_named(layout, name) != nullptr;
  };
  // To the library a tab ends a string.
  if (!std::ranges::all_of(text, is_plain) || text.find('\t') != text.npos ||
      !is_well_formed_print_format(text, is_field))
    return "";
  return field_lines(format).append(format.substr(start));
}

std::string safe_printk_formats(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    std::string_view rest = line;
    u64 address = 0;
    // The library looks at the two characters before the closing quote, even if there are none.
    const bool is_safe = take_prefix(rest, "0x") && take_hex_digits(rest, address) &&
                         take_prefix(rest, " : \"") && rest.size() > 2 && rest.ends_with('"');
    if (is_safe && std::ranges::all_of(line, is_plain)) lines.append(line) += '\n';
  }
  return lines;
}

bool is_safe_to_print(const tep_event& event, const Cursor& payload) {
  if ((event.flags & TEP_EVENT_FL_FAILED) != 0 || event.print_fmt.format == nullptr) return false;
  const Inspector inspector(event, payload);
  for (const tep_print_arg* arg = event.print_fmt.args; arg != nullptr; arg = arg->next) {
    if (!inspector.is_safe(arg)) return false;
  }
  return has_short_widths(event.print_fmt.format, event.print_fmt.args, inspector);
}

}  // namespace perfpipe::tracepoint
