#include "code/objects/binary.h"

#include <elf.h>

#include <algorithm>

#include "base/arena.h"
#include "base/hash.h"
#include "code/disasm/instruction.h"
#include "code/dwarf/inlines.h"
#include "code/elf/debug_link.h"
#include "code/elf/demangle.h"
#include "code/elf/plt.h"
#include "code/elf/symbols.h"
#include "code/elf/vdso.h"
#include "code/go/table.h"
#include "code/objects/debug_search.h"
#include "code/objects/derived.h"

namespace perfpipe::objects {
namespace {

std::vector<const elf::File*> present(std::vector<const elf::File*> files) {
  std::erase(files, nullptr);
  return files;
}

bool holds(const elf::Symbol& symbol, ElfAddress address) {
  return static_cast<u64>(address) - static_cast<u64>(symbol.start) < symbol.size;
}

// Code ends at the first return, jump or trap that no branch before it leads past.
u64 size_by_instructions(const elf::File& file, const elf::Symbol& symbol) {
  using disasm::Operation;
  ElfAddress farthest = symbol.start;
  for (ElfAddress at = symbol.start; holds(symbol, at);) {
    const auto instruction = disasm::decode(file.bytes_at(at), at);
    if (!instruction) break;
    at = instruction->end();
    const Operation operation = instruction->operation;
    // A jump that nothing leads past may be a tail call.
    const bool stays_inside =
        operation == Operation::kBranch || (operation == Operation::kJump && farthest >= at);
    if (stays_inside && instruction->target && holds(symbol, *instruction->target)) {
      farthest = std::max(farthest, *instruction->target);
    }
    const bool stops = operation == Operation::kReturn || operation == Operation::kJump ||
                       operation == Operation::kTrap;
    if (stops && farthest < at) return static_cast<u64>(at) - static_cast<u64>(symbol.start);
  }
  return symbol.size;
}

// "sum.cold" and "sum.part.0" are parts of `sum`.
std::string function_of(std::string_view symbol) {
  if (!elf::is_mangled(symbol)) symbol = symbol.substr(0, symbol.find('.'));
  return elf::demangle(symbol, false);
}

// Libraries define `__libc_write` or `je_malloc`, and export it as `write` or `malloc`.
bool is_public_name_for(std::string_view symbol, std::string_view definition) {
  const std::string_view name = elf::without_version(symbol);
  return (definition.starts_with('_') && !elf::is_mangled(definition)) ||
         (definition.ends_with(name) &&
          definition.rbegin()[name.size() % definition.size()] == '_');
}

// Of functions that a linker has folded into one, DWARF describes one. Its inlined calls and lines
// must appear under that one's name.
std::string_view name_that_fits(std::string_view symbol,
                                const std::vector<std::string_view>& aliases,
                                std::string_view definition) {
  if (definition.empty() || symbol == definition || is_public_name_for(symbol, definition))
    return symbol;
  if (std::ranges::count(aliases, definition) != 0) return definition;
  const std::string function = elf::demangle(definition, false);
  if (function_of(symbol) == function) return symbol;
  const auto alias = std::ranges::find(aliases, function, function_of);
  if (alias != aliases.end()) return *alias;
  // A name that was put together from scopes may be spelled unlike any symbol.
  return elf::is_mangled(symbol) ? definition : symbol;
}

}  // namespace

class Binary::Tables {
 public:
  using Lock = std::unique_lock<std::mutex>;

  Tables(Binary& binary, const elf::File* separate)
      : binary_(binary),
        mini_(separate != nullptr && separate->has_symtab()
                  ? nullptr
                  : elf::open_mini_debug_info(binary.file())),
        symbols_(binary.file(), present({separate, mini_.get()})),
        go_(binary.go_.get()) {
    for (const elf::Section& section : binary.file().sections()) {
      if (elf::PltTable::is_plt(section)) plt_sections_.push_back(&section);
    }
    if (is_vdso_of_any_abi(binary.home_.path)) {
      vdso_bodies_ = elf::bodies_behind_jumps(binary.file(), symbols_);
    }
  }

  const elf::SymbolTable& symbols() const { return symbols_; }

