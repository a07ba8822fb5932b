#include "formats/perfdata/container/directory.h"

#include <filesystem>
#include <list>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "formats/perfdata/container/file_header.h"
#include "formats/perfdata/container/scanner.h"
#include "formats/perfdata/reader.h"

namespace perfpipe::perfdata {
namespace {

io::MappedFile map_file(const std::filesystem::path& path) {
  const Fd file = open_regular_file(path);
  if (!file) throw_errno("cannot open {}", path.string());
  return io::MappedFile(file);
}

// Returns the names "data.N", by N.
std::map<u64, std::string> ring_file_names(const std::filesystem::path& directory) {
  constexpr std::string_view kPrefix = "data.";
  std::map<u64, std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kPrefix)) continue;
    if (const auto number = parse_number<u64>(name.substr(kPrefix.size()))) names[*number] = name;
  }
  return names;
}

// Each file of a directory holds one ring's records, so it is in order or very nearly.
struct RingFile {
  static constexpr u64 kStep = u64{256} << 10;  // all files have a window in memory at once

  RingFile(std::string name, io::MappedFile mapped, std::optional<Section> data, std::endian order,
           BlockPool& pool, Orderer& orderer, Decoder& decoder)
      : name(std::move(name)),
        file(std::move(mapped)),
        source(file, data ? data->offset : 0,
               data ? data->offset + data->size : file.bytes().size(), kStep),
        scanner(source, order, Scanner::Rounds::kIgnore, pool, orderer, decoder) {}

  std::string name;
  io::MappedFile file;
  MappedSource source;
  Scanner scanner;
  u64 safe_time = 0;  // the time that it had reached one step ago
  u64 latest_time = 0;
  bool is_damaged = false;
};

// Always reads on in the file that lags, so that little has to wait.
void merge_files(const io::Input& input, std::list<RingFile>& files, const BlockPool& pool,
                 Orderer& orderer, Decoder& decoder) {
  constexpr u64 kBytesBetweenReleases = u64{8} << 20;
  std::multimap<u64, RingFile*> by_safe_time;
  u64 total = 0;
  for (RingFile& ring : files) {
    by_safe_time.emplace(0, &ring);
    total += ring.file.bytes().size();
  }
  for (u64 done = 0, done_at_release = 0; !by_safe_time.empty();) {
    const auto [safe_time, lagging] = *by_safe_time.begin();
    by_safe_time.erase(by_safe_time.begin());
    if (done - done_at_release + pool.bytes_on_lease() > kBytesBetweenReleases) {
      orderer.release(safe_time);
      done_at_release = done;
    }
    RingFile& ring = *lagging;
    const u64 begin = ring.source.offset();
    const u64 runs_before = orderer.runs_begun();
    bool more = false;
    ring.is_damaged = !decoder.attempt([&] { more = ring.scanner.advance(); }, ring.name);
    if (orderer.runs_begun() != runs_before) {
      ring.safe_time = std::exchange(ring.latest_time, orderer.last_time());
    }
    if (more) by_safe_time.emplace(ring.safe_time, &ring);
    done += ring.source.offset() - begin;
    input.report_progress(done, total);
  }
}

}  // namespace

void read_directory(const io::Input& input, Sink& sink, const Interest& interest) {
  const std::filesystem::path directory = input.name();
  io::MappedFile file;
  if (std::filesystem::exists(directory / "data")) file = map_file(directory / "data");
  if (!has_magic(file.bytes())) {
    throw Error("{} is a directory, but not one from `perf record --threads`; name a recording",
                input.name());
  }
  Decoder decoder(sink, interest);
  decoder.attempt(
      [&] {
        const FileHeader header = FileHeader::parse(file.bytes());
        const Section data = read_head(file.bytes(), header, decoder);
        if (decoder.is_done()) return;
        BlockPool pool;
        std::list<RingFile> files;
        Orderer orderer(decoder);
        files.emplace_back("data", std::move(file), data, header.order, pool, orderer, decoder);
        for (const auto& entry : ring_file_names(directory)) {
          files.emplace_back(entry.second, map_file(directory / entry.second), std::nullopt,
                             header.order, pool, orderer, decoder);
        }
        merge_files(input, files, pool, orderer, decoder);
        orderer.release(Orderer::kEndOfTime);
        for (const RingFile& ring : files) {
          if (!ring.is_damaged) decoder.attempt([&] { ring.source.expect_unchanged(); }, ring.name);
        }
      },
      "data");
  decoder.finish();
}

}  // namespace perfpipe::perfdata
