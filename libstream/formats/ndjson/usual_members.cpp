#include "formats/ndjson/usual_members.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "formats/ndjson/json_text.h"

namespace perfpipe::ndjson {
namespace {

// Each of these takes one value from the front of `text`. After a failure, `text` is of no use.

constexpr auto take_number = []<class T>(std::string_view& text, T& number) {
  const size_t most = std::min<size_t>(text.size(), std::numeric_limits<T>::digits10);
  size_t size = 0;
  T value = 0;
  for (; size < most && text[size] >= '0' && text[size] <= '9'; ++size)
    value = value * 10 + (text[size] - '0');
  const bool is_valid = size == 1 || (size > 1 && text.front() != '0');
  number = value;
  text.remove_prefix(size);
  return is_valid;
};

constexpr auto take_string = [](std::string_view& text, std::string_view& string) {
  if (!take_prefix(text, "\"")) return false;
  string = text.substr(0, plain_length(text));
  text.remove_prefix(string.size());
  return take_prefix(text, "\"");
};

constexpr auto take_address = [](std::string_view& text, Address& address) {
  return take_prefix(text, "\"0x") && take_hex_digits(text, address) && take_prefix(text, "\"");
};

constexpr auto take_true = [](std::string_view& text, bool& flag) {
  return flag = take_prefix(text, "true");
};

constexpr auto take_mode = [](std::string_view& text, CpuMode& mode) {
  std::string_view name;
  if (!take_string(text, name)) return false;
  mode = cpu_mode_named(name);
  return true;
};

bool take_chain_entry(std::string_view& text, u64& entry) {
  if (text.starts_with("\"0x")) return take_address(text, entry);
  std::string_view word;
  const auto marker = take_string(text, word) ? marker_named(word) : std::nullopt;
  entry = marker.value_or(0);
  return marker.has_value();
}

// They come in the order of their numbers.
bool take_registers(std::string_view& text, Registers& registers) {
  std::string_view name;
  if (!take_prefix(text, R"({"abi":)") || !take_string(text, name)) return false;
  registers.abi = abi_named(name);
  for (unsigned number = 0; take_prefix(text, ","); ++number) {
    Address value = 0;
    if (!take_string(text, name) || !take_prefix(text, ":") || !take_address(text, value))
      return false;
    while (number < Registers::kCount && register_name(registers.abi, number) != name) ++number;
    if (number == Registers::kCount) return false;
    registers.set(number, value);
  }
  return take_prefix(text, "}");
}

// Takes a whole member into `field`, or nothing.
template <class T>
void take_member(std::string_view& json, std::string_view start, auto& field, auto take_value) {
  std::string_view rest = json;
  if (!take_prefix(rest, start)) return;
  T value{};
  if (!take_value(rest, value)) return;
  if (!rest.starts_with(',') && !rest.starts_with('}')) return;  // as in 1.7e+18
  field = value;
  json = rest;
}

}  // namespace

// All inlined, so that the views stay in registers.
[[gnu::flatten]] std::string_view take_usual_members(std::string_view json, Sample& sample,
                                                     std::vector<u64>& callchain) {
  using Chain = std::span<const u64>;
  const auto take_chain = [&callchain](std::string_view& text, Chain& chain) {
    callchain.clear();
    do {
      if (!take_chain_entry(text, callchain.emplace_back())) return false;
    } while (take_prefix(text, ","));
    chain = callchain;
    return take_prefix(text, "]");
  };
  take_member<std::string_view>(json, R"(,"event":)", sample.event, take_string);
  take_member<std::string_view>(json, R"(,"comm":)", sample.comm, take_string);
  take_member<i32>(json, R"(,"pid":)", sample.pid, take_number);
  take_member<i32>(json, R"(,"tid":)", sample.tid, take_number);
  take_member<u64>(json, R"(,"time":)", sample.time, take_number);
  take_member<u32>(json, R"(,"cpu":)", sample.cpu, take_number);
  take_member<u64>(json, R"(,"period":)", sample.period, take_number);
  take_member<u64>(json, R"(,"count":)", sample.count, take_number);
  take_member<CpuMode>(json, R"(,"mode":)", sample.mode, take_mode);
  take_member<Address>(json, R"(,"ip":)", sample.ip, take_address);
  take_member<bool>(json, R"(,"exact_ip":)", sample.exact_ip, take_true);
  take_member<Address>(json, R"(,"addr":)", sample.addr, take_address);
  take_member<bool>(json, R"(,"truncated":)", sample.truncated, take_true);
  std::optional<u64> id;
  std::optional<u64> data_source;
  take_member<u64>(json, R"(,"id":)", id, take_number);
  take_member<u64>(json, R"(,"data_src":)", data_source, take_address);
  if (id) sample.details.add("id", *id);
  if (data_source) sample.details.add("data_src", Hex{*data_source});
  take_member<Registers>(json, R"(,"regs":)", sample.regs, take_registers);
  take_member<Chain>(json, R"(,"callchain":[)", sample.callchain, take_chain);
  return json;
}

}  // namespace perfpipe::ndjson
