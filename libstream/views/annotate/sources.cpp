#include "views/annotate/sources.h"

#include <fmt/core.h>
#include <md5.h>

#include <array>
#include <filesystem>

#include "base/clock.h"
#include "base/text.h"

namespace perfpipe::annotate {
namespace {

// Damaged debug info can name any file, and no compiler's input is this large.
constexpr off_t kLargestSource = off_t{256} << 20;

bool has_md5(Bytes contents, Bytes wanted) {
  MD5_CTX context;
  std::array<u8, MD5_DIGEST_LENGTH> sum{};
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const u8*>(contents.data()), contents.size());
  MD5Final(sum.data(), &context);
  return bytes_of(sum.data(), sum.size()) == wanted;
}

// Stripping or copying makes either file younger, so the older one is nearer to the compilation.
u64 time_of_build(objects::Binary& binary) {
  const std::optional<u64> own = binary.file().modified_at();
  const std::optional<u64> debug =
      binary.debug_file() != nullptr ? binary.debug_file()->modified_at() : std::nullopt;
  return own && debug ? std::min(*own, *debug) : own.value_or(debug.value_or(0));
}

// Compilers take LF, CRLF and a lone CR for the end of a line.
std::vector<std::string> lines_of(std::string_view text) {
  take_prefix(text, "\xef\xbb\xbf");
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end);
    take_prefix(text, "\r");
    take_prefix(text, "\n");
  }
  return lines;
}

}  // namespace

std::vector<std::string> Sources::candidates_for(std::string_view path) const {
  std::vector<std::string> candidates;
  for (const auto& [from, to] : paths_.prefixes) {
    const std::filesystem::path rest = std::filesystem::path(path).lexically_relative(from);
    if (!rest.empty() && (*rest.begin() != ".." || path.starts_with(from + '/'))) {
      candidates.push_back((to / rest).string());
    }
  }
  candidates.emplace_back(path);
  // Where the tree began is not known. The longest end of the path is the least likely to be a
  // namesake's.
  for (const std::string& folder : paths_.folders) {
    for (std::string_view rest = path; !rest.empty(); take_until(rest, '/')) {
      const std::string candidate = fmt::format("{}/{}", folder, rest);
      if (rest.starts_with('/') || !open_regular_file(candidate)) continue;
      candidates.push_back(candidate);
      break;
    }
  }
  return candidates;
}

const SourceFile& Sources::find(objects::Binary& binary, ElfAddress address,
                                std::string_view path) {
  Bytes md5;
  if (elf::File* debug = binary.debug_file()) {
    md5 = checksums_.try_emplace(&binary, *debug).first->second.md5_of(address, path);
  }
  const auto [known, is_new] = files_.try_emplace({&binary, path, md5});
  SourceFile& file = known->second;
  if (!is_new) return file;
  file.path = path;
  file.why = "it is not there; find it with --source-dir or --prefix-map";
  for (const std::string& candidate : candidates_for(path)) {
    const std::string name = candidate == path ? "it" : candidate;
    const Fd fd = open_regular_file(candidate);
    if (!fd && errno == EACCES) file.why = name + " may not be read";
    if (!fd || fd.status().st_size > kLargestSource) continue;
    const std::string contents = read_file(candidate).value_or("");
    if (!md5.empty() && !has_md5(contents, md5)) {
      file.why = name + " differs from the file that was compiled";
    } else if (md5.empty() && nanoseconds(fd.status().st_mtim) > time_of_build(binary)) {
      file.why = name + " is newer than the binary, which has no checksum of it";
    } else {
      return file = {file.path, candidate, "", lines_of(contents)};
    }
  }
  return file;
}

}  // namespace perfpipe::annotate
