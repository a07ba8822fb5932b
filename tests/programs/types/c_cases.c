// Ways for C code to reach a member. cases.h explains the form.
#include <stdint.h>

#include "cases.h"
#include "other_unit.h"

struct pair {
  long first, second;
};
struct item {
  long id;
  struct pair range;
  struct item* next;
  int counts[6];
  double weight;
};
struct triple {
  long a, b, c;
};
struct owner {
  long tag;
  struct item* items;
  struct hidden* hidden;
};
typedef struct {
  int x, y;
} point;
typedef const struct item* item_ref;

static volatile long sink;
CASE void opaque(void* pointer) { __asm__ volatile("" : : "r"(pointer) : "memory"); }

// expect parameter: struct item, 16, range.second
CASE void parameter(struct item* item) { item->range.second = 1; }

// expect through_typedefs: struct item, 56, weight
CASE double through_typedefs(item_ref item) { return item->weight; }

// expect unnamed_struct: point, 4, y
CASE void unnamed_struct(point* p) { p->y = 1; }

// expect local_variable: struct item, 8, range.first
CASE void local_variable(void* memory) {
  struct item* item = memory;
  item->range.first = 1;
}

static inline __attribute__((always_inline)) void set_second(struct pair* pair) {
  pair->second = 2;
}
// expect inlined_parameter: struct pair, 8, second
CASE void inlined_parameter(void* memory) { set_second(memory); }

// expect inlined_member: struct item, 16, range.second
CASE void inlined_member(struct item* item) { set_second(&item->range); }

// expect loaded_pointer: struct item, 16, range.second
CASE void loaded_pointer(struct owner* owner) { owner->items->next->range.second = 1; }

// expect scaled_index: struct triple, 8, b
CASE void scaled_index(struct triple* all, int i) { all[i].b = 1; }

// expect previous_element: struct triple, 16, c
CASE void previous_element(struct triple* all, long i) { all[i - 1].c = 1; }

struct odd {
  int a[2], b, c[4];
};
// expect index_times_seven: struct odd, 8, b
CASE void index_times_seven(struct odd* all, unsigned i) { all[i].b = 1; }

struct wide {
  long head, middle;
  char rest[PAGE - 16];
};
// expect induction: struct wide, 8, middle
CASE void induction(struct wide* all, int count) {
  for (int i = 0; i < count; ++i) all[i].middle = i;
}

// Optimising, clang gives these parameters no location.
// expect-O0 backwards: struct wide, 8, middle
// expect-O2 backwards: struct wide, 8, middle or unknown
CASE void backwards(struct wide* all, struct wide* end) {
  while (end != all) (--end)->middle = 1;
}

// expect variable_step: struct triple, 16, c
CASE void variable_step(struct triple* all, long count, long step) {
  for (long i = 0; i < count; ++i) all[i * step].c = i;
}

// expect member_array: struct item, 44, counts or struct item, 32, counts
CASE void member_array(struct item* item, int i) { item->counts[i] = 1; }

struct table {
  long size;
  struct triple rows[1000];
};
// expect member_of_member_array: struct table, *, rows.c
CASE void member_of_member_array(struct table* table, int count) {
  for (int i = 0; i < count; ++i) table->rows[i].c = i;
}

struct packet {
  long length;
  struct pair body[];
};
// expect flexible_array: struct packet, *, body.second
CASE void flexible_array(struct packet* packet, long i) { packet->body[i].second = 1; }

// expect scalars: double, 0,
CASE void scalars(double* values, int count) {
  for (int i = 0; i < count; ++i) values[i] = 1.5;
}

// expect vectorised: struct pair, 0, first
CASE void vectorised(struct pair* restrict to, long count) {
  for (long i = 0; i < count; ++i) to[i] = (struct pair){3, 4};
}

CASE struct item* next_item(void) { return fresh(); }
// expect call_result: struct item, 56, weight
CASE void call_result(void) { next_item()->weight = 1; }