  Description describe(ElfAddress address, const NameStyle& style, Lock& lock) {
    for (const elf::Section* section : plt_sections_) {
      if (section->holds(static_cast<u64>(address))) return describe_stub(*section, address, style);
    }
    std::optional<elf::Symbol> symbol = symbol_at(address);
    std::vector<elf::SourceFrame> frames;
    if (style.inlines || style.lines) frames = frames_at(address, style, symbol, lock);
    if (!symbol) return describe_unnamed(address);
    Description description{
        {}, {demangled(symbol->name, style), {}, 0}, symbol->start, symbol->size};
    if (frames.empty()) return description;
    description.physical.file = interned(frames.back().file);
    description.physical.line = frames.back().line;
    frames.pop_back();
    if (!style.inlines) return description;
    description.inlined.reserve(frames.size());
    for (const elf::SourceFrame& frame : frames) {
      if (frame.name.empty()) continue;
      description.inlined.push_back(
          {demangled(frame.name, style), interned(frame.file), frame.line});
    }
    return description;
  }

 private:
  Description describe_unnamed(ElfAddress address) {
    const auto fde = symbols_.frames().find(address);
    if (!fde) return {};
    const auto [begin, end] = fde->code;
    return {{}, {}, begin, static_cast<u64>(end) - static_cast<u64>(begin)};
  }

  Description describe_stub(const elf::Section& section, ElfAddress address,
                            const NameStyle& style) {
    if (!plt_) plt_.emplace(binary_.file(), symbols_);
    if (const auto stub = plt_->find(address)) {
      const std::string_view name = demangled(stub->name, style);
      return {{},
              {interned(std::string(name.substr(0, name.find('@'))) + "@plt"), {}, 0},
              stub->start,
              stub->size};
    }
    // The part that all stubs share has no name but its section's.
    return {{}, {interned(section.name), {}, 0}, ElfAddress{section.address}, section.size};
  }

  std::optional<elf::Symbol> symbol_at(ElfAddress address) {
    auto symbol = symbols_.find(address);
    // In a stripped file, what follows a symbol without a size may be a function that has none.
    if (symbol && !symbol->is_sized && binary_.file().machine() == EM_X86_64 &&
        !binary_.has_local_symbols() && !symbols_.frames().find(symbol->start)) {
      const auto [entry, is_new] = measured_sizes_.try_emplace(symbol->start);
      if (is_new) entry->second = size_by_instructions(binary_.file(), *symbol);
      symbol->size = entry->second;
    }
    if (symbol && !symbol->name.empty() && holds(*symbol, address)) return symbol;
    for (const elf::Symbol& body : vdso_bodies_) {
      if (holds(body, address)) return body;
    }
    return go_ ? go_->find(address) : std::nullopt;
  }

  // If DWARF knows the function, this fills in a missing `symbol`, or chooses among its aliases.
  std::vector<elf::SourceFrame> frames_at(ElfAddress address, const NameStyle& style,
                                          std::optional<elf::Symbol>& symbol, Lock& lock) {
    // Go's own table is there at no cost, while its DWARF is compressed.
    if (go_ && (go_->knows_inlines() || binary_.debug_file() == nullptr)) {
      std::vector<elf::SourceFrame> frames = go_->frames_at(address, style.lines);
      if (!frames.empty()) return frames;
    }
    const auto aliases =
        symbol ? symbols_.aliases_at(symbol->start) : std::vector<std::string_view>();
    // DWARF is slow to load, and unwinding asks for symbols meanwhile.
    lock.unlock();
    dwarf::InlineIndex::Result found =
        find_in_dwarf(address, {style.lines, !symbol, !aliases.empty()});
    lock.lock();
    if (!aliases.empty() && !found.frames.empty()) {
      const std::string_view definition = found.frames.back().name;
      const auto [entry, is_new] =
          fitting_names_.try_emplace({symbol->name.data(), definition.data()});
      if (is_new) entry->second = name_that_fits(symbol->name, aliases, definition);
      symbol->name = entry->second;
    }
    if (!symbol && !found.frames.empty() && !found.frames.back().name.empty()) {
      symbol = elf::Symbol{found.frames.back().name, found.start, found.size};
    }
    return std::move(found.frames);
  }

  dwarf::InlineIndex::Result find_in_dwarf(ElfAddress address, dwarf::InlineIndex::Wanted wanted) {
    const std::scoped_lock lock(dwarf_mutex_);
    if (!inlines_) {
      elf::File* debug_file = binary_.debug_file();
      if (debug_file == nullptr) return {};
      inlines_.emplace(*debug_file);
    }
    return inlines_->find(address, wanted);
  }

