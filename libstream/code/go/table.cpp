#include "code/go/table.h"

#include "base/error.h"
#include "code/elf/loaded_image.h"

// The layouts are those of runtime.pcHeader, _func, inlinedCall and moduledata in Go's source.
namespace perfpipe::go {
namespace {

// These index the 32-bit fields of a function's record.
constexpr size_t kName = 0;
constexpr size_t kFrameSizeProgram = 3;
constexpr size_t kFileProgram = 4;
constexpr size_t kLineProgram = 5;
constexpr size_t kProgramCount = 6;
constexpr size_t kFirstFile = 7;

constexpr size_t kInlineIndexProgram = 2;
constexpr size_t kInlineTreeData = 3;
constexpr size_t kMaxInlineDepth = 1024;

u32 varint(Cursor& cursor) {
  u32 value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const u8 byte = cursor.read<u8>("varint");
    value |= static_cast<u32>(byte & 0x7f) << (shift % 32);
    if (byte < 0x80) return value;
  }
}

}  // namespace

std::unique_ptr<Table> Table::in(const elf::File& file) {
  for (const char* name : {".gopclntab", ".data.rel.ro.gopclntab"}) {
    if (const elf::Section* section = file.section(name)) {
      return parse(file, section->bytes, section->address);
    }
  }
  // The system's linker merges the table of a position-independent program into this section.
  const elf::Section* merged = file.section(".data.rel.ro");
  if (merged == nullptr || file.section(".go.buildinfo") == nullptr) return nullptr;
  for (size_t at = 0; at < merged->bytes.size(); at += file.word_size()) {
    if (auto table = parse(file, merged->bytes.substr(at), merged->address + at)) return table;
  }
  return nullptr;
}

std::unique_ptr<Table> Table::parse(const elf::File& file, Bytes table, u64 address) try {
  if (table.size() < 8 || table[4] != 0 || table[5] != 0) return nullptr;
  if (static_cast<u8>(table[7]) != file.word_size()) return nullptr;
  Layout layout{};
  switch (Cursor(table, file.byte_order()).read<u32>("magic")) {
    case 0xfffffffb: layout = Layout::kGo2; break;
    case 0xfffffffa: layout = Layout::kGo16; break;
    case 0xfffffff0: layout = Layout::kGo18; break;
    case 0xfffffff1: layout = Layout::kGo20; break;
    default: return nullptr;
  }
  Table result(file, layout);
  result.read_header(table, address);
  if (layout >= Layout::kGo18 && result.text_ == 0) return nullptr;
  return std::make_unique<Table>(result);
} catch (const Malformed&) {
  return nullptr;
}

void Table::read_header(Bytes table, u64 address) {
  const size_t word = file_->word_size();
  const auto header = [&](size_t index) { return number(table, 8 + index * word, word); };
  instruction_size_ = static_cast<u8>(table[6]);
  count_ = header(0);
  if (layout_ == Layout::kGo2) {
    index_ = table.substr(8 + word);
    functions_ = names_ = programs_ = file_names_ = table;
    file_offsets_ = cursor(table, number(index_, (2 * count_ + 1) * word, 4)).rest();
  } else {
    const size_t first = layout_ == Layout::kGo16 ? 2 : 3;
    size_t next = first;
    for (Bytes* part : {&names_, &file_offsets_, &file_names_, &programs_, &functions_}) {
      *part = cursor(table, header(next++)).rest();
    }
    index_ = functions_;
    if (layout_ >= Layout::kGo18) {
      text_ = header(2);
      read_module_data(address, address + header(first));
    }
  }
  cursor(index_, entry_size()).take_array(count_, 2 * entry_size(), "function index");
}