// expect indirect_call_result: struct item, 8, range.first
CASE void indirect_call_result(struct item* (*make)(void)) { make()->range.first = 1; }

// expect spilled: struct item, 16, range.second
CASE void spilled(struct owner* owner) {
  owner->items->next->range.second = ({
    __asm__ volatile("" ::
                         : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11",
                           "r12", "r13", "r14", "r15");
    1;
  });
}

// expect after_calls: struct item, 0, id
CASE void after_calls(struct item* item) {
  opaque(NULL);
  item->id = 1;
  opaque(NULL);
}

// expect in_switch: struct item, 16, range.second
CASE void in_switch(struct owner* owner, int kind) {
  switch (kind) {
    case 0: sink = 1; break;
    case 1: sink += 2;  // fall through
    case 2: owner->items->next->range.second = 1; break;
    case 3: sink *= 3; break;
    case 4: sink ^= 5; break;
    case 5: sink -= 7; break;
  }
}

// expect defined_elsewhere: struct hidden, 8, secret
CASE void defined_elsewhere(struct hidden* hidden) { ((long*)hidden)[1] = 1; }

static struct wide statics[PAGES] PAGE_ALIGNED;
// expect global_array: struct wide, 8, middle
CASE void global_array(int i) { statics[i].middle = 1; }

static struct {
  struct wide before[2];
  struct item one;
  struct wide after;
} lone PAGE_ALIGNED;
// expect pc_relative: struct (anonymous), 8208, one.range.second
CASE void pc_relative(void) { lone.one.range.second = 1; }

// expect static_local: struct wide, 0, head
CASE void static_local(int i) {
  static struct wide mine[4] PAGE_ALIGNED;
  mine[i].head = 1;
  opaque(mine);
}

static struct wide untyped_statics[PAGES] PAGE_ALIGNED;
// expect global_by_address: struct wide, 8, middle
CASE void global_by_address(uintptr_t address) { *(long*)address = 1; }

// expect external_global: struct shared, 8, used
CASE void external_global(int i) { shared_table[i].used = 1; }

struct item* current;
// expect global_pointer: struct item, 24, next
CASE void global_pointer(void) { current->next = NULL; }

struct big {
  char before[8 * PAGE];
  long field;
  char after[8 * PAGE];
};
// expect on_stack: struct big, 32768, field
CASE long on_stack(void) {
  struct big big;
  big.field = 1;
  opaque(&big);
  return big.field;
}

// expect on_aligned_stack: struct wide, 8, middle or int, 0,
CASE long on_aligned_stack(int i) {
  volatile struct wide all[64] __attribute__((aligned(64)));
  all[i].middle = 1;
  return all[i].middle;
}

struct flags {
  int kind;
  unsigned low : 3, middle : 9, high : 20;
};
// expect set_bit_field: struct flags, *, middle
CASE void set_bit_field(struct flags* flags, unsigned value) { flags->middle = value; }
// expect clear_bit_field: struct flags, *, low
CASE void clear_bit_field(struct flags* flags) { flags->low = 0; }
// expect read_bit_field: struct flags, *, high
CASE unsigned read_bit_field(struct flags* flags) { return flags->high; }
// expect count_in_bit_field: struct flags, *, middle
CASE void count_in_bit_field(struct flags* flags) { flags->middle++; }

struct after_byte {
  char kind;
  unsigned low : 3, high : 21;
};
// clang writes back a byte of `high` as it was.
// expect beside_a_byte: struct after_byte, *, low or struct after_byte, *, low|high or unknown
CASE void beside_a_byte(struct after_byte* flags) { flags->low = 0; }

