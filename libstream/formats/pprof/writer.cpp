#include "formats/pprof/writer.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <protozero/pbf_writer.hpp>

#include "base/error.h"
#include "base/text.h"
#include "formats/pprof/proto.h"
#include "io/gzip_writer.h"
#include "profile/event_name.h"
#include "profile/names.h"

namespace perfpipe::pprof {
namespace {

using protozero::pbf_writer;

constexpr u32 kSeveralBuilds = ~u32{0};

i64 value_of(profile::Weight weight) {
  const std::optional<u64> whole = weight.to_u64();
  if (!whole || *whole > std::numeric_limits<i64>::max()) {
    throw Error("pprof holds whole weights below 2^63, which {} is not", weight.text());
  }
  return static_cast<i64>(*whole);
}

bool counts_nanoseconds(std::string_view event) {
  const std::string name = profile::bare_name_of(event);
  return name == "cpu-clock" || name == "task-clock";
}

bool looks_like_program(std::string_view path) {
  const ObjectId object{std::string(path), {}, {}};
  return object.is_file() && object.module_name().empty() &&
         base_name(path).find(".so") == path.npos;
}

}  // namespace

Writer::Writer(const profile::AggregatorOptions& options)
    : has_comm_(options.keep_comm), weighting_(options.weighting) {
  string_id("");
}

// Protocol buffers allow only UTF-8 in a string.
u32 Writer::string_id(std::string_view text) { return strings_.intern(printable(text)); }

u32 Writer::of_frame(const Frame& frame) {
  const Function function{string_id(profile::frame_name(frame)), string_id(frame.file)};
  return lines_.id_of({.address = static_cast<u64>(frame.dso_off.value_or(FileOffset{})),
                       .object = note_object(*frame.object),
                       .function = functions_.id_of(function),
                       .line = frame.line,
                       .inlined = frame.inlined});
}

u32 Writer::of_name(std::string_view name) {
  return of_frame(profile::MarkedName::parse(name).frame());
}

void Writer::note(const Record& record) {
  if (const auto* map = record.as<Mapping>(); map && !map->object.build_id.empty()) {
    note_object(map->object);
  }
  if (const auto* list = record.as<BuildIdList>()) {
    for (const BuildIdList::Entry& entry : list->entries) note_object(entry.object);
  }
}

Writer::Object Writer::note_object(const ObjectId& object) {
  const Object noted{string_id(object.path), string_id(object.build_id.hex())};
  build_id_of_path_.resize(strings_.size());
  if (u32& known = build_id_of_path_[noted.path]; noted.build_id != 0) {
    known = known == 0 || known == noted.build_id ? noted.build_id : kSeveralBuilds;
  }
  return noted;
}

// Most frames give only a path, which is enough if the stream shows just one build there.
Writer::Object Writer::with_build_id(Object object) const {
  const u32 known = build_id_of_path_[object.path];
  if (object.build_id == 0 && known != kSeveralBuilds) object.build_id = known;
  return object;
}

std::vector<u64> Writer::location_ids(profile::Stack frames) {
  std::vector<u64> leaf_first;
  while (!frames.empty()) {
    size_t start = frames.size() - 1;
    while (start > 0 && lines_[frames[start]].inlined) --start;
    leaf_first.push_back(locations_.add(frames.subspan(start), {}) + 1);
    frames = frames.first(start);
  }
  return leaf_first;
}

std::string Writer::encode_sample_types(const std::vector<profile::Profile>& profiles) {
  std::string bytes;
  pbf_writer message(bytes);
  for (const profile::Profile& profile : profiles) {
    const u32 name = string_id(profile.event.empty() ? "samples" : profile.event);
    const bool is_time =
        weighting_ == profile::Weighting::kPeriod && counts_nanoseconds(profile.event);
    if (&profile == &profiles.front()) message.add_int64(profile_field::kDefaultType, name);
    pbf_writer type(message, profile_field::kSampleType);
    type.add_int64(type_field::kType, name);
    type.add_int64(type_field::kUnit, string_id(is_time ? "nanoseconds" : "count"));
  }
  return bytes;
}

std::string Writer::encode_sample(profile::Stack stack, const std::vector<i64>& values) {
  const std::vector<u64> locations = location_ids(stack.subspan(has_comm_ ? 1 : 0));
  std::string bytes;
  pbf_writer message(bytes);
  {
    pbf_writer sample(message, profile_field::kSample);
    sample.add_packed_uint64(sample_field::kLocationId, locations.begin(), locations.end());
    sample.add_packed_int64(sample_field::kValue, values.begin(), values.end());
    if (has_comm_ && stack.front() != 0) {
      pbf_writer label(sample, sample_field::kLabel);
      label.add_int64(label_field::kKey, string_id("comm"));
      label.add_int64(label_field::kString, stack.front());
    }
  }
  return bytes;
}

std::string Writer::encode_locations() {
  std::string bytes;
  pbf_writer message(bytes);
  for (u32 id = 0; id < locations_.size(); ++id) {
    const profile::Stack labels = locations_.stack(id);
    const Line innermost = lines_[labels.back()];
    pbf_writer location(message, profile_field::kLocation);
    location.add_uint64(location_field::kId, id + 1);
    if (innermost.object.path != 0) {
      const u32 mapping = mappings_.id_of(with_build_id(innermost.object));
      extents_.resize(mappings_.size());
      Extent& extent = extents_[mapping];
      extent.end = std::max(extent.end, innermost.address + 1);
      extent.has_lines |= innermost.line != 0;
      extent.has_inlines |= labels.size() > 1;
      location.add_uint64(location_field::kMappingId, mapping + 1);
      location.add_uint64(location_field::kAddress, innermost.address);
    }
    for (auto label = labels.rbegin(); label != labels.rend(); ++label) {
      pbf_writer line(location, location_field::kLine);
      line.add_uint64(line_field::kFunctionId, lines_[*label].function + 1);
      line.add_int64(line_field::kLine, lines_[*label].line);
    }
  }
  return bytes;
}

std::string Writer::encode_mappings() const {
  // pprof takes the first mapping for the program.
  std::vector<u32> order(mappings_.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(),
                        [&](u32 id) { return looks_like_program(strings_[mappings_[id].path]); });

  std::string bytes;
  pbf_writer message(bytes);
  for (const u32 id : order) {
    pbf_writer mapping(message, profile_field::kMapping);
    mapping.add_uint64(mapping_field::kId, id + 1);
    mapping.add_uint64(mapping_field::kMemoryLimit, extents_[id].end);
    mapping.add_int64(mapping_field::kFilename, mappings_[id].path);
    mapping.add_int64(mapping_field::kBuildId, mappings_[id].build_id);
    // Unnamed frames claim functions too, or pprof would name them from what is at the path now.
    mapping.add_bool(mapping_field::kHasFunctions, true);
    mapping.add_bool(mapping_field::kHasFilenames, extents_[id].has_lines);
    mapping.add_bool(mapping_field::kHasLineNumbers, extents_[id].has_lines);
    mapping.add_bool(mapping_field::kHasInlineFrames, extents_[id].has_inlines);
  }
  return bytes;
}

std::string Writer::encode_functions_and_strings() const {
  std::string bytes;
  pbf_writer message(bytes);
  for (u32 id = 0; id < functions_.size(); ++id) {
    pbf_writer function(message, profile_field::kFunction);
    function.add_uint64(function_field::kId, id + 1);
    function.add_int64(function_field::kName, functions_[id].name);
    function.add_int64(function_field::kFilename, functions_[id].file);
  }
  for (u32 id = 0; id < strings_.size(); ++id) {
    message.add_string(profile_field::kString, strings_[id].data(), strings_[id].size());
  }
  return bytes;
}

void Writer::write(const std::vector<profile::Profile>& profiles, io::Output& output) {
  // pprof adds values up in 64 bits, so the totals have to fit too.
  for (const profile::Profile& profile : profiles) value_of(profile.stacks.total());

  io::GzipWriter gzip(output);
  gzip.write(encode_sample_types(profiles));
  for (size_t type = 0; type < profiles.size(); ++type) {
    const profile::StackTable& stacks = profiles[type].stacks;
    std::vector<i64> values(profiles.size());
    for (u32 row = 0; row < stacks.size(); ++row) {
      values[type] = value_of(stacks.weight(row));
      gzip.write(encode_sample(stacks.stack(row), values));
    }
  }
  gzip.write(encode_locations());
  gzip.write(encode_mappings());
  gzip.write(encode_functions_and_strings());
  gzip.finish();
}

}  // namespace perfpipe::pprof