// Without symbols, runtime.firstmoduledata is known by its first two pointers.
void Table::read_module_data(u64 table_address, u64 names_address) {
  constexpr size_t kText = 22;
  constexpr size_t kMostFieldsMoved = 8;
  const size_t function_data = layout_ == Layout::kGo20 ? 40 : 38;
  const size_t word = file_->word_size();
  const elf::Section* section = file_->section(".go.module");
  if (section == nullptr) section = file_->section(".noptrdata");
  if (section == nullptr) return;
  // In a position-independent program, lld leaves pointers zero until they are relocated.
  std::optional<elf::LoadedImage> image;
  const auto pointer = [&](size_t at) {
    const u64 stored = number(section->bytes, at, word);
    if (stored != 0 || !image) return stored;
    const auto relocated = image->initial_pointer(ElfAddress{section->address + at});
    return static_cast<u64>(relocated.value_or(ElfAddress{}));
  };
  const auto find_module = [&]() -> std::optional<size_t> {
    const size_t size = (function_data + kMostFieldsMoved) * word;
    for (size_t at = 0; at + size <= section->bytes.size(); at += word) {
      if (pointer(at) == table_address && pointer(at + word) == names_address) return at;
    }
    return std::nullopt;
  };
  auto module = find_module();
  if (!module && word == sizeof(u64)) {
    image.emplace(*file_);
    module = find_module();
  }
  if (!module) return;
  text_ = pointer(*module + kText * word);
  // A release may add fields before this one and keep the magic.
  for (size_t moved = 0; moved < kMostFieldsMoved; ++moved) {
    function_data_ = pointer(*module + (function_data + moved) * word);
    if (inline_trees_add_up()) return;
  }
  function_data_ = 0;
}

// This tries the first call in the trees of some functions.
bool Table::inline_trees_add_up() const try {
  constexpr u64 kFunctionsTried = 200;
  u64 sound = 0;
  for (u64 index = 0; index < std::min(count_, kFunctionsTried); ++index) {
    const auto function = function_at(start_of(index));
    const Bytes tree = function ? inline_tree(*function) : Bytes();
    if (tree.empty()) continue;
    const auto call = inlined_call(*function, tree, 0);
    if (!call || call->name.empty()) return false;
    ++sound;
  }
  return sound > 0;
} catch (const Malformed&) {
  return false;
}

bool Table::knows_inlines() const { return layout_ == Layout::kGo16 || function_data_ != 0; }

Cursor Table::cursor(Bytes bytes, u64 offset) const {
  Cursor cursor(bytes, file_->byte_order());
  cursor.take(offset, "offset");
  return cursor;
}

u64 Table::number(Bytes bytes, u64 offset, size_t size) const {
  Cursor at = cursor(bytes, offset);
  return size == 8 ? at.read<u64>("word") : at.read<u32>("word");
}

u32 Table::field(const Function& function, size_t index) const {
  return static_cast<u32>(number(functions_, function.fields + 4 * index, 4));
}

u64 Table::start_of(u64 index) const {
  return text_ + number(index_, 2 * index * entry_size(), entry_size());
}

std::optional<Table::Function> Table::function_at(u64 address) const {
  const size_t size = entry_size();
  if (address < start_of(0) || address >= start_of(count_)) return std::nullopt;
  u64 low = 0;
  for (u64 high = count_; high - low > 1;) {
    const u64 middle = low + (high - low) / 2;
    (start_of(middle) <= address ? low : high) = middle;
  }
  const u64 record = number(index_, (2 * low + 1) * size, size);
  const Function function{start_of(low), start_of(low + 1), record + size};
  // The index has no gaps, but a function's lines end with its code.
  if (!value_at(function, field(function, kLineProgram), address)) return std::nullopt;
  return function;
}

// A pc-value program is a series of steps in a value and in the address. Its -1 gives nullopt.
std::optional<u32> Table::value_at(const Function& function, u32 program, u64 address) const {
  if (program == 0) return std::nullopt;
  Cursor steps = cursor(programs_, program);
  u32 value = ~u32{0};
  for (u64 reached = function.start; reached <= address;) {
    const u32 zigzag = varint(steps);
    if (zigzag == 0 && reached != function.start) return std::nullopt;
    value += (zigzag >> 1) ^ -(zigzag & 1);
    reached += u64{varint(steps)} * instruction_size_;
  }
  return static_cast<i32>(value) < 0 ? std::nullopt : std::optional(value);
}

