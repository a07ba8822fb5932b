#include "code/disasm/assembly.h"

#include <Zydis/Zydis.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/text.h"

namespace perfpipe::disasm {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

// Intel's manual has several names for each condition, and Zydis picks others than binutils.
constexpr std::array<Spelling, 6> kConditions{
    {{"z", "e"}, {"nz", "ne"}, {"nb", "ae"}, {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}}};
constexpr std::array<Spelling, 8> kAttNames{{{"cbw", "cbtw"},
                                             {"cwde", "cwtl"},
                                             {"cdqe", "cltq"},
                                             {"cwd", "cwtd"},
                                             {"cdq", "cltd"},
                                             {"cqo", "cqto"},
                                             {"pushfq", "pushf"},
                                             {"popfq", "popf"}}};
// A comparison's last operand picks one of these, which then goes into its name.
constexpr std::array<std::string_view, 8> kFloatTests{"eq",  "lt",  "le",  "unord",
                                                      "neq", "nlt", "nle", "ord"};
constexpr std::array<std::string_view, 8> kIntegerTests{"eq",  "lt",  "le",  "",
                                                        "neq", "nlt", "nle", ""};

std::string_view respelled(std::span<const Spelling> spellings, std::string_view name) {
  for (const auto& [from, to] : spellings) {
    if (from == name) return to;
  }
  return name;
}

std::string_view size_letter(unsigned bits) {
  return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : "q";
}

std::string_view size_word(unsigned bits) {
  switch (bits) {
    case 8: return "BYTE PTR ";
    case 16: return "WORD PTR ";
    case 32: return "DWORD PTR ";
    case 64: return "QWORD PTR ";
    case 80: return "TBYTE PTR ";
    case 128: return "XMMWORD PTR ";
    case 256: return "YMMWORD PTR ";
    case 512: return "ZMMWORD PTR ";
    default: return "";
  }
}

// Zydis has a formatter of its own, but its AT&T syntax is not one that an assembler takes.
class Speller {
 public:
  using ZydisOperand = ZydisDecodedOperand;

  Speller(const ZydisDecodedInstruction& decoded, std::span<const ZydisOperand> all, u64 address,
          Syntax syntax)
      : decoded_(decoded), address_(address), is_att_(syntax == Syntax::kAtt) {
    for (const ZydisOperand& operand : all.first(decoded.operand_count_visible)) {
      if (operand.encoding != ZYDIS_OPERAND_ENCODING_MASK) operands_.push_back(&operand);
    }
    // A long nop has a register operand that means nothing.
    if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP && !operands_.empty()) operands_.resize(1);
    if (is(ZYDIS_CATEGORY_STRINGOP)) operands_ = {&all[0], &all[1]};
  }

  std::string text() {
    std::string name = prefixes() + mnemonic();
    std::vector<std::string> parts;
    parts.reserve(operands_.size());
    for (const ZydisOperand* operand : operands_) parts.push_back(spell(*operand));
    if (parts.empty()) return name;
    parts.front() += mask();
    if (is_att_) std::reverse(parts.begin(), parts.end());
    return fmt::format("{:6} {}", name, fmt::join(parts, ","));
  }

 private:
  bool is(ZydisInstructionCategory category) const { return decoded_.meta.category == category; }
  bool has(ZydisInstructionAttributes wanted) const { return (decoded_.attributes & wanted) != 0; }

  std::string prefixes() const {
    if (has(ZYDIS_ATTRIB_HAS_LOCK)) return "lock ";
    if (has(ZYDIS_ATTRIB_HAS_REP)) return "rep ";
    if (has(ZYDIS_ATTRIB_HAS_REPE)) return "repz ";
    if (has(ZYDIS_ATTRIB_HAS_REPNE)) return "repnz ";
    return has(ZYDIS_ATTRIB_HAS_NOTRACK) ? "notrack " : "";
  }

