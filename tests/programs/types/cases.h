// Each case is a function that takes its page faults on one member, since only that member lies in
// memory that nothing has touched. The comment before it gives the answer, and
// tests/bats/ptype.bats holds every sample to it:
//
//   expect FUNCTION: TYPE, OFFSET, FIELD    several may be allowed, with " or " between them
//   expect FUNCTION: unknown
//
// A star stands for any text. "expect-O0" and "expect-O2" hold at one level only.
#pragma once

#include <stddef.h>
#include <sys/mman.h>

#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE
#endif
// Keeps compilers from inlining a case, cloning it, or folding it with another.
#ifdef __clang__
#define CASE C_LINKAGE __attribute__((noinline))
#else
#define CASE C_LINKAGE __attribute__((noipa))
#endif

#define PAGE 4096
#define PAGES 16
#define PAGE_ALIGNED __attribute__((aligned(PAGE)))

static inline void* fresh(void) {
  return mmap(NULL, PAGES * PAGE * 2, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
