#include "views/datatype/explanation.h"

#include <array>

namespace perfpipe::datatype {
namespace {

constexpr std::array<Explanation, kWhyCount> kExplanations{{
    {},
    {"not-a-data-event", "the event does not point at a memory access",
     "record a timer or page faults: -e cpu-clock:u, or -e page-faults:u -c 1"},
    {"other-architecture", "the code is not x86-64, the only architecture that is decoded",
     "record an x86-64 build; psym and pfold work on this recording as it is"},
    {"kernel", "the sample is in the kernel",
     "record user code: -e cpu-clock:u, or -e page-faults:u -c 1"},
    {"no-object", "the code is in no file, or the frame lacks dso_off",
     "use psym's output as it is, from a program that is compiled ahead of time"},
    {"no-file", "the file that ran is missing or has changed",
     "point --symfs or --debug-dir at it; --debug symbols shows what was tried"},
    {"no-debug-info", "no DWARF describes the code",
     "build with -g, or install the debug info, or point --debug-dir at it"},
    {"undecodable", "the instructions cannot be decoded", ""},
    {"instruction-fetch", "the fault was on code, not on data", ""},
    {"ambiguous-predecessor", "more than one instruction can have run last", ""},
    {"no-memory-operand", "the instruction does not touch memory", ""},
    {"stack-operation", "a push, pop, call or return, or a stack slot that is no variable", ""},
    {"address-mismatch", "the instruction does not touch the sampled address", ""},
    {"unnamed-data", "static data that is no variable, such as a constant or a jump table", ""},
    {"no-variable", "no variable or typed pointer leads to the address",
     "if it was built with -g1, build with -g"},
    {"bad-offset", "the offset is outside the type or in its padding, as after a cast", ""},
    {"misfit", "the width or kind of the access does not fit the member, as after a cast", ""},
    {"unknown-index", "an index that is not known decides the member", ""},
    {"ambiguous", "several types or members fit", ""},
}};

}  // namespace

const Explanation& explain(Why why) { return kExplanations[static_cast<size_t>(why)]; }

}  // namespace perfpipe::datatype
