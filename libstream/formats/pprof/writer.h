#pragma once

#include <string>
#include <vector>

#include "io/output.h"
#include "profile/aggregator.h"

namespace perfpipe::pprof {

// This view keeps all that is known of a frame, and writes pprof's gzipped profile.proto.
//
// Processes share frames here, so there is one mapping for each object rather than for each mmap:
// it starts at 0, and addresses are offsets in the file.
class Writer final : public profile::Labels {
 public:
  explicit Writer(const profile::StackShape& shape);

  u32 of_frame(const Frame& frame) override;
  u32 of_name(std::string_view name) override;
  u32 of_comm(std::string_view comm) override { return tasks_.id_of({.comm = string_id(comm)}); }
  u32 of_task(const Sample& sample) override;
  void note(const Record& record) override;

  // Each profile becomes a sample type, and the first is the default. After them come the types
  // that count their samples.
  void write(const std::vector<profile::Profile>& profiles, io::Output& output);

 private:
  // A table numbers distinct values from 0, comparing them as plain bytes.
  template <class T>
  class Table {
   public:
    static_assert(std::has_unique_object_representations_v<T>);
    u32 id_of(const T& value) { return ids_.intern(bytes_of(&value)); }
    T operator[](u32 id) const { return load<T>(ids_[id].data()); }
    u32 size() const { return ids_.size(); }

   private:
    profile::Interner ids_;
  };

  // Text is held as its number in strings_, where 0 is the empty string.
  struct Function {
    u32 name;
    u32 file;
  };
  struct Object {
    u32 path;
    u32 build_id;
  };
  struct Line {
    u64 address;
    Object object;
    u32 function;
    u32 line : 31;
    u32 inlined : 1;
  };
  struct Task {
    u32 comm = 0;
    i32 pid = -1;
    i32 tid = -1;
  };
  struct SampleType {
    const profile::Profile* profile;
    bool is_count;
    std::string name;
    std::string_view unit;
  };
  struct Extent {
    u64 end = 1;
    bool has_lines = false;
    bool has_inlines = false;
  };

  static std::vector<SampleType> sample_types(const std::vector<profile::Profile>& profiles);

  u32 string_id(std::string_view text);
  Object note_object(const ObjectId& object);
  Object with_build_id(Object object) const;
  std::vector<u64> location_ids(profile::Stack frames);

  // Each of these returns fields of a Profile message.
  std::string encode_sample_types(const std::vector<SampleType>& types);
  std::string encode_summary(const profile::Profile& profile, const SampleType& type);
  std::string encode_sample(profile::Stack stack, const std::vector<i64>& values);
  std::string encode_locations();
  std::string encode_mappings() const;
  std::string encode_functions_and_strings() const;

  bool has_comm_;
  std::optional<profile::TimeRange> stated_span_;  // for merged samples, which have no times
  profile::Interner strings_;
  Table<Task> tasks_;
  Table<Function> functions_;
  Table<Line> lines_;              // the labels
  profile::StackTable locations_;  // each a function's line, then the lines inlined there
  Table<Object> mappings_;
  std::vector<Extent> extents_;        // by mapping
  std::vector<u32> build_id_of_path_;  // by string
};

}  // namespace perfpipe::pprof
