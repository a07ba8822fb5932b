#include "views/datatype/sharing.h"

#include <algorithm>

namespace perfpipe::datatype {
namespace {

using Writer = FalseSharing::Writer;

// With fewer samples, threads that write the same members may by chance seem not to.
constexpr u64 kLeastStores = 8;

// The elements of an array are told apart, but the bytes of one number are not.
u64 offset_of_member(const Hit& hit) {
  for (const Part* part = hit.part; part != nullptr; part = part->parent()) {
    if (part->type().kind == Type::Kind::kArray) return hit.offset;
  }
  return hit.part->offset();
}

// Threads that take turns with an object, or reuse its memory, do not contend for the line.
bool run_together(const Writer& a, const Writer& b) {
  return a.first_time <= b.last_time && b.first_time <= a.last_time;
}

bool share_falsely(const Writer& a, const Writer& b) {
  return a.stores >= kLeastStores && b.stores >= kLeastStores && run_together(a, b) &&
         std::none_of(a.members.begin(), a.members.end(),
                      [&](const auto& member) { return b.members.contains(member); });
}

}  // namespace

u64 FalseSharing::stores() const {
  u64 sum = 0;
  for (const Writer& writer : writers) sum += writer.stores;
  return sum;
}

void SharingDetector::add(const Sample& sample, const Attribution& attribution) {
  const Hit& hit = attribution.hit;
  if (!attribution.is_store || !attribution.address || !hit.whole->type().has_members()) return;
  const Type& type = hit.whole->type();
  const Address object = *attribution.address - hit.offset;
  const Address line = *attribution.address / kCacheLine * kCacheLine;
  std::vector<Writer>& writers = lines_
                                     .try_emplace({sample.pid, object, type.fingerprint, line},
                                                  FalseSharing{&type, sample.pid, object, line, {}})
                                     .first->second.writers;

  auto writer = std::find_if(writers.begin(), writers.end(),
                             [&](const Writer& one) { return one.tid == sample.tid; });
  if (writer == writers.end()) writer = writers.emplace(writer);
  writer->tid = sample.tid;
  writer->comm = sample.comm.value_or("");
  writer->stores += sample.count.value_or(1);
  writer->members.emplace(offset_of_member(hit), hit.part->path());
  writer->first_time = std::min(writer->first_time, sample.time.value_or(0));
  writer->last_time = std::max(writer->last_time, sample.time.value_or(0));
}

std::vector<FalseSharing> SharingDetector::findings() const {
  std::vector<FalseSharing> findings;
  for (const auto& entry : lines_) {
    const std::vector<Writer>& all = entry.second.writers;
    if (all.size() < 2) continue;
    FalseSharing finding = entry.second;
    std::erase_if(finding.writers, [&](const Writer& writer) {
      return std::none_of(all.begin(), all.end(),
                          [&](const Writer& other) { return share_falsely(writer, other); });
    });
    std::sort(finding.writers.begin(), finding.writers.end(), [](const Writer& a, const Writer& b) {
      return std::tie(a.members, a.tid) < std::tie(b.members, b.tid);
    });
    if (!finding.writers.empty()) findings.push_back(std::move(finding));
  }
  std::sort(findings.begin(), findings.end(), [](const FalseSharing& a, const FalseSharing& b) {
    return std::tuple(b.stores(), a.pid, a.line) < std::tuple(a.stores(), b.pid, b.line);
  });
  return findings;
}

}  // namespace perfpipe::datatype