struct variant {
  long tag;
  union {
    int small;
    double real;
    long whole;
  } as;
  union {
    long left;
    unsigned long right;
  };
};
// expect union_by_width: struct variant, 8, as.small
CASE void union_by_width(struct variant* v) { v->as.small = 1; }
// expect union_by_kind: struct variant, 8, as.real
CASE double union_by_kind(struct variant* v, double factor) { return v->as.real * factor; }
// expect union_undecided: struct variant, 8, as
CASE void union_undecided(struct variant* v) { v->as.whole = 1; }
// expect anonymous_union: struct variant, 16, left|right
CASE void anonymous_union(struct variant* v) { v->right = 1; }

// expect void_pointer: unknown
CASE void void_pointer(void* memory) { ((struct item*)memory)->id = 1; }

// expect trailing_bytes: unknown
CASE void trailing_bytes(struct pair* header) { ((struct triple*)(header + 1))->b = 1; }

// expect container_of: unknown
CASE void container_of(struct pair* range) {
  ((struct item*)((char*)range - offsetof(struct item, range)))->id = 1;
}

// expect either_type: unknown
CASE void either_type(struct item* item, struct triple* triple, int which) {
  *(which ? &item->range.first : &triple->c) = 1;
}

// expect either_member: unknown or struct triple, 16, c
CASE void either_member(struct triple* triple, int which) {
  *(which ? &triple->a : &triple->c) = 1;
}

// expect byte_offset: unknown
CASE void byte_offset(struct pair* header, long offset) { *(long*)((char*)header + offset) = 1; }

// expect other_object: unknown or struct triple, 0, a
CASE void other_object(struct pair* from, struct triple* to) {
  long distance = (char*)to - (char*)from;
  __asm__ volatile("" : : "r"(distance));
  *(long*)((char*)from + distance) = 1;
}

static void reach_by_pointers(void) {
  struct item warm = {.next = fresh()};
  struct owner owner = {.items = &warm};
  parameter(fresh());
  sink = (long)through_typedefs(fresh());
  unnamed_struct(fresh());
  local_variable(fresh());
  inlined_parameter(fresh());
  inlined_member(fresh());
  loaded_pointer(&owner);
  call_result();
  indirect_call_result(next_item);
  warm.next = fresh();
  spilled(&owner);
  after_calls(fresh());
  warm.next = fresh();
  in_switch(&owner, 2);
  defined_elsewhere(fresh());
}

static void reach_by_indexes(void) {
  scaled_index(fresh(), 700);
  previous_element(fresh(), 700);
  index_times_seven(fresh(), 700);
  induction(fresh(), PAGES);
  struct wide* all = fresh();
  backwards(all, all + PAGES - 1);
  variable_step(fresh(), PAGES, 171);
  member_array(fresh(), 3);
  member_of_member_array(fresh(), 1000);
  flexible_array(fresh(), 700);
  scalars(fresh(), 3000);
  vectorised(fresh(), 3000);
}

static void reach_variables(void) {
  global_array(5);
  opaque(statics);
  pc_relative();
  opaque(&lone);
  static_local(2);
  global_by_address((uintptr_t)&untyped_statics[5].middle);
  external_global(5);
  current = fresh();
  global_pointer();
  sink = on_stack();
  sink = on_aligned_stack(9);
}

static void reach_overlapping_members(void) {
  set_bit_field(fresh(), 5);
  clear_bit_field(fresh());
  sink = read_bit_field(fresh());
  count_in_bit_field(fresh());
  beside_a_byte(fresh());
  union_by_width(fresh());
  sink = (long)union_by_kind(fresh(), 2);
  union_undecided(fresh());
  anonymous_union(fresh());
}

static void reach_by_casts(void) {
  void_pointer(fresh());
  trailing_bytes(fresh());
  container_of(&((struct item*)fresh())->range);
  either_type(fresh(), fresh(), 0);
  either_member(fresh(), 0);
  byte_offset(fresh(), 3 * PAGE + 8);
  other_object(fresh(), fresh());
}

void run_cases(void) {
  reach_by_pointers();
  reach_by_indexes();
  reach_variables();
  reach_overlapping_members();
  reach_by_casts();
}