std::optional<elf::Symbol> Table::find(ElfAddress address) const try {
  const auto function = function_at(static_cast<u64>(address));
  if (!function) return std::nullopt;
  return elf::Symbol{cursor(names_, field(*function, kName)).c_string("name"),
                     ElfAddress{function->start}, function->end - function->start};
} catch (const Malformed&) {
  return std::nullopt;
}

std::optional<ElfAddress> Table::address_of(std::string_view name) const {
  for (u64 index = 0; index < count_; ++index) {
    const auto symbol = find(ElfAddress{start_of(index)});
    if (symbol && symbol->name == name) return symbol->start;
  }
  return std::nullopt;
}

std::optional<u32> Table::frame_size(ElfAddress address) const try {
  const auto function = function_at(static_cast<u64>(address));
  if (!function) return std::nullopt;
  return value_at(*function, field(*function, kFrameSizeProgram), static_cast<u64>(address));
} catch (const Malformed&) {
  return std::nullopt;
}

bool Table::writes_stack_pointer(ElfAddress address) const try {
  constexpr u8 kSpWrite = 2;
  const auto function = function_at(static_cast<u64>(address));
  if (!function || layout_ == Layout::kGo2) return false;
  const u64 flags = function->fields + 4 * (fixed_field_count() - 1) + 1;
  return (cursor(functions_, flags).read<u8>("flag") & kSpWrite) != 0;
} catch (const Malformed&) {
  return false;
}

std::optional<Table::InlinedCall> Table::inlined_call(const Function& function, Bytes tree,
                                                      u64 index) const {
  Cursor fields = cursor(tree, layout_ == Layout::kGo20 ? 16 * index + 4 : 20 * index + 12);
  const u32 name = fields.read<u32>("name");
  const u64 address = function.start + fields.read<u32>("parentPc");
  const InlinedCall call{cursor(names_, name).c_string("name"), address};
  const bool adds_up = address < function.end && (name == 0 || names_[name - 1] == '\0');
  return adds_up ? std::optional(call) : std::nullopt;
}

Bytes Table::inline_tree(const Function& function) const {
  u64 at = function.fields + 4 * fixed_field_count();
  if (cursor(functions_, at - 1).read<u8>("nfuncdata") <= kInlineTreeData) return {};
  at += u64{4} * field(function, kProgramCount);
  const size_t size = entry_size();
  at += -at % size;
  const u64 tree = number(functions_, at + kInlineTreeData * size, size);
  return tree == ~u32{0} ? Bytes() : file_->bytes_at(ElfAddress{function_data_ + tree});
}

void Table::add_line(const Function& function, u64 address, elf::SourceFrame& frame) const {
  const auto file = value_at(function, field(function, kFileProgram), address);
  if (!file) return;
  const u64 first = layout_ == Layout::kGo2 ? 0 : field(function, kFirstFile);
  frame.file = cursor(file_names_, number(file_offsets_, 4 * (first + *file), 4)).c_string("file");
  frame.line = value_at(function, field(function, kLineProgram), address).value_or(0);
}

std::vector<elf::SourceFrame> Table::frames_at(ElfAddress address, bool with_lines) const try {
  return read_frames(static_cast<u64>(address), with_lines);
} catch (const Malformed&) {
  return {};
}

std::vector<elf::SourceFrame> Table::read_frames(u64 address, bool with_lines) const {
  const auto function = function_at(address);
  if (!function) return {};
  const bool has_calls = knows_inlines() && field(*function, kProgramCount) > kInlineIndexProgram;
  const Bytes tree = has_calls ? inline_tree(*function) : Bytes();
  const u32 program =
      tree.empty() ? 0 : field(*function, fixed_field_count() + kInlineIndexProgram);
  std::vector<elf::SourceFrame> frames;
  while (frames.size() < kMaxInlineDepth) {
    elf::SourceFrame& frame = frames.emplace_back();
    if (with_lines) add_line(*function, address, frame);
    const auto index = value_at(*function, program, address);
    if (!index) return frames;
    const auto call = inlined_call(*function, tree, *index);
    if (!call) break;
    frame.name = call->name;
    address = call->address;
  }
  return {};
}

}  // namespace perfpipe::go
