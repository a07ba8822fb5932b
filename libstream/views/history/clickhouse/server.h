#pragma once

#include "views/history/clickhouse/sender.h"
#include "views/history/place.h"

namespace perfpipe::history::clickhouse {

struct Settings {
  std::string cluster;
  std::string spool;  // empty for the user's own folder of state
  u64 spool_bytes = u64{256} << 20;
};

class Server final : public Place {
 public:
  Server(Endpoint endpoint, Settings settings, const Log& log)
      : connection_(std::move(endpoint)), settings_(std::move(settings)), log_(log) {}

  void init() override { create_tables(connection_, settings_.cluster); }
  void start_putting() override;
  void put(const Entry& entry) override { sender_->put(entry); }
  void finish_putting() override { sender_->finish(); }
  void get(const Query& query, Answer& answer) override;
  void list(const Query& query, LabelList& list) override;

 private:
  Connection connection_;
  Settings settings_;
  const Log& log_;
  std::optional<Sender> sender_;
};

}  // namespace perfpipe::history::clickhouse
