#include "decoded.h"

#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "base/text.h"
#include "formats/perfdata/reader.h"
#include "support/ndjson_text.h"

namespace perfpipe::testing {

std::vector<std::string> Decoded::lines() const {
  std::vector<std::string> lines;
  for (std::string_view rest = text; !rest.empty();) lines.emplace_back(take_until(rest, '\n'));
  return lines;
}

std::vector<std::string> Decoded::of_type(const std::string& type) const {
  std::vector<std::string> chosen = lines();
  const std::string start = R"({"type":")" + type + '"';
  std::erase_if(chosen, [&start](const std::string& line) { return !line.starts_with(start); });
  return chosen;
}

std::vector<u64> Decoded::times() const {
  constexpr std::string_view kName = R"("time":)";
  std::vector<u64> times;
  for (const std::string& line : of_type("sample")) {
    times.push_back(std::stoull(line.substr(line.find(kName) + kName.size())));
  }
  return times;
}

Decoded decode(io::Input input, const Interest& interest) {
  return {ndjson_of([&](Sink& sink) { perfdata::read(input, sink, interest); })};
}

Decoded decode(const std::string& bytes, const Interest& interest) {
  return decode(io::Input::from_bytes(bytes), interest);
}

Decoded decode_in_pieces(const std::string& bytes, const std::vector<size_t>& sizes) {
  int ends[2];
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), 0);
  const std::jthread sender([&, out = ends[1]] {
    const Fd socket(out);
    Bytes rest = bytes;
    for (size_t turn = 0; !rest.empty(); ++turn) {
      const Bytes piece = rest.substr(0, sizes[turn % sizes.size()]);
      if (send(socket.get(), piece.data(), piece.size(), MSG_NOSIGNAL) < 0) return;
      rest.remove_prefix(piece.size());
    }
  });
  return decode(io::Input(Fd(ends[0]), "socket"));
}

}  // namespace perfpipe::testing
