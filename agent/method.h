#pragma once

#include <jvmti.h>

#include <string>
#include <vector>

#include "base/types.h"

namespace perfpipe::agent {

// What the JVM says of a Java method. Whatever it does not know is left empty.
class Method {
 public:
  Method(jvmtiEnv& jvmti, jmethodID id);

  // This has the form of the JVM's own perf map: "long app.Chain.leaf(long, int)".
  const std::string& name() const { return name_; }
  // This is relative to the root of the sources: "app/Chain.java".
  const std::string& file() const { return file_; }
  u32 line_of(jint bytecode_index) const;

 private:
  std::string name_;
  std::string file_;
  std::vector<jvmtiLineNumberEntry> lines_;
};

}  // namespace perfpipe::agent
