#include "runtime/configuration.h"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <system_error>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text.h"

namespace foothill {
namespace {

constexpr int64_t kLargestFile = kMiB;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

std::string read_file(const char* path) {
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path, "rbe"));
  std::string text(kLargestFile + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    const std::string cause = std::generic_category().message(errno);
    fail(ACL_ERROR_INVALID_FILE, "configPath {} cannot be read ({}); pass a JSON file, or null",
         foothill::quoted(path), cause);
  }
  if (std::ssize(text) > kLargestFile) {
    fail(ACL_ERROR_INVALID_FILE_SIZE, "configPath {} is larger than the limit of {} bytes",
         foothill::quoted(path), kLargestFile);
  }
  return text;
}

// The number is usually written as a string.
std::optional<int64_t> device_number(const nlohmann::json& value) {
  if (value.is_string()) return parse_integer(value.get_ref<const std::string&>());
  return value.is_number_integer() ? std::optional(value.get<int64_t>()) : std::nullopt;
}

}  // namespace

Configuration read_configuration(const char* path) {
  if (path == nullptr || *path == '\0') return {};
  const std::string text = read_file(path);
  if (trim(text).empty()) return {};
  nlohmann::json document;
  try {
    document = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    fail(ACL_ERROR_PARSE_FILE, "configPath {} is not JSON: {}", foothill::quoted(path),
         foothill::quoted(error.what()));
  }
  if (!document.is_object()) {
    fail(ACL_ERROR_PARSE_FILE, "configPath {} must hold a JSON object", foothill::quoted(path));
  }
  const auto section = document.find("defaultDevice");
  if (section == document.end()) return {};
  const auto entry = section->find("default_device");
  const auto device = device_number(entry != section->end() ? *entry : *section);
  if (!device || *device != static_cast<int>(*device)) {
    fail(ACL_ERROR_FILE_ATTR_INVALID,
         R"(configPath {} has a bad defaultDevice; write it as {{"default_device": "0"}})",
         foothill::quoted(path));
  }
  return {static_cast<int>(*device)};
}

}  // namespace foothill
