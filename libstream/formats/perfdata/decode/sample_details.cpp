#include "formats/perfdata/decode/sample_details.h"

#include "formats/perfdata/names.h"
#include "formats/perfdata/raw_record.h"

namespace perfpipe::perfdata {

Array describe_branches(Cursor entries, Cursor counters) {
  static constexpr Names kFlags{"mispredicted predicted in_tx abort"};
  static constexpr Names kKinds{
      "unknown cond uncond ind call ind_call ret syscall sysret cond_call cond_ret eret irq serror "
      "no_tx - fault_algn fault_data fault_inst arch_1 arch_2 arch_3 arch_4 arch_5"};
  static constexpr Names kSpeculation{"- wrong_path non_spec_correct_path spec_correct_path"};
  static constexpr Names kPrivileges{"- user kernel hv"};
  constexpr u64 kExtendedKind = 15;

  Array branches;
  while (!entries.empty()) {
    Fields branch;
    branch.add("from", Hex{entries.read<u64>("branch")});
    branch.add("to", Hex{entries.read<u64>("branch")});
    const auto bits = [word = entries.read<u64>("branch"), &entries](unsigned first, unsigned n) {
      return bit_field(word, first, n, entries.order());
    };
    for (unsigned flag = 0; flag < 4; ++flag) {
      if (bits(flag, 1) != 0) branch.add(kFlags[flag], true);
    }
    if (const u64 cycles = bits(4, 16)) branch.add("cycles", cycles);
    if (const u64 kind = bits(20, 4)) {
      branch.add("kind", kKinds.of(kind == kExtendedKind ? kind + 1 + bits(26, 4) : kind));
    }
    if (const u64 spec = bits(24, 2)) branch.add("spec", kSpeculation.of(spec));
    if (const u64 privilege = bits(30, 3)) branch.add("priv", kPrivileges.of(privilege));
    if (!counters.empty()) branch.add("counters", Hex{counters.read<u64>("branch counters")});
    branches.emplace_back(std::move(branch));
  }
  return branches;
}

Fields describe_data_source(u64 word) {
  static constexpr Names kOperations{"- load store prefetch exec"};
  static constexpr Names kLevels{
      "- hit miss l1 lfb l2 l3 local_ram remote_ram_1 remote_ram_2 remote_cache_1 remote_cache_2 "
      "io uncached"};
  static constexpr Names kSnoops{"- none hit miss hitm forward peer"};
  static constexpr Names kTlbs{"- hit miss l1 l2 walker fault"};
  static constexpr Names kBlocks{"- data addr"};
  static constexpr Names kLevelNumbers{
      "- l1 l2 l3 l4 l2_miss_buffer memory_side_cache l0 uncached cxl io any_cache lfb ram pmem"};
  constexpr u64 kNoLevelNumber = 15;

  Fields fields;
  const auto bits = [word](unsigned first, unsigned width) {
    return bit_field(word, first, width, std::endian::little);
  };
  // The lowest bit of each set says "not available".
  const auto add_set = [&fields](const char* name, const Names& names, u64 set) {
    if (set > 1) fields.add(name, names.of_bits(set & ~u64{1}));
  };
  add_set("op", kOperations, bits(0, 5));
  add_set("level", kLevels, bits(5, 14));
  if (const u64 level = bits(33, 4); level != 0 && level != kNoLevelNumber) {
    fields.add("level_num", kLevelNumbers.of(level));
  }
  add_set("snoop", kSnoops, bits(19, 5) | bits(38, 2) << 5);
  add_set("tlb", kTlbs, bits(26, 7));
  add_set("blocked", kBlocks, bits(40, 3));
  if (bits(25, 1) != 0) fields.add("locked", true);
  if (bits(37, 1) != 0) fields.add("remote", true);
  if (const u64 hops = bits(43, 3)) fields.add("hops", hops - 1);
  if (const u64 region = bits(46, 5)) fields.add("region", region);
  return fields;
}

Fields describe_registers(const Registers& registers) {
  Fields fields{{"abi", name_of(registers.abi)}};
  for (u64 mask = registers.mask; mask != 0; mask &= mask - 1) {
    const unsigned number = std::countr_zero(mask);
    fields.add(register_name(registers.abi, number), Hex{registers.values[number]});
  }
  return fields;
}

}  // namespace perfpipe::perfdata
