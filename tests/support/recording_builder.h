// Makes perf recordings byte by byte, so that tests can have those that no machine at hand writes.
#pragma once

#include <linux/perf_event.h>
#include <zstd.h>

#include <map>
#include <string>
#include <vector>

#include "base/cursor.h"

namespace perfpipe::testing {

// Fields in one byte order.
class Packer {
 public:
  explicit Packer(std::endian order = std::endian::little) : order_(order) {}

  Packer& w16(u16 value) { return put(value); }
  Packer& w32(u32 value) { return put(value); }
  Packer& w64(u64 value) { return put(value); }
  Packer& words(const std::vector<u64>& values) {
    for (const u64 value : values) put(value);
    return *this;
  }
  Packer& raw(Bytes bytes) {
    bytes_ += bytes;
    return *this;
  }
  // Padded with NULs to `size` bytes, or else to the next multiple of 8.
  Packer& text(std::string text, size_t size = 0) {
    text.resize(size != 0 ? size : text.size() / 8 * 8 + 8);
    return raw(text);
  }
  // A string of a feature.
  Packer& str(const std::string& value) { return w32(64).text(value, 64); }

  operator std::string() const { return bytes_; }

 private:
  template <class T>
  Packer& put(T value) {
    if (order_ != std::endian::native) value = byte_swapped(value);
    return raw(bytes_of(&value));
  }

  std::endian order_;
  std::string bytes_;
};

struct EventSpec {
  static constexpr u64 kUsualFields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                      PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
  static constexpr unsigned kInherit = 1;
  static constexpr unsigned kSampleIdAll = 18;

  u32 type = PERF_TYPE_SOFTWARE;
  u64 config = PERF_COUNT_SW_CPU_CLOCK;
  u64 period = 1000;
  u64 sample_type = kUsualFields;
  u64 read_format = 0;
  std::vector<unsigned> flags = {kSampleIdAll};
  u32 precise_ip = 0;
  u64 branch_sample_type = 0;
  u64 register_mask = 0;  // for the user's and the interrupted registers alike
  std::vector<u64> ids = {1};
};

struct RecordingBuilder {
  std::endian order = std::endian::little;
  size_t long_size = 8;
  u64 header_size = 104;
  u32 attr_size = 128;
  bool has_old_magic = false;
  std::vector<EventSpec> events = {EventSpec()};
  std::map<unsigned, std::string> features = {};
  std::string data = {};

  Packer pack() const { return Packer(order); }

  std::string record(u32 type, const std::string& body = "", u16 misc = 0) const {
    return pack().w32(type).w16(misc).w16(8 + body.size()).raw(body);
  }
  std::string round() const { return record(68); }

  // These suit an event with the usual fields.
  std::string sample(u64 time, u32 tid = 7, const std::vector<u64>& chain = {}, u64 id = 1) const {
    return record(
        PERF_RECORD_SAMPLE,
        pack().w64(0x1000).w32(7).w32(tid).words({time, id, 5, chain.size()}).words(chain),
        PERF_RECORD_MISC_USER);
  }
  std::string timed(u32 type, const std::string& body, u64 time, u32 tid = 7, u16 misc = 0) const {
    return record(type, pack().raw(body).w32(7).w32(tid).w64(time).w64(1), misc);
  }
  std::string comm(const std::string& name, u64 time) const {
    return timed(PERF_RECORD_COMM, pack().w32(7).w32(7).text(name), time);
  }
  std::string mmap2(const std::string& path, u64 time) const {
    const Packer body = pack().w32(7).w32(7).words({0x1000, 0x2000, 0x3000}).w32(8).w32(1);
    return timed(PERF_RECORD_MMAP2, Packer(body).words({99, 3}).w32(5).w32(2).text(path), time, 7,
                 PERF_RECORD_MISC_USER);
  }
  std::string deferred_chain(u64 time, u32 tid, u64 cookie, const std::vector<u64>& chain) const {
    return timed(22, pack().words({cookie, chain.size()}).words(chain), time, tid);
  }

