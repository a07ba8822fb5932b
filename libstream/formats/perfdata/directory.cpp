#include "formats/perfdata/directory.h"

#include <filesystem>
#include <list>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "formats/perfdata/file_header.h"
#include "formats/perfdata/reader.h"
#include "formats/perfdata/scanner.h"

namespace perfpipe::perfdata {
namespace {

io::MappedFile map_member(const std::filesystem::path& path) {
  const Fd file = open_regular_file(path);
  if (!file) throw_errno("cannot open {}", path.string());
  return io::MappedFile(file);
}

// The files "data.N", by N.
std::map<u64, std::string> ring_files(const std::filesystem::path& directory) {
  constexpr std::string_view kPrefix = "data.";
  std::map<u64, std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kPrefix)) continue;
    if (const auto number = parse_number<u64>(name.substr(kPrefix.size()))) names[*number] = name;
  }
  return names;
}

// One file of a directory. It holds one ring's records, so it is in order or very nearly.
struct Member {
  Member(std::string name, io::MappedFile mapped, std::optional<Section> data, std::endian order,
         BlockPool& pool, Orderer& orderer, Decoder& decoder)
      : name(std::move(name)),
        file(std::move(mapped)),
        source(file, data ? data->offset : 0,
               data ? data->offset + data->size : file.bytes().size(),
               MappedSource::Company::kOneOfMany),
        scanner(source, order, Scanner::Rounds::kIgnore, pool, orderer, decoder) {}

  std::string name;
  io::MappedFile file;
  MappedSource source;
  Scanner scanner;
  u64 settled = 0;  // the time that it had reached one step ago
  u64 reached = 0;
};

// Always reads on in the file that lags, so that little has to wait.
void merge_members(const io::Input& input, std::list<Member>& members, const BlockPool& pool,
                   Orderer& orderer, Decoder& decoder) {
  constexpr u64 kBytesBetweenReleases = u64{8} << 20;
  std::multimap<u64, Member*> by_settled;
  u64 total = 0;
  for (Member& member : members) {
    by_settled.emplace(0, &member);
    total += member.file.bytes().size();
  }
  for (u64 done = 0, done_at_release = 0; !by_settled.empty();) {
    const auto [settled, lagging] = *by_settled.begin();
    by_settled.erase(by_settled.begin());
    if (done - done_at_release + pool.bytes_on_lease() > kBytesBetweenReleases) {
      orderer.release(settled);
      done_at_release = done;
    }
    Member& member = *lagging;
    const u64 begin = member.source.offset();
    const u64 runs_before = orderer.runs_begun();
    bool more = false;
    decoder.attempt([&] { more = member.scanner.advance(); }, member.name);
    if (orderer.runs_begun() != runs_before) {
      member.settled = std::exchange(member.reached, orderer.last_time());
    }
    if (more) by_settled.emplace(member.settled, &member);
    done += member.source.offset() - begin;
    input.report_progress(done, total);
  }
}

}  // namespace

void read_directory(const io::Input& input, Sink& sink, const Interest& interest) {
  const std::filesystem::path directory = input.name();
  io::MappedFile file;
  if (std::filesystem::exists(directory / "data")) file = map_member(directory / "data");
  if (!has_magic(file.bytes())) {
    throw Error("{} is a directory, but not one from `perf record --threads`; name a recording",
                input.name());
  }
  Decoder decoder(sink, interest);
  decoder.attempt(
      [&] {
        const FileHeader header = FileHeader::parse(file.bytes());
        const Section data = read_head(file.bytes(), header, decoder);
        if (decoder.is_satisfied()) return;
        BlockPool pool;
        std::list<Member> members;
        Orderer orderer(decoder);
        members.emplace_back("data", std::move(file), data, header.order, pool, orderer, decoder);
        for (const auto& entry : ring_files(directory)) {
          members.emplace_back(entry.second, map_member(directory / entry.second), std::nullopt,
                               header.order, pool, orderer, decoder);
        }
        merge_members(input, members, pool, orderer, decoder);
        orderer.release(Orderer::kEndOfTime);
      },
      "data");
  decoder.finish();
}

}  // namespace perfpipe::perfdata
