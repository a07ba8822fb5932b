#include "code/objects/binary.h"

#include <algorithm>

#include "base/arena.h"
#include "base/hash.h"
#include "code/dwarf/inlines.h"
#include "code/elf/debug_link.h"
#include "code/elf/demangle.h"
#include "code/elf/plt.h"
#include "code/elf/symbols.h"
#include "code/elf/vdso.h"
#include "code/go/table.h"
#include "code/objects/debug_search.h"

namespace perfpipe::objects {
namespace {

std::vector<const elf::File*> present(std::vector<const elf::File*> files) {
  std::erase(files, nullptr);
  return files;
}

bool holds(const elf::Symbol& symbol, ElfAddress address) {
  return static_cast<u64>(address) - static_cast<u64>(symbol.start) < symbol.size;
}

}  // namespace

class Binary::Tables {
 public:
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

  Description describe(ElfAddress address, const NameStyle& style) {
    for (const elf::Section* section : plt_sections_) {
      if (section->holds(static_cast<u64>(address))) return describe_stub(*section, address, style);
    }
    std::optional<elf::Symbol> symbol = symbol_at(address);
    std::vector<elf::SourceFrame> frames;
    if (style.inlines || style.lines) frames = frames_at(address, style, symbol);
    if (!symbol) return {};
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
    return {{}, {section.name, {}, 0}, ElfAddress{section.address}, section.size};
  }

  std::optional<elf::Symbol> symbol_at(ElfAddress address) const {
    auto symbol = symbols_.find(address);
    if (symbol && !symbol->name.empty()) return symbol;
    for (const elf::Symbol& body : vdso_bodies_) {
      if (holds(body, address)) return body;
    }
    return go_ ? go_->find(address) : std::nullopt;
  }

  // This fills in a missing `symbol` if DWARF knows the function.
  std::vector<elf::SourceFrame> frames_at(ElfAddress address, const NameStyle& style,
                                          std::optional<elf::Symbol>& symbol) {
    // Go's own table is there at no cost, while its DWARF is compressed.
    if (go_ && (go_->knows_inlines() || binary_.debug_file() == nullptr)) {
      std::vector<elf::SourceFrame> frames = go_->frames_at(address, style.lines);
      if (!frames.empty()) return frames;
    }
    if (!inlines_) {
      elf::File* debug_file = binary_.debug_file();
      if (debug_file == nullptr) return {};
      inlines_.emplace(*debug_file);
    }
    dwarf::InlineIndex::Result found = inlines_->find(address, style.lines, !symbol);
    if (!symbol && !found.frames.empty() && !found.frames.back().name.empty()) {
      symbol = elf::Symbol{found.frames.back().name, found.start, found.size};
    }
    return std::move(found.frames);
  }

  std::string_view demangled(std::string_view name, const NameStyle& style) {
    if (!style.demangle || !elf::is_mangled(name)) return name;
    const auto [entry, is_new] = demangled_[style.params ? 1 : 0].try_emplace(name.data());
    if (is_new) entry->second = arena_.copy(elf::demangle(name, style.params));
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
  std::vector<elf::Symbol> vdso_bodies_;
  std::optional<dwarf::InlineIndex> inlines_;
  Arena arena_;
  HashSet<std::string_view, BytesHash> interned_;
  HashMap<const char*, std::string_view> demangled_[2];  // without parameters, and with them
};

Binary::Binary(std::unique_ptr<elf::File> file, Home home, DebugSearch& search)
    : file_(std::move(file)), go_(go::Table::in(*file_)), home_(std::move(home)), search_(search) {}

Binary::~Binary() = default;

Binary::Tables& Binary::tables() {
  if (!tables_) tables_ = std::make_unique<Tables>(*this, separate_file());
  return *tables_;
}

elf::File* Binary::separate_file() {
  if (!separate_) {
    const bool is_complete = file_->has_symtab() && file_->has_debug_info();
    separate_ = is_complete ? nullptr : search_.separate_file(*file_, home_);
    if (!*separate_ && !has_own_local_symbols() && !is_vdso_of_any_abi(home_.path)) {
      separate_ = search_.download(Download::kDebugFile, file_->build_id(), home_.path);
    }
  }
  return separate_->get();
}

elf::File* Binary::debug_file() {
  elf::File* holder = file_->has_debug_info() ? file_.get() : separate_file();
  if (holder == nullptr || !holder->has_debug_info()) {
    // `strip --keep-section` can leave unwind rules and nothing else.
    return file_->section(".debug_frame") != nullptr ? file_.get() : nullptr;
  }
  if (!std::exchange(has_sought_shared_file_, true)) {
    holder->set_shared_file(search_.shared_file(*holder, home_));
  }
  return holder;
}

Description Binary::describe(ElfAddress address, const NameStyle& style) {
  return tables().describe(address, style);
}

std::optional<ElfAddress> Binary::address_of_symbol(std::string_view name) {
  return tables().symbols().address_of(name);
}

bool Binary::has_own_local_symbols() const {
  return file_->has_symtab() || file_->section(".gnu_debugdata") != nullptr || go_;
}

bool Binary::has_local_symbols() {
  return has_own_local_symbols() || (separate_file() != nullptr && separate_file()->has_symtab());
}

}  // namespace perfpipe::objects
