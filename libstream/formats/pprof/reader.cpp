#include "formats/pprof/reader.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>

#include "base/error.h"
#include "base/text.h"
#include "formats/pprof/proto.h"
#include "profile/marks.h"

namespace perfpipe::pprof {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

// One field of a message. profile.proto has only numbers and strings of bytes.
struct ProtoField {
  u32 tag = 0;
  u64 number = 0;
  std::optional<Bytes> bytes;
};

void for_each_field(Bytes message, auto visit) {
  for (pbf_reader in(message.data(), message.size()); in.next();) {
    const u32 tag = in.tag();
    if (in.wire_type() == pbf_wire_type::varint) {
      visit(ProtoField{tag, in.get_uint64(), {}});
    } else if (in.wire_type() == pbf_wire_type::length_delimited) {
      const protozero::data_view view = in.get_view();
      visit(ProtoField{tag, 0, Bytes(view.data(), view.size())});
    } else {
      in.skip();
    }
  }
}

// A message's numbers, by tag. An absent one is 0.
using Numbers = std::array<u64, 8>;

Numbers numbers_in(Bytes message) {
  Numbers numbers{};
  for_each_field(message, [&](const ProtoField& field) {
    if (field.tag < numbers.size()) numbers[field.tag] = field.number;
  });
  return numbers;
}

// A repeated number may be packed or not.
void append_repeated(const ProtoField& field, std::vector<u64>& list) {
  if (!field.bytes) return list.push_back(field.number);
  for (const char *next = field.bytes->begin(), *end = field.bytes->end(); next != end;) {
    list.push_back(protozero::decode_varint(&next, end));
  }
}

class ProfileReader {
 public:
  ProfileReader(const io::Input& input, Bytes bytes, Sink& sink)
      : input_(input), bytes_(bytes), sink_(sink) {}

  void run() {
    sink_.on_record(Record(Header()));
    attempt(bytes_,
            [&] { for_each_field(bytes_, [&](const ProtoField& field) { index(field); }); });
    if (attempt(bytes_, [&] { announce(); })) {
      for (const Bytes sample : samples_) attempt(sample, [&] { send(sample); });
    }
    if (damage_) sink_.on_record(Record(*damage_));
    sink_.on_end();
  }

 private:
  struct Type {
    std::string_view name;
    size_t value;                 // its place among a sample's values
    std::optional<size_t> count;  // that of the number of samples behind it
  };

  bool attempt(Bytes part, auto work) {
    std::string cause;
    try {
      work();
      return true;
    } catch (const protozero::exception&) {
      cause = "the profile is cut short, or is not valid protobuf";
    } catch (const Malformed& fault) {
      cause = fault.what();
    }
    const u64 offset = part.data() - bytes_.data();
    if (damage_) ++damage_->unlisted;
    if (!damage_) damage_ = Damage{input_.name(), Damage::Unit::kOffset, offset, cause};
    return false;
  }

  void index(const ProtoField& field) {
    using namespace profile_field;
    if (field.tag == kDefaultType) default_type_ = field.number;
    if (!field.bytes) return;
    const Bytes body = *field.bytes;
    if (field.tag == kSampleType) value_types_.push_back(numbers_in(body));
    if (field.tag == kSample) samples_.push_back(body);
    if (field.tag == kString) strings_.push_back(body);
    if (field.tag == kMapping || field.tag == kLocation || field.tag == kFunction) {
      const u64 id = numbers_in(body)[1];
      tables_[{field.tag, id}] = body;
      if (field.tag == kMapping && !main_mapping_) main_mapping_ = id;
    }
  }

  std::string_view string(u64 index) const {
    if (index >= strings_.size()) throw Malformed(0, "string {} is not in the profile", index);
    return strings_[index];
  }

  Bytes entry(u32 table, u64 id, std::string_view what) const {
    const auto found = tables_.find({table, id});
    if (found == tables_.end()) throw Malformed(0, "{} {} is not in the profile", what, id);
    return found->second;
  }