  std::string mnemonic() {
    std::string_view name = ZydisMnemonicGetString(decoded_.mnemonic);
    if (is(ZYDIS_CATEGORY_STRINGOP)) {
      const bool is_sized = is_att_ && operands_[0]->type == operands_[1]->type;
      return fmt::format("{}{}", name.substr(0, 4),
                         is_sized ? size_letter(operands_[0]->size) : "");
    }
    for (const std::string_view stem : {"j", "set", "cmov"}) {
      if (take_prefix(name, stem)) return fmt::format("{}{}", stem, respelled(kConditions, name));
    }
    if (decoded_.mnemonic == ZYDIS_MNEMONIC_MOV &&
        (decoded_.raw.imm[0].size == 64 || decoded_.raw.disp.size == 64)) {
      return "movabs";
    }
    if (std::string comparison = with_test(name); !comparison.empty()) return comparison;
    if (!is_att_) return std::string(name);
    if (name == "movzx" || name == "movsx" || name == "movsxd") {
      return fmt::format("{}{}{}", name.substr(0, 4), size_letter(operands_[1]->size),
                         size_letter(operands_[0]->size));
    }
    if (is(ZYDIS_CATEGORY_X87_ALU)) return x87_mnemonic(std::string(name));
    return fmt::format("{}{}", respelled(kAttNames, name), size_suffix(name));
  }

  // The result is empty unless this is a vector comparison.
  std::string with_test(std::string_view name) {
    if (operands_.size() < 3 || operands_.back()->type != ZYDIS_OPERAND_TYPE_IMMEDIATE) return "";
    const size_t stem = name.find("cmp");
    const u64 test = operands_.back()->imm.value.u;
    if (stem == name.npos || name.size() > stem + 5 || test >= kFloatTests.size()) return "";
    const std::string_view word = (name.starts_with("vp") ? kIntegerTests : kFloatTests)[test];
    if (word.empty()) return "";
    operands_.pop_back();
    return std::string(name).insert(stem + 3, word);
  }

  // AT&T's syntax puts the size into the name where no register shows it.
  std::string_view size_suffix(std::string_view name) const {
    if (operands_.empty()) return "";
    const ZydisOperand& first = *operands_.front();
    const ZydisOperand& last = *operands_.back();
    if (name.find("cvtsi2") != name.npos || name == "crc32") {
      return last.type == ZYDIS_OPERAND_TYPE_MEMORY ? size_letter(last.size) : "";
    }
    const bool is_count =
        operands_.size() == 2 && (is(ZYDIS_CATEGORY_SHIFT) || is(ZYDIS_CATEGORY_ROTATE));
    const bool is_shown = !is_count && std::ranges::any_of(operands_, [](const ZydisOperand* one) {
      return one->type == ZYDIS_OPERAND_TYPE_REGISTER;
    });
    const bool has_sizes = is_count || is(ZYDIS_CATEGORY_BINARY) || is(ZYDIS_CATEGORY_LOGICAL) ||
                           is(ZYDIS_CATEGORY_DATAXFER) || is(ZYDIS_CATEGORY_BITBYTE) ||
                           is(ZYDIS_CATEGORY_WIDENOP);
    return has_sizes && !is_shown && first.type == ZYDIS_OPERAND_TYPE_MEMORY
               ? size_letter(first.size)
               : "";
  }

  std::string x87_mnemonic(std::string name) const {
    if (operands_.empty()) return name;
    const ZydisOperand& first = *operands_.front();
    if (first.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      if (name.starts_with("fi"))
        return name + (first.size == 16 ? "s" : first.size == 32 ? "l" : "ll");
      return name + (first.size == 32 ? "s" : first.size == 64 ? "l" : first.size == 80 ? "t" : "");
    }
    // AT&T's first assembler mixed up these with their reversed forms, and all later ones follow.
    if ((name.starts_with("fsub") || name.starts_with("fdiv")) && decoded_.opcode != 0xd8) {
      return name.size() > 4 && name[4] == 'r' ? name.erase(4, 1) : name.insert(4, "r");
    }
    return name;
  }

