#include "formats/pprof/writer.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <protozero/pbf_writer.hpp>

#include "base/error.h"
#include "base/text.h"
#include "formats/pprof/proto.h"
#include "io/gzip_writer.h"
#include "profile/names.h"
#include "profile/wording.h"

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

std::string_view unit_name(profile::Unit unit) {
  const bool is_count = unit != profile::Unit::kNanoseconds && unit != profile::Unit::kBytes;
  return is_count ? "count" : profile::name_of(unit);
}

bool looks_like_program(std::string_view path) {
  const ObjectId object{std::string(path), {}, {}};
  return object.is_file() && object.module_name().empty() &&
         base_name(path).find(".so") == path.npos;
}

}  // namespace

Writer::Writer(const profile::StackShape& shape) : has_comm_(shape.keep_comm) { string_id(""); }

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

u32 Writer::of_task(const Sample& sample) {
  return tasks_.id_of({string_id(sample.comm.value_or(profile::kUnknown)), sample.pid, sample.tid});
}

void Writer::note(const Record& record) {
  if (const auto* feature = record.as<Feature>(); feature && feature->name == "sample_time") {
    const profile::TimeRange span{feature->value["first"].to_u64().value_or(0),
                                  feature->value["last"].to_u64().value_or(0)};
    if (span.first < span.last) stated_span_ = span;
  }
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

std::vector<Writer::SampleType> Writer::sample_types(
    const std::vector<profile::Profile>& profiles) {
  std::vector<SampleType> types;
  for (const profile::Profile& profile : profiles) {
    const std::string name = profile.event.empty() ? std::string(kCountType) : profile.event;
    types.push_back({&profile, false, name, unit_name(profile.unit)});
  }
  for (const profile::Profile& profile : profiles) {
    if (profile.unit == profile::Unit::kSamples || profile.unit == profile::Unit::kUnknown)
      continue;
    std::string name(kCountType);
    if (profiles.size() > 1) name = fmt::format("{}-{}", profile.event, kCountType);
    const bool is_taken = std::ranges::find(types, name, &SampleType::name) != types.end();
    if (!is_taken) types.push_back({&profile, true, name, "count"});
  }
  return types;
}

std::string Writer::encode_sample_types(const std::vector<SampleType>& types) {
  std::string bytes;
  pbf_writer message(bytes);
  for (const SampleType& type : types) {
    pbf_writer entry(message, profile_field::kSampleType);
    entry.add_int64(type_field::kType, string_id(type.name));
    entry.add_int64(type_field::kUnit, string_id(type.unit));
  }
  message.add_int64(profile_field::kDefaultType, string_id(types.front().name));
  return bytes;
}

std::string Writer::encode_summary(const profile::Profile& profile, const SampleType& type) {
  std::string bytes;
  pbf_writer message(bytes);
  if (const u64 samples = profile.samples - profile.filtered; samples != 0) {
    // At a frequency, the kernel keeps changing the period, so this is the mean.
    message.add_uint64(profile_field::kPeriod, value_of(profile.stacks.total()) / samples);
    pbf_writer period_type(message, profile_field::kPeriodType);
    period_type.add_int64(type_field::kType, string_id(type.name));
    period_type.add_int64(type_field::kUnit, string_id(type.unit));
  }
  if (const auto span = profile.span ? profile.span : stated_span_) {
    message.add_uint64(profile_field::kDuration, span->last - span->first);
    const auto time =
        profile.origins.empty() ? std::nullopt : profile.origins[0].wall_time(span->first);
    if (time) message.add_uint64(profile_field::kTime, *time);
  }
  for (const std::string& phrase : profile::shortfalls(profile)) {
    message.add_int64(profile_field::kComment, string_id(phrase));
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
    const auto add_label = [&](std::string_view key, u32 field, i64 value) {
      if (value <= 0) return;
      pbf_writer label(sample, sample_field::kLabel);
      label.add_int64(label_field::kKey, string_id(key));
      label.add_int64(field, value);
    };
    const Task task = has_comm_ ? tasks_[stack.front()] : Task();
    add_label("comm", label_field::kString, task.comm);
    add_label("pid", label_field::kNumber, task.pid);
    add_label("tid", label_field::kNumber, task.tid);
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
  const std::vector<SampleType> types = sample_types(profiles);
  gzip.write(encode_sample_types(types));
  gzip.write(encode_summary(profiles.front(), types.front()));
  for (const profile::Profile& profile : profiles) {
    const profile::StackTable& stacks = profile.stacks;
    std::vector<i64> values(types.size());
    for (u32 row = 0; row < stacks.size(); ++row) {
      for (size_t i = 0; i < types.size(); ++i) {
        if (types[i].profile != &profile) continue;
        values[i] =
            value_of(types[i].is_count ? profile::Weight(stacks.samples(row)) : stacks.weight(row));
      }
      gzip.write(encode_sample(stacks.stack(row), values));
    }
  }
  gzip.write(encode_locations());
  gzip.write(encode_mappings());
  gzip.write(encode_functions_and_strings());
  gzip.finish();
}

}  // namespace perfpipe::pprof
