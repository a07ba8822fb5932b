#include "views/history/clickhouse/connection.h"

#include <curl/curl.h>

#include "base/error.h"
#include "base/text.h"

namespace perfpipe::history::clickhouse {
namespace {

constexpr long kSecondsToConnect = 10;
constexpr long kSecondsOfSilence = 300;
constexpr long kSecondsOfSilenceInInsert = 30;
constexpr size_t kLongestComplaint = 400;

// The server holds a reply back until it is whole, so that an error cannot follow half of one. It
// answers an insert only when the shards have it, and never leaves out a shard that is away.
constexpr std::string_view kSettings =
    "wait_end_of_query=1&insert_distributed_sync=1&skip_unavailable_shards=0&max_block_size=1024";

std::string part_of(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, 0);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

size_t append_reply(char* bytes, size_t /*one*/, size_t size, void* reply) {
  static_cast<std::string*>(reply)->append(bytes, size);
  return size;
}

}  // namespace

Endpoint Endpoint::parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  const bool is_valid = curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK;
  const std::string scheme = part_of(url.get(), CURLUPART_SCHEME);
  const std::string query = part_of(url.get(), CURLUPART_QUERY);
  std::string_view database = query;
  const bool has_other_query =
      !query.empty() && (!take_prefix(database, "database=") || query.find('&') != query.npos);
  if (text.find('@') != text.npos || has_other_query) {
    throw UsageError(
        "the URL may hold no credentials, and no parameter but database=NAME; set "
        "CLICKHOUSE_USER and CLICKHOUSE_PASSWORD, or use ~/.netrc");
  }
  if (!is_valid || (scheme != "http" && scheme != "https")) {
    throw UsageError("a place is a folder, or a URL such as https://HOST:8443");
  }
  curl_url_set(url.get(), CURLUPART_QUERY, nullptr, 0);
  curl_url_set(url.get(), CURLUPART_FRAGMENT, nullptr, 0);
  Endpoint endpoint{part_of(url.get(), CURLUPART_URL)};
  if (!query.empty()) endpoint.database = database;
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  if (endpoint.database.empty() || !std::ranges::all_of(endpoint.database, is_plain)) {
    throw UsageError("the name of a database has only letters, digits and _");
  }
  return endpoint;
}

Connection::Connection(Endpoint endpoint)
    : endpoint_(std::move(endpoint)), handle_(curl_easy_init(), curl_easy_cleanup) {
  if (!handle_) throw Error("cannot start libcurl");
}

Connection::~Connection() = default;

std::string Connection::run(const std::string& sql, Bytes data) {
  prepare(data.empty() ? "" : "&query=" + escaped(sql));
  const Bytes body = data.empty() ? Bytes(sql) : data;
  curl_easy_setopt(handle_.get(), CURLOPT_POSTFIELDS, body.data());
  curl_easy_setopt(handle_.get(), CURLOPT_POSTFIELDSIZE_LARGE,
                   static_cast<curl_off_t>(body.size()));
  if (!data.empty())
    curl_easy_setopt(handle_.get(), CURLOPT_LOW_SPEED_TIME, kSecondsOfSilenceInInsert);
  return perform();
}

std::string Connection::run_with_ids(const std::string& sql, Bytes ids) {
  prepare(fmt::format("&wanted_format=RowBinary&wanted_structure={}&query={}",
                      escaped("id FixedString(16)"), escaped(sql)));
  const std::unique_ptr<curl_mime, decltype(&curl_mime_free)> form(curl_mime_init(handle_.get()),
                                                                   curl_mime_free);
  curl_mimepart* part = curl_mime_addpart(form.get());
  curl_mime_name(part, "wanted");
  curl_mime_filename(part, "wanted");
  curl_mime_data(part, ids.data(), ids.size());
  curl_easy_setopt(handle_.get(), CURLOPT_MIMEPOST, form.get());
  return perform();
}

void Connection::prepare(const std::string& parameters) {
  CURL* curl = handle_.get();
  curl_easy_reset(curl);
  curl_easy_setopt(curl, CURLOPT_URL,
                   fmt::format("{}?{}{}", endpoint_.url, kSettings, parameters).c_str());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kSecondsToConnect);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kSecondsOfSilence);
  if (!endpoint_.ca_file.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, endpoint_.ca_file.c_str());
  const char* user = getenv("CLICKHOUSE_USER");
  const char* password = getenv("CLICKHOUSE_PASSWORD");
  if (password == nullptr)
    curl_easy_setopt(curl, CURLOPT_NETRC, static_cast<long>(CURL_NETRC_OPTIONAL));
  if (password != nullptr && user == nullptr) user = "default";
  curl_easy_setopt(curl, CURLOPT_USERNAME, user);
  curl_easy_setopt(curl, CURLOPT_PASSWORD, password);
}

std::string Connection::escaped(const std::string& text) const {
  const std::unique_ptr<char, decltype(&curl_free)> result(
      curl_easy_escape(handle_.get(), text.data(), static_cast<int>(text.size())), curl_free);
  return result.get();
}

std::string Connection::perform() {
  CURL* curl = handle_.get();
  std::string reply;
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_reply);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    throw Error("{}: {}", endpoint_.url, curl_easy_strerror(code));
  }
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  if (status == 200) return reply;
  // What refuses credentials may well repeat them.
  if (status == 401 || status == 403) {
    throw Error(
        "{} refuses this user (HTTP {}); set CLICKHOUSE_USER and CLICKHOUSE_PASSWORD, or use "
        "~/.netrc",
        endpoint_.url, status);
  }
  throw Error("{} says (HTTP {}): {}{}", endpoint_.url, status,
              reply.substr(0, std::min(reply.find('\n'), kLongestComplaint)),
              status == 404 ? "; has phistory init been run there?" : "");
}

}  // namespace perfpipe::history::clickhouse
