#include "views/buildids/local_items.h"

#include <fcntl.h>
#include <sys/utsname.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "code/elf/file.h"

namespace perfpipe::buildids {
namespace {

std::string running_release() {
  utsname system{};
  uname(&system);
  return system.release;
}

// The key is a module's name once loaded: "snd_pcm" for "kernel/sound/core/snd-pcm.ko.xz".
StringMap<std::string> installed_modules(const std::string& root) {
  const std::string folder = "/lib/modules/" + running_release();
  const std::string list = read_file(root + folder + "/modules.dep").value_or("");
  StringMap<std::string> paths;
  for (std::string_view line : split(list, '\n')) {
    const std::string_view path = take_until(line, ':');
    std::string name(base_name(path).substr(0, base_name(path).find(".ko")));
    std::replace(name.begin(), name.end(), '-', '_');
    paths.emplace(std::move(name), std::filesystem::path(folder) / path);
  }
  return paths;
}

}  // namespace

Item elf_file_item(io::Input& input) {
  const std::unique_ptr<elf::File> file =
      input.is_regular_file()
          ? elf::File::open(Fd(fcntl(input.fd().get(), F_DUPFD_CLOEXEC, 0)), input.name())
          : elf::File::from_image(std::string(input.map().bytes()), input.name());
  if (!file) throw Error("{} starts like an ELF file, but is cut short or corrupt", input.name());
  return {{input.name(), file->build_id(), std::nullopt}};
}

Item running_kernel_item() {
  const auto origin = std::make_shared<Origin>();
  origin->os_release = running_release();
  origin->kernel_build_id = running_kernel_build_id();
  if (origin->kernel_build_id.empty()) throw Error("/sys/kernel/notes shows no build id");
  return {{"[kernel.kallsyms]", origin->kernel_build_id, std::nullopt}, origin, CpuMode::kKernel};
}

std::vector<Item> loaded_module_items(const std::string& root) {
  std::error_code error;
  const std::filesystem::directory_iterator listing(root + "/sys/module", error);
  if (error) throw Error("cannot list /sys/module: {}", error.message());
  const std::set<std::filesystem::path> folders(begin(listing), end(listing));
  const StringMap<std::string> installed = installed_modules(root);
  std::vector<Item> items;
  for (const std::filesystem::path& folder : folders) {
    // Modules that are built in have a folder too, but no notes.
    const auto notes = read_file(folder / "notes/.note.gnu.build-id");
    if (!notes) continue;
    const std::string name = folder.filename();
    const auto file = installed.find(name);
    const std::string path = file != installed.end() ? file->second : "[" + name + "]";
    items.push_back({.id = {path, BuildId::from_notes(*notes), {}}, .mode = CpuMode::kKernel});
  }
  return items;
}

}  // namespace perfpipe::buildids
