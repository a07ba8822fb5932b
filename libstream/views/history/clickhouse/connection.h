#pragma once

#include <memory>
#include <string>

#include "base/types.h"

namespace perfpipe::history::clickhouse {

struct Endpoint {
  std::string url;  // without credentials or a query, so it may be shown
  std::string database = "perfpipe";
  std::string ca_file = {};

  static bool is_url(std::string_view place) { return place.find("://") != place.npos; }
  // This throws UsageError, which never quotes the text, as that may hold a password.
  static Endpoint parse(const std::string& text);
};

// This speaks to ClickHouse's HTTP interface. Every call throws Error unless the server has done
// all that it was asked.
class Connection {
 public:
  explicit Connection(Endpoint endpoint);
  ~Connection();

  const Endpoint& endpoint() const { return endpoint_; }

  // The data is what an INSERT takes.
  std::string run(const std::string& sql, Bytes data = {});
  // The query can use the ids, of 16 bytes each, as the table `wanted`.
  std::string run_with_ids(const std::string& sql, Bytes ids);

 private:
  void prepare(const std::string& parameters);
  std::string escaped(const std::string& text) const;
  std::string perform();

  Endpoint endpoint_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace perfpipe::history::clickhouse
