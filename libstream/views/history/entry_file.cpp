#include "views/history/entry_file.h"

#include <fcntl.h>
#include <simdjson.h>
#include <unistd.h>
#include <zstd.h>

#include <filesystem>

#include "base/fd.h"
#include "base/text.h"
#include "event/loss_fields.h"
#include "formats/ndjson/dom.h"
#include "formats/ndjson/json_text.h"
#include "views/history/labels.h"

namespace perfpipe::history {
namespace {

using simdjson::dom::element;

constexpr u64 kEntryVersion = 1;
constexpr u64 kMostJsonBytes = u64{1} << 30;

std::string compressed(Bytes json) {
  constexpr int kLevel = 6;
  if (json.size() > kMostJsonBytes) throw Error("a window takes over 1 GiB; use shorter ones");
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kLevel);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string file(ZSTD_compressBound(json.size()), '\0');
  const size_t size =
      ZSTD_compress2(context.get(), file.data(), file.size(), json.data(), json.size());
  if (ZSTD_isError(size) != 0) throw Error("cannot compress: {}", ZSTD_getErrorName(size));
  file.resize(size);
  return file;
}

simdjson::padded_string decompressed(Bytes file) {
  const u64 size = ZSTD_getFrameContentSize(file.data(), file.size());
  if (size > kMostJsonBytes) throw Error("it is not compressed as phistory compresses");
  simdjson::padded_string json(size);
  const size_t result = ZSTD_decompress(json.data(), size, file.data(), file.size());
  if (ZSTD_isError(result) != 0) throw Error("{}", ZSTD_getErrorName(result));
  return json;
}

Fields head_of(const Entry& entry) {
  return {{"id", to_hex(bytes_of(&entry.id))}, {"start_ms", entry.window.start_ms},
          {"end_ms", entry.window.end_ms},     {"labels", fields_of(entry.labels)},
          {"losses", fields_of(entry.losses)}, {"dropped_samples", entry.dropped_samples}};
}

Entry head_in(element root) {
  if (const u64 version = root["version"]; version != kEntryVersion) {
    throw NewerFormat("it has version {} of the format, and this phistory reads {}; upgrade it",
                      version, kEntryVersion);
  }
  Entry entry;
  const auto id = from_hex(root["id"].get_string().value());
  if (!id || id->size() != sizeof entry.id) throw Error("its id is malformed");
  entry.id = load<Fingerprint>(id->data());
  entry.window = {root["start_ms"], root["end_ms"]};
  const Value labels = ndjson::to_value(root["labels"].value());
  for (const auto& [key, value] : labels.fields().all()) entry.labels[key] = value.text();
  entry.losses = losses_in(ndjson::to_value(root["losses"].value()).fields());
  entry.dropped_samples = root["dropped_samples"];
  return entry;
}

// Nearly all of a file is such numbers, and simdjson's accessor is slow unless it is inlined.
[[gnu::flatten]] std::vector<u64> numbers_in(simdjson::dom::array array) {
  std::vector<u64> numbers;
  numbers.reserve(array.size());
  for (const u64 number : array) numbers.push_back(number);
  return numbers;
}

u32 renumbered(const HashMap<u64, u32>& numbers, u64 number) {
  const auto known = numbers.find(number);
  if (known == numbers.end()) throw Error("it needs an earlier file, which is missing or damaged");
  return known->second;
}

}  // namespace