  std::string mask() const {
    const ZydisMaskMode mode = decoded_.avx.mask.mode;
    if (mode == ZYDIS_MASK_MODE_INVALID || mode == ZYDIS_MASK_MODE_DISABLED) return "";
    const bool zeroes = decoded_.raw.evex.z != 0;
    return fmt::format("{{{}}}{}", spell(decoded_.avx.mask.reg), zeroes ? "{z}" : "");
  }

  std::string spell(ZydisRegister reg) const {
    const std::string_view mark = is_att_ ? "%" : "";
    if (reg >= ZYDIS_REGISTER_ST0 && reg <= ZYDIS_REGISTER_ST7) {
      return fmt::format("{}st({})", mark, reg - ZYDIS_REGISTER_ST0);
    }
    return reg == ZYDIS_REGISTER_NONE ? "" : fmt::format("{}{}", mark, ZydisRegisterGetString(reg));
  }

  std::string spell(const ZydisOperand& operand) const {
    if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
      const u64 value = operand.imm.value.u;
      if (operand.imm.is_relative != 0)
        return fmt::format("{:x}", address_ + decoded_.length + value);
      const unsigned bits = operand.imm.is_signed != 0 ? decoded_.operand_width : 64;
      return fmt::format("{}{:#x}", is_att_ ? "$" : "", value & ~u64{0} >> (64 - bits));
    }
    const bool is_target = is_att_ && (is(ZYDIS_CATEGORY_CALL) || is(ZYDIS_CATEGORY_UNCOND_BR));
    return (is_target ? "*" : "") +
           (operand.type == ZYDIS_OPERAND_TYPE_MEMORY ? memory(operand) : spell(operand.reg.value));
  }

  std::string memory(const ZydisOperand& operand) const {
    const auto& [kind, segment, base, index, scale, displacement] = operand.mem;
    const bool has_index = index != ZYDIS_REGISTER_NONE;
    const bool is_absolute = base == ZYDIS_REGISTER_NONE && !has_index;
    const bool has_segment = segment == ZYDIS_REGISTER_FS || segment == ZYDIS_REGISTER_GS ||
                             is(ZYDIS_CATEGORY_STRINGOP) || (is_absolute && !is_att_);
    std::string text(is_att_ || kind == ZYDIS_MEMOP_TYPE_AGEN ? "" : size_word(operand.size));
    if (has_segment) text += spell(segment) + ':';
    const bool has_number = displacement.has_displacement != 0;
    if (is_absolute) return text + fmt::format("{:#x}", static_cast<u64>(displacement.value));
    if (is_att_) {
      if (has_number) text += fmt::format("{:#x}", displacement.value);
      text += '(' + spell(base) + (has_index ? fmt::format(",{},{})", spell(index), scale) : ")");
    } else {
      text += '[' + spell(base);
      if (has_index)
        text += fmt::format("{}{}*{}", text.ends_with('[') ? "" : "+", spell(index), scale);
      text += has_number ? fmt::format("{:+#x}]", displacement.value) : "]";
    }
    if (decoded_.avx.broadcast.mode == ZYDIS_BROADCAST_MODE_INVALID ||
        decoded_.avx.broadcast.is_static != 0) {
      return text;
    }
    return text +
           fmt::format("{{1to{}}}", decoded_.avx.vector_length / std::max<u16>(operand.size, 1));
  }

  const ZydisDecodedInstruction& decoded_;
  u64 address_;
  bool is_att_;
  std::vector<const ZydisOperand*> operands_;  // the destination first
};

}  // namespace

std::string disassemble(Bytes code, ElfAddress address, Syntax syntax) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction decoded;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
  if (ZYAN_FAILED(
          ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &decoded, operands.data()))) {
    return std::string(kUndecodable);
  }
  return Speller(decoded, operands, static_cast<u64>(address), syntax).text();
}

}  // namespace perfpipe::disasm