  void announce() {
    if (value_types_.empty()) throw Malformed(0, "the profile has no sample type");
    StringMap<size_t> places;
    for (const Numbers& type : value_types_) {
      const std::string_view name = string(type[type_field::kType]);
      if (!places.try_emplace(std::string(name), types_.size()).second) {
        throw Malformed(0, "two sample types are called '{}'", name);
      }
      types_.push_back({name, types_.size(), {}});
    }
    for (Type& type : types_) {
      auto count = places.find(fmt::format("{}-{}", type.name, kCountType));
      if (count == places.end())
        count = places.find(type.name.ends_with(kCountType) ? type.name : kCountType);
      if (count != places.end()) type.count = count->second;
    }
    // The first event is the default here; in pprof it is the last, unless the profile names one.
    auto first = std::ranges::find(types_, string(default_type_), &Type::name);
    if (first == types_.end()) --first;
    std::rotate(types_.begin(), first, first + 1);

    if (main_mapping_) {
      const Numbers mapping = numbers_in(entry(profile_field::kMapping, *main_mapping_, "mapping"));
      program_ = base_name(string(mapping[mapping_field::kFilename]));
    }
    if (!program_.empty()) sink_.on_record({"feature", {{"name", "command"}, {"value", program_}}});
    for (const Type& type : types_) {
      sink_.on_record({"attr",
                       {{"event", type.name},
                        {"unit", string(value_types_[type.value][type_field::kUnit])},
                        {"sample_type", Array{"ip", "callchain"}},
                        {"ids", Array()}}});
    }
  }

  void send(Bytes message) {
    Sample shared;
    std::vector<u64> locations;
    std::vector<u64> values;
    if (!program_.empty()) shared.comm = program_;
    for_each_field(message, [&](const ProtoField& field) {
      if (field.tag == sample_field::kLocationId) append_repeated(field, locations);
      if (field.tag == sample_field::kValue) append_repeated(field, values);
      if (field.tag == sample_field::kLabel)
        take_label(numbers_in(field.bytes.value_or("")), shared);
    });
    if (values.size() != types_.size()) {
      throw Malformed(0, "a sample has {} values for {} types", values.size(), types_.size());
    }
    if (std::ranges::any_of(values, [](u64 value) { return static_cast<i64>(value) < 0; })) {
      throw Malformed(0, "a sample has a negative value; give --diff the two profiles instead");
    }
    stack_.clear();
    for (const u64 id : locations) {
      const std::vector<StackEntry>& frames = frames_at(id);
      if (stack_.size() + frames.size() > kMaxDepth) {
        throw Malformed(0, "a stack is deeper than the limit of {}", kMaxDepth);
      }
      stack_.insert(stack_.end(), frames.begin(), frames.end());
    }
    marks_.set_stack(shared, stack_);
    shared.mode = stack_.front().frame->kernel ? CpuMode::kKernel : CpuMode::kUser;
    for (const Type& type : types_) {
      if (values[type.value] == 0) continue;
      Sample sample = shared;
      sample.event = type.name;
      sample.period = values[type.value];
      sample.count = type.count ? std::max<u64>(values[*type.count], 1) : 1;
      sink_.on_sample(sample);
    }
  }

  void take_label(const Numbers& label, Sample& sample) const {
    const std::string_view key = string(label[label_field::kKey]);
    const std::string_view text = string(label[label_field::kString]);
    const i32 number =
        parse_number<i32>(text).value_or(static_cast<i32>(label[label_field::kNumber]));
    if (key == "comm") sample.comm = text;
    if (key == "pid") sample.pid = number;
    if (key == "tid") sample.tid = number;
  }

