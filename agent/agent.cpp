// A JVMTI agent that lists a JVM's generated code in a jitdump. Its one option is the folder.
#include <jvmti.h>
#include <jvmticmlr.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <span>
#include <unordered_map>

#include "agent/dump_writer.h"
#include "agent/method.h"

namespace perfpipe::agent {
namespace {

// The records of where each part of a compiled method came from.
class Origins {
 public:
  Origins(jvmtiEnv& jvmti, const char* code) : jvmti_(jvmti), code_(code) {}

  // The JVM describes the instructions that end at `place.pc`.
  void add(const PCStackInfo& place) {
    if (place.numstackframes <= 0) return;
    const auto end = static_cast<u32>(static_cast<const char*>(place.pc) - code_);
    ranges_.add(end).add<u32>(place.numstackframes);
    for (jint depth = 0; depth < place.numstackframes; ++depth) {
      const u32 number = number_of(place.methods[depth]);
      const u32 line = methods_[number].line_of(place.bcis[depth]);
      ranges_.add(number).add(line);
      if (depth > 0 || line == 0) continue;
      lines_.add(reinterpret_cast<u64>(code_ + start_)).add(line).add(u32{0});
      lines_.add_string(methods_[number].file());
      ++line_count_;
    }
    start_ = end;
  }

  // This is for other readers, such as perf inject, which know no inlines.
  Fields lines() const {
    if (line_count_ == 0) return {};
    return Fields().add(reinterpret_cast<u64>(code_)).add(line_count_).add_bytes(lines_.bytes());
  }

  Fields inlines() const {
    if (methods_.empty()) return {};
    Fields record;
    record.add<u32>(methods_.size());
    for (const Method& method : methods_)
      record.add_string(method.name()).add_string(method.file());
    return record.add_bytes(ranges_.bytes());
  }

 private:
  u32 number_of(jmethodID id) {
    const auto [entry, is_new] = numbers_.try_emplace(id, methods_.size());
    if (is_new) methods_.emplace_back(jvmti_, id);
    return entry->second;
  }

  jvmtiEnv& jvmti_;
  const char* code_;
  u32 start_ = 0;
  std::unordered_map<jmethodID, u32> numbers_;
  std::vector<Method> methods_;
  Fields ranges_;
  Fields lines_;
  u64 line_count_ = 0;
};

DumpWriter& writer_of(jvmtiEnv* jvmti) {
  void* writer = nullptr;
  jvmti->GetEnvironmentLocalStorage(&writer);
  return *static_cast<DumpWriter*>(writer);
}

void JNICALL on_method_load(jvmtiEnv* jvmti, jmethodID id, jint size, const void* address, jint,
                            const jvmtiAddrLocationMap*, const void* compile_info) {
  const Bytes code(static_cast<const char*>(address), size);
  Origins origins(*jvmti, code.data());
  for (const auto* header = static_cast<const jvmtiCompiledMethodLoadRecordHeader*>(compile_info);
       header != nullptr; header = header->next) {
    if (header->kind != JVMTI_CMLR_INLINE_INFO) continue;
    const auto* record = reinterpret_cast<const jvmtiCompiledMethodLoadInlineRecord*>(header);
    for (const PCStackInfo& place : std::span(record->pcinfo, record->numpcs)) origins.add(place);
  }
  writer_of(jvmti).load(Method(*jvmti, id).name(), code, origins.lines().bytes(),
                        origins.inlines().bytes());
}

void JNICALL on_method_unload(jvmtiEnv* jvmti, jmethodID, const void* address) {
  writer_of(jvmti).unload(address);
}

void JNICALL on_stub(jvmtiEnv* jvmti, const char* name, const void* address, jint size) {
  writer_of(jvmti).load(name, Bytes(static_cast<const char*>(address), size));
}

// The agent may be loaded twice, and recorders follow only a process's first jitdump.
bool is_listing() {
  const std::string name = "/jit-" + std::to_string(getpid()) + ".dump";
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(name) != std::string::npos) return true;
  }
  return false;
}

// The result is null, and the user has been told why, if there will be no list.
jvmtiEnv* start(JavaVM* vm, const char* folder) {
  jvmtiEnv* jvmti = nullptr;
  jvmtiCapabilities wanted{};
  wanted.can_generate_compiled_method_load_events = 1;
  wanted.can_get_source_file_name = 1;
  wanted.can_get_line_numbers = 1;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_1) != JNI_OK ||
      jvmti->AddCapabilities(&wanted) != JVMTI_ERROR_NONE) {
    std::fputs("perfpipe: this JVM does not report its compiled methods\n", stderr);
    return nullptr;
  }
  // A JVM that runs as another user, or in a container, cannot reach the recorder's folder.
  auto writer = folder != nullptr && *folder != '\0' ? DumpWriter::create(folder) : nullptr;
  if (!writer) writer = DumpWriter::create("/tmp");
  if (!writer) {
    std::perror("perfpipe: cannot make and map a jitdump in /tmp");
    return nullptr;
  }
  // Events can come until the process ends, so the writer is never destroyed.
  jvmti->SetEnvironmentLocalStorage(writer.release());

  jvmtiEventCallbacks callbacks{};
  callbacks.CompiledMethodLoad = on_method_load;
  callbacks.CompiledMethodUnload = on_method_unload;
  callbacks.DynamicCodeGenerated = on_stub;
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  for (const jvmtiEvent event :
       {JVMTI_EVENT_COMPILED_METHOD_UNLOAD, JVMTI_EVENT_COMPILED_METHOD_LOAD,
        JVMTI_EVENT_DYNAMIC_CODE_GENERATED}) {
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
  return jvmti;
}

}  // namespace
}  // namespace perfpipe::agent

// A program that cannot be profiled should still run.
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void*) {
  if (!perfpipe::agent::is_listing()) perfpipe::agent::start(vm, options);
  return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* options, void*) {
  jvmtiEnv* jvmti = perfpipe::agent::is_listing() ? nullptr : perfpipe::agent::start(vm, options);
  if (jvmti != nullptr) {
    jvmti->GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    jvmti->GenerateEvents(JVMTI_EVENT_COMPILED_METHOD_LOAD);
  }
  return perfpipe::agent::is_listing() ? JNI_OK : JNI_ERR;
}