  std::string_view demangled(std::string_view name, const NameStyle& style) {
    const auto [entry, is_new] = shown_[!style.demangle ? 0
                                        : style.params  ? 2
                                                        : 1]
                                     .try_emplace(name.data());
    if (is_new)
      entry->second =
          style.demangle ? arena_.copy(elf::demangle(name, style.params)) : arena_.copy(name);
    return entry->second;
  }

  std::string_view interned(std::string_view text) {
    if (text.empty()) return {};
    const auto known = interned_.find(text);
    return known != interned_.end() ? *known : *interned_.insert(arena_.copy(text)).first;
  }

  Binary& binary_;
  std::unique_ptr<elf::File> mini_;
  elf::SymbolTable symbols_;
  const go::Table* go_;
  std::vector<const elf::Section*> plt_sections_;
  std::optional<elf::PltTable> plt_;
  HashMap<ElfAddress, u64> measured_sizes_;
  std::vector<elf::Symbol> vdso_bodies_;
  std::mutex dwarf_mutex_;  // It guards inlines_, and the binary's tables_mutex_ all the rest.
  std::optional<dwarf::InlineIndex> inlines_;
  Arena arena_;
  HashSet<std::string_view, BytesHash> interned_;
  HashMap<const char*, std::string_view> shown_[3];  // as stored, demangled, and with parameters
  HashMap<std::pair<const char*, const char*>, std::string_view> fitting_names_;
};

Binary::Binary(std::unique_ptr<elf::File> file, Home home, DebugSearch& search)
    : file_(std::move(file)),
      go_(go::Table::in(*file_)),
      has_own_local_symbols_(file_->has_symtab() || file_->section(".gnu_debugdata") != nullptr ||
                             go_),
      home_(std::move(home)),
      search_(search) {}

Binary::~Binary() = default;

Binary::Tables& Binary::tables() {
  if (!tables_) tables_ = std::make_unique<Tables>(*this, separate_file());
  return *tables_;
}

elf::File* Binary::separate_file() {
  const std::scoped_lock lock(files_mutex_);
  if (!separate_) {
    const bool is_complete = file_->has_symtab() && file_->has_debug_info();
    separate_ = is_complete ? nullptr : search_.separate_file(*file_, home_);
    if (!*separate_ && !has_own_local_symbols_ && !is_vdso_of_any_abi(home_.path)) {
      separate_ = search_.download(Download::kDebugFile, file_->build_id(), home_.path);
    }
  }
  return separate_->get();
}

elf::File* Binary::debug_file() {
  const std::scoped_lock lock(files_mutex_);
  elf::File* holder = file_->has_debug_info() ? file_.get() : separate_file();
  if (holder == nullptr || !holder->has_debug_info()) {
    // `strip --keep-section` can leave unwind rules and nothing else.
    return file_->section(".debug_frame") != nullptr ? file_.get() : nullptr;
  }
  if (!std::exchange(has_sought_shared_file_, true)) {
    holder->set_shared_file(search_.shared_file(*holder, home_));
    holder->set_packages(search_.packages(*holder, home_));
    holder->keep_inflated_sections(open_derived);
  }
  return holder;
}

bool Binary::has_changed() {
  const std::scoped_lock lock(files_mutex_);
  return file_->has_changed() || (separate_ && *separate_ && (*separate_)->has_changed());
}

void Binary::evict() {
  const std::unique_lock lock(files_mutex_, std::try_to_lock);
  if (!lock) return;
  file_->evict();
  if (separate_ && *separate_) (*separate_)->evict();
}

bool Binary::has_own_file_changed() {
  const std::scoped_lock lock(files_mutex_);
  return file_->has_changed();
}

Description Binary::describe(ElfAddress address, const NameStyle& style) {
  Tables::Lock lock(tables_mutex_);
  return tables().describe(address, style, lock);
}

std::optional<ElfAddress> Binary::address_of_symbol(std::string_view name) {
  const std::scoped_lock lock(tables_mutex_);
  return tables().symbols().address_of(name);
}

bool Binary::has_local_symbols() {
  if (has_own_local_symbols_) return true;
  const elf::File* separate = separate_file();
  return separate != nullptr && separate->has_symtab();
}

}  // namespace perfpipe::objects
