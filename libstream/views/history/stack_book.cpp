#include "views/history/stack_book.h"

#include "base/error.h"

namespace perfpipe::history {

u32 StackBook::add_object(std::string_view json) {
  const u32 number = objects_.intern(json);
  if (number < object_ids_.size()) return number;
  // Objects are written out as they are, so none may end a line.
  if (!json.starts_with("{\"") || !json.ends_with('}') || json.find('\n') != json.npos) {
    object_ids_.emplace_back();
    throw Error("a stored frame is no JSON object");
  }
  object_ids_.push_back(Fingerprint::of(json));
  return number;
}

u32 StackBook::add_stack(std::span<const u32> objects) {
  if (objects.empty()) throw Error("a stored stack is empty");
  return stacks_.intern(bytes_of(objects.data(), objects.size()));
}

u32 StackBook::copy_stack(const StackBook& from, u32 stack) {
  std::vector<u32> objects;
  for (const u32 number : from.stack(stack)) objects.push_back(add_object(from.object(number)));
  return add_stack(objects);
}

std::span<const u32> StackBook::stack(u32 number) const {
  const Bytes bytes = stacks_[number];
  return {reinterpret_cast<const u32*>(bytes.data()), bytes.size() / sizeof(u32)};
}

Fingerprint StackBook::id_of(u32 stack) const {
  std::vector<Fingerprint> ids;
  for (const u32 number : this->stack(stack)) ids.push_back(object_ids_[number]);
  return Fingerprint::of(bytes_of(ids.data(), ids.size()));
}

}  // namespace perfpipe::history
