#pragma once

#include "code/objects/finder.h"
#include "event/frame.h"

namespace perfpipe::sites {

// What a source of symbols says about a frame. Its text must last as long as the frame.
struct Naming {
  objects::Description description;
  u64 off = 0;
  std::string_view why;  // if there is no name
  bool verified = true;
  std::optional<FileOffset> fn_off =
      {};  // if there is no name, but unwind tables bound the function

  static Naming of_symbol(std::string_view name, u64 off, bool verified);
  static Naming failed(std::string_view why) { return {{}, 0, why}; }
  static Naming of_changed_file() { return failed(name_of(objects::Refusal::kChanged)); }
};

// Names frames by their `dso_off`, so the same for a new sample as for one from psym's own output.
class SymbolSource {
 public:
  virtual ~SymbolSource() = default;
  virtual Naming name(const Frame& frame) = 0;
  // Whether naming a frame now would have to wait for another thread.
  virtual bool is_loading() const { return false; }
  virtual bool serves_any_thread() const { return false; }
};

// The symbols of a file, or the reason that no file may speak for its object.
class BinarySymbols final : public SymbolSource {
 public:
  BinarySymbols(objects::Finder& finder, objects::Found found, const objects::NameStyle& style)
      : finder_(finder), found_(found), style_(style) {}
  Naming name(const Frame& frame) override;
  bool serves_any_thread() const override { return true; }

 private:
  objects::Finder& finder_;
  const objects::Found found_;
  const objects::NameStyle& style_;
};

// One function that has no file, such as a BPF program. `start` is its `dso_off`.
class OneSymbol final : public SymbolSource {
 public:
  OneSymbol(std::string name, u64 start, bool verified)
      : name_(std::move(name)), start_(start), verified_(verified) {}
  Naming name(const Frame& frame) override;

 private:
  std::string name_;
  u64 start_;
  bool verified_;
};

// Asks a binary about a frame, whose lookup address is `address`.
Naming name_in(objects::Binary& binary, ElfAddress address, bool interrupted,
               const objects::NameStyle& style, bool verified);

// The offset at which to look a frame up.
u64 lookup_offset(const Frame& frame);

}  // namespace perfpipe::sites
