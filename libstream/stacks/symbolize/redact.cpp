#include "stacks/symbolize/redact.h"

#include <algorithm>

#include "base/text.h"

namespace perfpipe::symbolize {
namespace {

bool asks_for_data(std::string_view word) {
  if (word == "mem" || word == "c2c") return true;
  if (take_prefix(word, "--")) {
    return word.starts_with("data") || word.starts_with("user-regs") ||
           word.starts_with("intr-regs");
  }
  // Letters that take no value can be run together, as in -gd.
  const size_t letter = word.find_first_not_of("abBginNPqRsTvW", 1);
  return word.starts_with('-') && letter != word.npos &&
         Bytes("dI").find(word[letter]) != word.npos;
}

bool has_data_option(std::span<const std::string> words) {
  return std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_data);
}

}  // namespace

void Redact::on_record(const Record& record) {
  if (const auto* mapping = record.as<Mapping>()) {
    const bool is_data = !mapping->executable && mapping->object.kind() != ObjectKind::kJitdump;
    if (is_data && !(keep_.data_maps && has_addresses_ && !is_data_unasked())) return;
  } else if (const auto* feature = record.as<Feature>(); feature && feature->name == "cmdline") {
    for (const Value& word : feature->value.elements()) command_line_.emplace_back(word.text());
    lacks_data_option_ = !command_line_.empty() && !has_data_option(command_line_);
    if (!keep_.command_line) return;
  } else if (const auto* attr = record.as<EventAttr>()) {
    has_addresses_ |= attr->has_addresses;
    has_stack_copies_ |= attr->stack_copy_size != 0;
  } else if (const auto* comm = record.as<Comm>(); comm && comm->is_exec) {
    announce_if_command(*comm);
  }
  next_.on_record(record);
}

void Redact::on_sample(Sample& sample) {
  // Beside a data address, registers are what ptype works from.
  if (!sample.addr || is_data_unasked()) {
    sample.regs.clear();
    if (!sample.details.empty()) sample.details.erase("regs_intr");
  }
  next_.on_sample(sample);
}

// Only a recorder knows where its options end. But the command is the first of its words to be run.
void Redact::announce_if_command(const Comm& comm) {
  constexpr size_t kLongestComm = 15;
  for (size_t at = 1; at < command_line_.size(); ++at) {
    const std::string_view name = base_name(command_line_[at]);
    const bool is_output = command_line_[at - 1] == "-o" || command_line_[at - 1] == "--output";
    if (is_output || name.substr(0, kLongestComm) != comm.name) continue;
    next_.on_record({"feature", {{"name", "command"}, {"value", name}}});
    // The command may have a -d of its own.
    lacks_data_option_ = !has_data_option(std::span(command_line_).first(at));
    return command_line_.clear();
  }
}

}  // namespace perfpipe::symbolize
