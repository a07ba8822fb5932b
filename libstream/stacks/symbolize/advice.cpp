#include "stacks/symbolize/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "stacks/sites/why.h"

namespace perfpipe::symbolize {
namespace {

namespace why = sites::why;

struct NameAdvice {
  std::string_view why;
  std::string_view text;
  std::string_view for_other_recorders = {};
};

constexpr auto kNameAdvice = std::to_array<NameAdvice>({
    {why::kNoSymbols,
     "install debug symbols (pbuildid --missing lists the ids), set DEBUGINFOD_URLS or use "
     "--debug-dir"},
    {why::kBetweenSymbols, "no symbol covers them; --debug symbols shows the files used"},
    {why::kNoMap, "the recording has no map at these addresses"},
    {why::kMapsLost,
     "the recorder fell behind and lost map records; give it more CPU time, or a higher ulimit -l"},
    {"file-missing",
     "run pbuildid --collect DIR where it was recorded and use --debug-dir DIR, or use --symfs"},
    {"file-changed", "it is not the file that ran; use --debug-dir with that build",
     ", or record with pcap-rec, which keeps a copy"},
    {"file-unreadable", "--debug symbols shows why; use --debug-dir with a good copy"},
    {"other-host", "use --symfs with a copy of that host's files"},
    {"no-jit-map", "record with pcap-rec --jit, or have the runtime write a perf map or jitdump"},
    {"jit-list-behind",
     "the runtime had not yet written out its list; record with pcap-rec --jit, or to a file, and "
     "let the program exit by itself"},
    {"jit-list-foreign",
     "the list is a link or another user's file; use --symfs with a copy that you trust",
     ", or record with pcap-rec"},
    {"not-in-jit-map", "have the runtime list all its code, from its start"},
    {"jit-ambiguous", "the address was reused; have the runtime write a jitdump",
     ", and record with -k monotonic"},
    {why::kNoKernelSymbols, "use --kallsyms or --vmlinux from the kernel that ran"},
    {why::kKernelHidden, "record and run as root, or use --kallsyms with a copy that root made"},
    {why::kGuest, "profile inside the guest"},
});

}  // namespace

std::string advice_on_unnamed(std::string_view why, bool is_from_pcap_rec) {
  const auto* advice = std::ranges::find(kNameAdvice, why, &NameAdvice::why);
  if (advice == kNameAdvice.end()) return "see psym(1)";
  return fmt::format("{}{}", advice->text, is_from_pcap_rec ? "" : advice->for_other_recorders);
}

std::string_view advice_on(Cause cause) {
  switch (cause) {
    case Cause::kCopyEnded: return "the stack copy ended; record with --call-graph dwarf,65528";
    case Cause::kDeeperThanAnyCopy:
      return "deeper than the largest stack copy, and only frame pointers reach further; build "
             "with -fno-omit-frame-pointer";
    case Cause::kUntouchedPage:
      return "the copy stopped early, as the kernel's does at a page of the stack that was never "
             "touched; only frame pointers lead past that";
    case Cause::kChainLost:
      return "the stack copy ended, and the kernel's chain had died in code further in that keeps "
             "no frame pointer";
    case Cause::kNoChain:
      return "frame pointers lead on beyond the stack copy; record with --call-graph fp, or with "
             "pcap-rec, which takes both";
    case Cause::kOtherStack: return "the callers are on another stack, and nothing leads to it";
    case Cause::kNoWayOn:
      return "neither unwind tables nor the instructions lead to a caller; --debug unwind shows "
             "where";
    case Cause::kFileNotAtHand:
      return "unwinding needs the file that ran; use --debug-dir or --symfs";
    case Cause::kGeneratedCode:
      return "generated code without a frame pointer; have the runtime keep one, as java "
             "-XX:+PreserveFramePointer does";
    case Cause::kChainBroke:
    case Cause::kNoFramePointer:
      return "this code keeps no frame pointers; record with --call-graph dwarf, or build it with "
             "-fno-omit-frame-pointer";
    case Cause::kChainBrokeWithNoCopy:
      return "this code keeps no frame pointers; build it with -fno-omit-frame-pointer";
    case Cause::kChainLimit:
      return "the kernel's chain ended early; raise kernel.perf_event_max_stack";
    case Cause::kChainEnded: return "the frame pointers end there, short of a known root";
    case Cause::kOtherArchitecture: return "record with --call-graph fp";
    case Cause::kFramelessLeaf:
      return "the function had no frame at that moment; --call-graph dwarf finds its caller";
    case Cause::kFramelessByDesign:
      return "frame pointers skip the caller of a function with no frame";
    case Cause::kCrossedByFramePointer:
      return "only a frame pointer led on, and it may be that of a function further out";
    case Cause::kJumpsOut: return "the function was leaving its callers behind, as longjmp does";
    case Cause::kCallback: return "the C functions that called back into Go are on another stack";
    case Cause::kSkidCut:
    case Cause::kSkidGap:
      return "the function had returned when the precise event's stack was taken";
    case Cause::kEarlierCut:
    case Cause::kEarlierGap: break;
  }
  return "they were so in the input; psym says why when it reads the recording itself";
}

}  // namespace perfpipe::symbolize
