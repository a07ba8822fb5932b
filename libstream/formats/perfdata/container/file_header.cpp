#include "formats/perfdata/container/file_header.h"

#include "base/error.h"
#include "formats/perfdata/decode/decoder.h"
#include "formats/perfdata/raw_record.h"

namespace perfpipe::perfdata {
namespace {

constexpr u64 kShortestFileHeader = 56;
constexpr u64 kLongestPlausibleHeader = 4096;
constexpr size_t kBitmapSize = 32;

template <class Word>
std::vector<unsigned> set_bits(Cursor bitmap) {
  std::vector<unsigned> bits;
  for (unsigned first = 0; !bitmap.empty(); first += 8 * sizeof(Word)) {
    for (Word word = bitmap.read<Word>("feature bitmap"); word != 0; word &= word - 1) {
      bits.push_back(first + std::countr_zero(word));
    }
  }
  return bits;
}

// The bitmap is an array of the writer's `long`, whose size is not recorded and matters to a
// big-endian writer. The wrong size swaps the first 32 features, which are most, with the next.
std::vector<unsigned> features_in(const Cursor& bitmap) {
  const auto among_first = [](const std::vector<unsigned>& bits) {
    return std::ranges::count_if(bits, [](unsigned bit) { return bit < 32; });
  };
  const std::vector<unsigned> wide = set_bits<u64>(bitmap);
  const std::vector<unsigned> narrow = set_bits<u32>(bitmap);
  return among_first(narrow) > among_first(wide) ? narrow : wide;
}

void read_attrs(Bytes file, const FileHeader& header, Decoder& decoder) {
  Cursor table = header.attrs.open(file, header.order, "the attrs do");
  if (!table.empty() && header.attr_stride < Section::kSize) {
    throw Malformed(Preamble::kSize, "the header gives attrs a size of {}", header.attr_stride);
  }
  while (!table.empty()) {
    const Attr attr = Attr::parse(table.split(header.attr_stride - Section::kSize, "attr"));
    const Section section = Section::read(table, "id section");
    Cursor ids({}, header.order, table.offset());
    decoder.attempt([&] { ids = section.open(file, header.order, "an event's ids do"); });
    decoder.events().add(attr, ids);
  }
}

void read_event_types(Bytes file, const FileHeader& header, Decoder& decoder) {
  constexpr size_t kEntrySize = 72;
  Cursor table = header.event_types.open(file, header.order, "the event names do");
  while (table.remaining() >= kEntrySize) {
    Cursor entry = table.split(kEntrySize, "event type");
    const u64 config = entry.read<u64>("config");
    decoder.names().note_tracepoint(config, entry.padded_string(entry.remaining(), "name"));
  }
}

void read_features(Bytes file, const FileHeader& header, Decoder& decoder) {
  Cursor table = header.feature_table().open(file, header.order, "the feature table does");
  std::optional<Section> first_missing;
  for (const unsigned number : header.features) {
    const Section section = Section::read(table, "feature table");
    if (section.size == 0 || section.lies_in(file)) {
      decoder.take_feature(number, section.open(file, header.order, "a feature does"));
    } else if (!first_missing) {
      first_missing = section;
    }
  }
  if (first_missing) first_missing->open(file, header.order, "a feature does");
}

}  // namespace

Preamble Preamble::parse(Bytes start, u64 offset) {
  if (start.size() < kSize) throw Malformed(offset, "the recording is cut short inside its header");
  // The oldest magic reads the same in both byte orders, but the size never does.
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const u64 size = load_in<u64>(order, start.data() + 8);
    if (size == kSize || (size >= kShortestFileHeader && size <= kLongestPlausibleHeader)) {
      return {order, size};
    }
  }
  throw Malformed(offset + 8, "the header's size is not one that perf writes");
}

Section Section::read(Cursor& in, const char* what) {
  return {in.read<u64>(what), in.read<u64>(what)};
}

Cursor Section::open(Bytes file, std::endian order, const char* what) const {
  if (size == 0) return Cursor({}, order, offset);
  if (!lies_in(file)) {
    throw Malformed(std::min<u64>(offset, file.size()),
                    "the file is cut short: it ends before {} ({} bytes at offset {})", what, size,
                    offset);
  }
  return Cursor(file.substr(offset, size), order, offset);
}

FileHeader FileHeader::parse(Bytes file) {
  const Preamble preamble = Preamble::parse(file);
  Cursor in = Section{0, preamble.header_size}.open(file, preamble.order, "the header does");
  in.take(Preamble::kSize, "magic");
  FileHeader header;
  header.order = preamble.order;
  header.attr_stride = in.read<u64>("attr size");
  header.attrs = Section::read(in, "attr section");
  header.data = Section::read(in, "data section");
  if (in.remaining() >= Section::kSize) header.event_types = Section::read(in, "event types");
  if (in.remaining() >= kBitmapSize) header.features = features_in(in.split(kBitmapSize, "bitmap"));
  return header;
}

bool FileHeader::is_finished(Bytes file) const {
  if (data.size != 0) return true;
  if (features.empty()) return data.offset >= file.size();
  // The file claims to have no data. A record in place of the feature table would make a wild first
  // entry.
  if (!feature_table().lies_in(file)) return false;
  Cursor table = feature_table().open(file, order, "the feature table does");
  const Section first = Section::read(table, "feature table");
  return first.offset > data.offset && first.lies_in(file);
}

Section read_head(Bytes file, const FileHeader& header, Decoder& decoder) {
  decoder.attempt([&] { read_attrs(file, header, decoder); });
  decoder.attempt([&] { read_event_types(file, header, decoder); });
  const u64 begin = std::min<u64>(header.data.offset, file.size());
  Section data{begin, file.size() - begin};
  if (!header.is_finished(file)) {
    decoder.note_damage(begin,
                        "the header was never finished, so the recorder was killed or is still "
                        "running; features and build ids are missing");
  } else if (header.data.size != 0 && !header.data.lies_in(file)) {
    decoder.note_damage(file.size(),
                        fmt::format("the file is cut short: {} of {} bytes of data are there, and "
                                    "features and build ids are missing",
                                    data.size, header.data.size));
  } else {
    data.size = header.data.size;
    decoder.attempt([&] { read_features(file, header, decoder); });
  }
  decoder.end_head();
  return data;
}

}  // namespace perfpipe::perfdata
