#include "gst/cl/program/compiler_process.hpp"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <gst/gst.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <span>

#include "gst/cl/device/device_selection.hpp"

namespace gstcl {
namespace {

struct MemoryFile : Immovable {
  explicit MemoryFile(const char* name) : fd(memfd_create(name, MFD_CLOEXEC)) {}
  ~MemoryFile() { close(fd); }

  const int fd;
};

// The device's name and driver, then the fields of BuildRequest.
constexpr const char* kRequestType = "(sssss(tt)@at)";
// The binary, which is empty after an error, then the error's message and details.
constexpr const char* kReplyType = "(@ayss)";

// Relative to this library, so that an installation can be moved. Empty if there is none.
const std::string& get_helper_path() {
  static const std::string path = []() -> std::string {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(get_helper_path), &library);
    const auto directory = std::filesystem::path(library.dli_fname).parent_path();
    // As it is installed, and as it is built.
    for (const char* name : {"gstcl-1.0/gst-cl-compiler", "gst-cl-compiler"}) {
      if (g_access((directory / name).c_str(), X_OK) == 0) return directory / name;
    }
    return {};
  }();
  return path;
}

// Consumes the floating reference of `value`.
bool write_variant(int fd, GVariant* value) {
  g_autoptr(GVariant) owned = g_variant_ref_sink(value);
  const auto* bytes = static_cast<const char*>(g_variant_get_data(owned));
  const auto size = static_cast<ssize_t>(g_variant_get_size(owned));
  // After a partial write, only the next call sets `errno`.
  for (ssize_t offset = 0, count = 0; offset < size; offset += count) {
    count = pwrite(fd, bytes + offset, size - offset, offset);
    if (count <= 0) return false;
  }
  return true;
}

// A file that is empty or damaged reads as default values.
GVariant* read_variant(int fd, std::string type) {
  std::erase(type, '@');
  g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, nullptr);
  g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : g_bytes_new(nullptr, 0);
  return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type.c_str()), bytes, FALSE));
}

template <class Item, class Stored = Item>
std::vector<Item> get_items(GVariant* array) {
  gsize count = 0;
  const auto* items =
      static_cast<const Stored*>(g_variant_get_fixed_array(array, &count, sizeof(Stored)));
  return {items, items + count};
}

GVariant* serialize_request(const DeviceProfile& profile, const BuildRequest& request) {
  const std::vector<guint64> sizes(request.argument_sizes.begin(), request.argument_sizes.end());
  return g_variant_new(kRequestType, profile.device_name.c_str(), profile.driver_version.c_str(),
                       request.source.c_str(), request.kernel_name.c_str(), request.options.c_str(),
                       guint64{request.group_size[0]}, guint64{request.group_size[1]},
                       g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, sizes.data(), sizes.size(),
                                                 sizeof(guint64)));
}

Result<ProgramBinary> build_serialized_request(GVariant* serialized) {
  const auto get_string = [&](gsize index) -> std::string {
    const char* text = nullptr;
    g_variant_get_child(serialized, index, "&s", &text);
    return text;
  };
  guint64 group_x = 0;
  guint64 group_y = 0;
  g_variant_get_child(serialized, 5, "(tt)", &group_x, &group_y);
  g_autoptr(GVariant) sizes = g_variant_get_child_value(serialized, 6);
  const BuildRequest request{get_string(2),
                             get_string(3),
                             get_string(4),
                             {group_x, group_y},
                             get_items<size_t, guint64>(sizes)};
  for (const cl::Device& device : list_usable_devices()) {
    const DeviceProfile profile = DeviceProfile::query(device);
    if (profile.device_name != get_string(0) || profile.driver_version != get_string(1)) continue;
    const auto runtime = TRY(Runtime::get_shared(device));
    return get_binary(TRY(build_from_source(*runtime, request)));
  }
  return make_opencl_error(CL_DEVICE_NOT_FOUND, "find the device in gst-cl-compiler");
}

Status run_helper(int request_fd, int reply_fd, const std::stop_token& stop) {
  const std::array<const char*, 2> arguments{get_helper_path().c_str(), nullptr};
  GPid pid = 0;
  TRY(call_with_gerror([&](GError** error) {
    g_spawn_async_with_fds(nullptr, const_cast<char**>(arguments.data()), nullptr,
                           G_SPAWN_DO_NOT_REAP_CHILD, nullptr, nullptr, &pid, request_fd, reply_fd,
                           -1, error);
  }));
  const auto wait_for_exit = [&](int options) {
    siginfo_t status{};
    TEMP_FAILURE_RETRY(waitid(P_PID, pid, &status, WEXITED | options));
  };
  {
    // The process is reaped only afterwards, so that `pid` cannot belong to another one.
    const std::stop_callback on_stop(stop, [&] { kill(pid, SIGKILL); });
    wait_for_exit(WNOWAIT);
  }
  wait_for_exit(0);
  return {};
}

}  // namespace

bool has_compiler_process() { return !get_helper_path().empty(); }

Result<ProgramBinary> build_in_helper(const DeviceProfile& profile, const BuildRequest& request,
                                      const std::stop_token& stop) {
  const MemoryFile request_file("gst-cl-request");
  const MemoryFile reply_file("gst-cl-reply");
  if (reply_file.fd < 0 || !write_variant(request_file.fd, serialize_request(profile, request))) {
    return Error{GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE,
                 format_string("The kernel compiler cannot be started: %s.", g_strerror(errno))};
  }
  TRY(run_helper(request_file.fd, reply_file.fd, stop));
  g_autoptr(GVariant) reply = read_variant(reply_file.fd, kReplyType);
  g_autoptr(GVariant) binary = nullptr;
  g_autofree char* message = nullptr;
  g_autofree char* details = nullptr;
  g_variant_get(reply, kReplyType, &binary, &message, &details);
  if (g_variant_get_size(binary) > 0) return get_items<unsigned char>(binary);
  if (*message) {
    return Error{.domain = GST_RESOURCE_ERROR,
                 .code = GST_RESOURCE_ERROR_FAILED,
                 .message = message,
                 .details = details};
  }
  g_autofree char* directory = g_filename_display_name(get_driver_cache_directory());
  return Error{GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
               format_string("The compiler ended while it built the kernel '%s'. Check that the "
                             "cache directory %s has free space.",
                             request.kernel_name.c_str(), directory)};
}

int serve_build_request() {
  // Drivers print to standard output.
  const int reply_fd = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  g_autoptr(GVariant) request = read_variant(STDIN_FILENO, kRequestType);
  const Result<ProgramBinary> result = build_serialized_request(request);
  const ProgramBinary binary = result.value_or(ProgramBinary());
  const Error error = result.error_or(Error());
  GVariant* reply = g_variant_new(
      kReplyType, g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, binary.data(), binary.size(), 1),
      error.message.c_str(), error.details.c_str());
  return write_variant(reply_fd, reply) ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace gstcl