std::string ChainWriter::encode(const Entry& entry) {
  const u32 first_object = written_.object_count();
  const u32 first_stack = written_.stack_count();
  std::vector<std::string> all_series;
  for (const Series& series : entry.series) {
    std::vector<Sum> sums = series.sums;
    for (Sum& sum : sums) sum.stack = written_.copy_stack(*entry.stacks, sum.stack);
    std::ranges::sort(sums, {}, &Sum::stack);
    Fields fields;
    for (const auto& [key, value] : kSourceLabels) fields.add(key, series.source.*value);
    std::string& json = all_series.emplace_back(fmt::format(R"({{"rank":{})", series.rank));
    ndjson::append_members(json, fields);
    const auto append_column = [&](std::string_view name, auto member) {
      std::vector<u64> column(sums.size());
      std::ranges::transform(sums, column.begin(), member);
      json += fmt::format(R"(,"{}":[{}])", name, fmt::join(column, ","));
    };
    append_column("stacks", &Sum::stack);
    append_column("counts", &Sum::count);
    append_column("periods", &Sum::period);
    json += '}';
  }

  std::vector<std::string> frames;
  for (u32 id = first_object; id < written_.object_count(); ++id) {
    if (!written_.object(id).starts_with(ndjson::kFrameStart)) continue;
    frames.push_back(fmt::format(R"({{"id":{},"frame":{}}})", id, written_.object(id)));
  }
  std::vector<std::string> stacks;
  for (u32 id = first_stack; id < written_.stack_count(); ++id) {
    const std::span<const u32> objects = written_.stack(id);
    stacks.push_back(fmt::format(R"({{"id":{},"task":{},"frames":[{}]}})", id,
                                 written_.object(objects.front()),
                                 fmt::join(objects.subspan(1), ",")));
  }
  std::string json = fmt::format(R"({{"version":{})", kEntryVersion);
  ndjson::append_members(json, head_of(entry));
  json += fmt::format(R"(,"frames":[{}],"stacks":[{}],"series":[{}]}})", fmt::join(frames, ","),
                      fmt::join(stacks, ","), fmt::join(all_series, ","));
  return compressed(json += '\n');
}

ChainReader::ChainReader() : parser_(std::make_unique<simdjson::dom::parser>()) {}

ChainReader::~ChainReader() = default;

void ChainReader::start_chain(std::shared_ptr<StackBook> stacks) {
  stacks_ = std::move(stacks);
  frame_numbers_.clear();
  stack_numbers_.clear();
}

Entry ChainReader::decode(Bytes file) try {
  const simdjson::padded_string json = decompressed(file);
  const element root = parser_->parse(json);
  Entry entry = head_in(root);
  entry.stacks = stacks_;
  for (const element frame : root["frames"]) {
    frame_numbers_[frame["id"]] = stacks_->add_object(simdjson::minify(frame["frame"].value()));
  }
  std::vector<u32> objects;
  for (const element stack : root["stacks"]) {
    objects.assign(1, stacks_->add_object(simdjson::minify(stack["task"].value())));
    for (const u64 frame : numbers_in(stack["frames"]))
      objects.push_back(renumbered(frame_numbers_, frame));
    stack_numbers_[stack["id"]] = stacks_->add_stack(objects);
  }
  for (const element stored : root["series"]) {
    Series& series = entry.series.emplace_back(Series{{}, stored["rank"]});
    for (const auto& [key, value] : kSourceLabels)
      series.source.*value = ndjson::unescape_bytes(stored[key]);
    for (const u64 stack : numbers_in(stored["stacks"]))
      series.sums.push_back({renumbered(stack_numbers_, stack)});
    const auto read_column = [&](std::string_view name, u64 Sum::*member) {
      const std::vector<u64> column = numbers_in(stored[name]);
      if (column.size() != series.sums.size()) throw Error("its {} do not match its stacks", name);
      for (size_t i = 0; i < column.size(); ++i) series.sums[i].*member = column[i];
    };
    read_column("counts", &Sum::count);
    read_column("periods", &Sum::period);
  }
  return entry;
} catch (const simdjson::simdjson_error& error) {
  throw Error("it is no window: {}", error.what());
}

void write_durably(const std::string& path, Bytes contents) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  const std::string draft = folder / fmt::format("{}{}", kDraftPrefix, gettid());
  unlink(draft.c_str());
  const Fd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file || !write_all(file.get(), contents) || fdatasync(file.get()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0) {
    const std::string cause = errno_text();
    unlink(draft.c_str());
    throw Error("cannot write in {}: {}", folder.string(), cause);
  }
}

}  // namespace perfpipe::history