  // One zstd stream, cut without regard to the records in it.
  std::string compressed(const std::string& records, u32 type, size_t piece_size) const {
    std::string stream(ZSTD_compressBound(records.size()), '\0');
    stream.resize(ZSTD_compress(stream.data(), stream.size(), records.data(), records.size(), 1));
    std::string result;
    for (size_t at = 0; at < stream.size(); at += piece_size) {
      const std::string piece = stream.substr(at, piece_size);
      result +=
          record(type, type == 81 ? piece : std::string(pack().w64(piece.size()).text(piece)));
    }
    return result;
  }

  // A C bit-field as the writer's compiler would place it.
  u64 bits(u64 value, unsigned first, unsigned width) const {
    return value << (order == std::endian::little ? first : 64 - first - width);
  }

  std::string attr(const EventSpec& event) const {
    u64 flags = bits(event.precise_ip, 15, 2);
    for (const unsigned flag : event.flags) flags |= bits(1, flag, 1);
    std::string bytes =
        pack()
            .w32(event.type)
            .w32(attr_size)
            .words({event.config, event.period, event.sample_type, event.read_format, flags, 0, 0})
            .words({0, event.branch_sample_type, event.register_mask, 0, event.register_mask});
    bytes.resize(attr_size);
    return bytes;
  }

  std::string event_names(const std::vector<std::string>& names) const {
    Packer out = pack().w32(events.size()).w32(attr_size);
    for (size_t i = 0; i < events.size(); ++i) {
      out.raw(attr(events[i])).w32(events[i].ids.size()).str(names.at(i)).words(events[i].ids);
    }
    return out;
  }

  // With one tracepoint, whose format is the text of its tracefs file.
  std::string tracing_data(const std::string& system, const std::string& format) const {
    const auto c_string = [](const std::string& text) { return text + '\0'; };
    Packer out = pack().raw("\x17\x08\x44tracing").raw(c_string("0.6"));
    out.raw(std::string{order == std::endian::big, static_cast<char>(long_size)}).w32(4096);
    out.raw(c_string("header_page")).w64(0).raw(c_string("header_event")).w64(0).w32(0);
    out.w32(1).raw(c_string(system)).w32(1).w64(format.size()).raw(format);
    return out.w32(0).w32(0).w64(0);
  }

  std::string pipe() const {
    std::string bytes = start().w64(16);
    for (const EventSpec& event : events) {
      bytes += record(64, pack().raw(attr(event)).words(event.ids));
    }
    for (const auto& [number, payload] : features) {
      bytes += number == 1 ? record(66, pack().w32(payload.size()).w32(0)) + payload
                           : record(80, pack().w64(number).raw(payload));
    }
    return bytes + record(80, pack().w64(32)) + data;
  }

  // An unfinished file is what a killed recorder leaves.
  std::string file(bool is_finished = true) const {
    Packer ids = pack();
    Packer attrs = pack();
    for (const EventSpec& event : events) {
      attrs.raw(attr(event)).words({header_size + std::string(ids).size(), 8 * event.ids.size()});
      ids.words(event.ids);
    }
    const u64 attrs_at = header_size + std::string(ids).size();
    const u64 data_at = attrs_at + std::string(attrs).size();
    std::string bytes = start()
                            .words({header_size, attr_size + 16, attrs_at, data_at - attrs_at})
                            .words({data_at, is_finished ? data.size() : 0, 0, 0})
                            .raw(feature_bitmap());
    bytes.resize(header_size);
    bytes += std::string(ids) + std::string(attrs) + data;
    if (!is_finished) return bytes;

    std::string payloads;
    const u64 payloads_at = bytes.size() + 16 * features.size();
    for (const auto& [number, payload] : features) {
      bytes += pack().words({payloads_at + payloads.size(), payload.size()});
      payloads += payload;
    }
    return bytes + payloads;
  }

 private:
  Packer start() const {
    return has_old_magic ? pack().raw("PERFFILE") : pack().w64(0x32454c4946524550);
  }

  std::string feature_bitmap() const {
    const size_t width = 8 * long_size;
    std::vector<u64> words(256 / width);
    for (const auto& entry : features) words[entry.first / width] |= u64{1} << entry.first % width;
    Packer out = pack();
    for (const u64 word : words) long_size == 8 ? out.w64(word) : out.w32(word);
    return out;
  }
};

}  // namespace perfpipe::testing
