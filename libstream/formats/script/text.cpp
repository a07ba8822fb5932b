#include "formats/script/text.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

namespace perfpipe::script {
namespace {

using F = Column;

// perf uses printf's "%#x", which gives zero no prefix.
std::string hex(const Value& value) {
  return number(value) == 0 ? "0" : fmt::format("{:#x}", number(value));
}

std::string map_text(const Record& record) {
  const Fields& map = record.fields();
  const std::string range =
      fmt::format("{}/{}: [{}({}) @ {}", record.stamp().pid, record.stamp().tid, hex(map["start"]),
                  hex(map["len"]), hex(map["pgoff"]));
  // Only the newer mmap2 record tells the protection.
  if (map["prot"].is_null()) {
    return fmt::format("PERF_RECORD_MMAP {}]: {} {}", range, map["data"].is_true() ? 'r' : 'x',
                       map["path"].text());
  }
  const std::string identity =
      map["build_id"].is_null()
          ? fmt::format("{:02x}:{:02x} {} {}", number(map["maj"]), number(map["min"]),
                        number(map["ino"]), number(map["ino_generation"]))
          : fmt::format("<{}>", map["build_id"].text());
  return fmt::format("PERF_RECORD_MMAP2 {} {}]: {} {}", range, identity, map["prot"].text(),
                     map["path"].text());
}

std::string switch_text(const Switch& change) {
  const char* direction = !change.is_out ? "IN" : change.is_preempted ? "OUT preempt" : "OUT";
  if (!change.other_tid) return fmt::format("PERF_RECORD_SWITCH {:11}", direction);
  return fmt::format("PERF_RECORD_SWITCH_CPU_WIDE {:11}  {} pid/tid: {:5}/{:<5}", direction,
                     change.is_out ? "next" : "prev", *change.other_pid, *change.other_tid);
}

void append_access(std::string& text, const Fields& access) {
  const auto part = [&](const char* label, const char* name) {
    std::vector<std::string_view> words;
    for (const Value& word : access[name].elements()) words.push_back(word.text());
    if (name == std::string_view("level") && !access["level_num"].is_null()) {
      words.push_back(access["level_num"].text());
    }
    if (words.empty()) words.emplace_back("N/A");
    text += fmt::format("|{} {}", label, fmt::join(words, " "));
  };
  text += ' ';
  part("OP", "op");
  part("LVL", "level");
  part("SNP", "snoop");
  part("TLB", "tlb");
  text += access["locked"].is_true() ? "|LCK Yes" : "|LCK No";
  part("BLK", "blocked");
}

void append_registers(std::string& text, const Registers& registers) {
  if (registers.empty()) return;
  const Abi abi = registers.abi;
  const bool is_x86 = abi == Abi::kX86_64 || abi == Abi::kI386;
  text += abi == Abi::kI386 || abi == Abi::kArm || abi == Abi::kOther32 ? " ABI:1 " : " ABI:2 ";
  for (unsigned number = 0; number < registers.values.size(); ++number) {
    if (const auto value = registers.get(number)) {
      const std::string name(register_name(abi, number));
      text += fmt::format("{:>5}:{:#x} ", is_x86 ? boost::to_upper_copy(name) : name, *value);
    }
  }
}

Registers registers_in(const Value& object) {
  Registers registers;
  if (object.is_null()) return registers;
  registers.abi = abi_named(object["abi"].text());
  for (const auto& [name, value] : object.fields().all()) {
    if (const auto index = register_named(registers.abi, name))
      registers.set(*index, number(value));
  }
  return registers;
}

void append_branches(std::string& text, const Array& branches) {
  for (const Value& branch : branches) {
    const auto mark = [&branch](const char* flag, char letter, char otherwise = '-') {
      return branch[flag].is_true() ? letter : otherwise;
    };
    text += fmt::format(" {:#x}/{:#x}/{}/{}/{}/{}/{} ", number(branch["from"]),
                        number(branch["to"]), mark("predicted", 'P', mark("mispredicted", 'M')),
                        mark("in_tx", 'X'), mark("abort", 'A'), number(branch["cycles"]),
                        boost::to_upper_copy(std::string(branch["kind"].text())));
  }
}

std::string page_size_text(u64 size) {
  if (size == 0) return "N/A";
  std::string_view units = "BKMG";
  for (; size >= 1024 && units.size() > 1; size /= 1024) units.remove_prefix(1);
  return fmt::format("{}{}", size, units.front());
}

// The result is null unless the field is both chosen and recorded.
const Value* chosen(const Sample& sample, FieldSet fields, F field, const char* name) {
  return fields.has(field) && !sample.details[name].is_null() ? &sample.details[name] : nullptr;
}

}  // namespace

std::string record_text(const Record& record) {
  const Stamp& task = record.stamp();
  const auto family_text = [&](std::string_view type, const auto& change) {
    return fmt::format("PERF_RECORD_{}({}:{}):({}:{})", type, task.pid, task.tid, change.parent_pid,
                       change.parent_tid);
  };
  if (const auto* change = record.as<Switch>()) return switch_text(*change);
  if (const auto* lost = record.as<Lost>())
    return fmt::format("PERF_RECORD_LOST lost {}", lost->count);
  if (const auto* fork = record.as<Fork>()) return family_text("FORK", *fork);
  if (const auto* exit = record.as<Exit>()) return family_text("EXIT", *exit);
  if (const auto* comm = record.as<Comm>()) {
    return fmt::format("PERF_RECORD_COMM{}: {}:{}/{}", comm->is_exec ? " exec" : "", comm->name,
                       task.pid, task.tid);
  }
  return map_text(record);
}

void append_columns_before_ip(std::string& text, const Sample& sample, FieldSet fields) {
  if (fields.has(F::kAddr) && sample.addr) text += fmt::format("{:16x}", *sample.addr);
  if (sample.details.empty()) return;
  if (const Value* source = chosen(sample, fields, F::kDataSrc, "data_src")) {
    text += fmt::format("{:16x}", number(*source));
    append_access(text, sample.details["mem"].fields());
  }
  if (const Value* weight = chosen(sample, fields, F::kWeight, "weight")) {
    text += fmt::format("{:16}", number(*weight));
  }
  if (const Value* latency = chosen(sample, fields, F::kInsLat, "weight2")) {
    text += fmt::format("{:16}", number(*latency));
  }
}

void append_columns_after_ip(std::string& text, const Sample& sample, FieldSet fields) {
  if (fields.has(F::kIregs)) append_registers(text, registers_in(sample.details["regs_intr"]));
  if (fields.has(F::kUregs)) append_registers(text, sample.regs);
  if (sample.details.empty()) return;
  if (fields.has(F::kBrstack)) append_branches(text, sample.details["branches"].elements());
  if (const Value* address = chosen(sample, fields, F::kPhysAddr, "phys_addr")) {
    text += fmt::format("{:16x}", number(*address));
  }
  if (const Value* size = chosen(sample, fields, F::kDataPageSize, "data_page_size")) {
    text += ' ' + page_size_text(number(*size));
  }
  if (const Value* size = chosen(sample, fields, F::kCodePageSize, "code_page_size")) {
    text += ' ' + page_size_text(number(*size));
  }
}

}  // namespace perfpipe::script