  const std::vector<StackEntry>& frames_at(u64 id) {
    if (const auto known = locations_.find(id); known != locations_.end()) return known->second;
    const Bytes message = entry(profile_field::kLocation, id, "location");
    const Numbers location = numbers_in(message);
    const Address address = location[location_field::kAddress];
    ObjectId object;
    Frame frame;
    frame.object = &object;
    if (const u64 mapping_id = location[location_field::kMappingId]; mapping_id != 0) {
      using namespace mapping_field;
      const Numbers mapping = numbers_in(entry(profile_field::kMapping, mapping_id, "mapping"));
      object.path = string(mapping[kFilename]);
      object.build_id = BuildId::from_hex(string(mapping[kBuildId])).value_or(BuildId());
      frame.kernel = object.is_kernel_image(CpuMode::kKernel);
      if (address != 0 && !object.build_id.empty() && !frame.kernel) {
        frame.dso_off = FileOffset{address - mapping[kMemoryStart] + mapping[kFileOffset]};
        frame.interrupted = true;  // pprof has stepped a return address back already
      }
    }
    std::vector<Numbers> lines;
    for_each_field(message, [&](const ProtoField& field) {
      if (field.tag == location_field::kLine) lines.push_back(numbers_in(field.bytes.value_or("")));
    });
    if (lines.empty()) lines.emplace_back();

    std::vector<StackEntry> frames;
    for (const Numbers& line : lines) {
      const u64 function_id = line[line_field::kFunctionId];
      const Numbers function =
          function_id == 0 ? Numbers{}
                           : numbers_in(entry(profile_field::kFunction, function_id, "function"));
      frame.sym = string(function[function_field::kName]);
      if (frame.sym.empty()) frame.sym = string(function[function_field::kSystemName]);
      frame.why = frame.sym.empty() ? profile::kUnnamedInInput : "";
      frame.file = string(function[function_field::kFilename]);
      frame.line = static_cast<u32>(line[line_field::kLine]);
      frame.inlined = &line != &lines.back();
      frames.push_back({address, &store_.add(frame)});
    }
    return locations_[id] = std::move(frames);
  }

  // A location can be listed again and again, so a short sample could ask for any amount of memory.
  static constexpr size_t kMaxDepth = 1 << 20;

  const io::Input& input_;
  Bytes bytes_;
  Sink& sink_;
  std::optional<Damage> damage_;

  std::vector<Bytes> strings_;
  std::vector<Bytes> samples_;
  std::vector<Numbers> value_types_;
  HashMap<std::pair<u32, u64>, Bytes> tables_;  // by field and id
  std::optional<u64> main_mapping_;
  u64 default_type_ = 0;

  std::vector<Type> types_;
  std::string_view program_;
  FrameStore store_;
  profile::MarkLifter marks_{store_};
  HashMap<u64, std::vector<StackEntry>> locations_;
  std::vector<StackEntry> stack_;
};

// A ValueType holds two indexes, so it starts with a byte that text does not have.
bool is_value_type(Bytes body) { return body.starts_with('\x08') || body.starts_with('\x10'); }

}  // namespace

std::optional<bool> is_profile(Bytes start) {
  using namespace profile_field;
  try {
    for (pbf_reader in(start.data(), start.size()); in.next();) {
      const u32 tag = in.tag();
      const bool has_bytes = tag <= kString || tag == kPeriodType;
      const auto wire_type = has_bytes ? pbf_wire_type::length_delimited : pbf_wire_type::varint;
      if (tag > kDocumentation || (in.wire_type() != wire_type && tag != kComment)) return false;
      if (tag != kSampleType && tag != kString) {
        in.skip();
        continue;
      }
      const protozero::data_view view = in.get_view();
      // The first string is always empty.
      return tag == kString ? view.empty() : is_value_type({view.data(), view.size()});
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return std::nullopt;
  } catch (const protozero::exception&) {
    return false;
  }
  return std::nullopt;
}

void read(io::Input& input, Sink& sink) {
  const Bytes bytes = input.peek(kMaxSize + 1);
  if (bytes.size() > kMaxSize) {
    throw Error("{} is larger than the limit of {} MiB for a pprof profile", input.name(),
                kMaxSize >> 20);
  }
  ProfileReader(input, bytes, sink).run();
  input.consume(bytes.size());
}

}  // namespace perfpipe::pprof
