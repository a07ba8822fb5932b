#include "agent/method.h"

#include <algorithm>
#include <array>

namespace perfpipe::agent {
namespace {

// Memory that JVMTI allocates for its caller.
template <class T>
class Result {
 public:
  explicit Result(jvmtiEnv& jvmti) : jvmti_(jvmti) {}
  Result(const Result&) = delete;
  ~Result() { jvmti_.Deallocate(reinterpret_cast<unsigned char*>(first_)); }

  T** place() { return &first_; }
  const T* get() const { return first_; }
  std::string_view text() const { return first_ != nullptr ? first_ : ""; }

 private:
  jvmtiEnv& jvmti_;
  T* first_ = nullptr;
};

// This removes one descriptor, such as "[Ljava/lang/String;", and returns it as Java spells it.
std::string take_type(std::string_view& descriptors) {
  constexpr std::string_view kLetters = "BCDFIJSZV";
  constexpr std::array kPrimitives = {"byte", "char",  "double",  "float", "int",
                                      "long", "short", "boolean", "void"};
  if (descriptors.empty()) return {};
  const char letter = descriptors.front();
  descriptors.remove_prefix(1);
  if (letter == '[') return take_type(descriptors) + "[]";
  if (const size_t index = kLetters.find(letter); index != kLetters.npos) return kPrimitives[index];
  std::string name(descriptors.substr(0, descriptors.find(';')));
  descriptors.remove_prefix(std::min(name.size() + 1, descriptors.size()));
  // A descriptor has slashes for dots, and a dot for the slash in the name of a hidden class.
  for (char& c : name) c = c == '/' ? '.' : c == '.' ? '/' : c;
  return name;
}

}  // namespace

Method::Method(jvmtiEnv& jvmti, jmethodID id) {
  Result<char> name(jvmti);
  Result<char> signature(jvmti);
  Result<char> class_signature(jvmti);
  Result<char> source(jvmti);
  jclass owner = nullptr;
  if (jvmti.GetMethodName(id, name.place(), signature.place(), nullptr) != JVMTI_ERROR_NONE ||
      jvmti.GetMethodDeclaringClass(id, &owner) != JVMTI_ERROR_NONE) {
    return;
  }
  jvmti.GetClassSignature(owner, class_signature.place(), nullptr);
  std::string_view rest = class_signature.text();
  const size_t last_slash = rest.rfind('/');
  if (jvmti.GetSourceFileName(owner, source.place()) == JVMTI_ERROR_NONE) {
    if (last_slash != rest.npos) file_ = rest.substr(1, last_slash);
    file_ += source.text();
  }

  name_ = take_type(rest).append(".").append(name.text()).append("(");
  rest = signature.text().substr(1);
  for (const char* comma = ""; !rest.empty() && rest.front() != ')'; comma = ", ") {
    name_.append(comma).append(take_type(rest));
  }
  rest.remove_prefix(std::min<size_t>(1, rest.size()));
  name_ = take_type(rest) + " " + name_ + ")";

  Result<jvmtiLineNumberEntry> lines(jvmti);
  jint count = 0;
  if (jvmti.GetLineNumberTable(id, &count, lines.place()) == JVMTI_ERROR_NONE) {
    lines_.assign(lines.get(), lines.get() + count);
    std::ranges::sort(lines_, {}, &jvmtiLineNumberEntry::start_location);
  }
}

u32 Method::line_of(jint bytecode_index) const {
  // A method's entry has a negative index.
  const auto after = std::ranges::upper_bound(lines_, jlocation{std::max(bytecode_index, 0)}, {},
                                              &jvmtiLineNumberEntry::start_location);
  return after == lines_.begin() ? 0 : after[-1].line_number;
}

}  // namespace perfpipe::agent
