#include "runtime/configuration.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <system_error>
#include <utility>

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

// Picks the one value that matters as the parser passes it. A whole document would need memory even
// to be destroyed, and would abort the program if there were none.
class Reader final : public nlohmann::json::json_sax_t {
 public:
  bool is_object = false;
  bool has_section = false;
  std::optional<int64_t> device;
  std::string error;

  bool key(std::string& name) override {
    if (depth_ == 1) in_section_ = name == "defaultDevice";
    has_section |= in_section_;
    is_wanted_ = in_section_ && (depth_ == 1 || (depth_ == 2 && name == "default_device"));
    if (is_wanted_) device.reset();
    return true;
  }

  // The number is usually written as a string.
  bool string(std::string& text) override { return take(parse_integer(text)); }
  bool number_integer(int64_t number) override { return take(number); }
  bool number_unsigned(uint64_t number) override {
    return take(std::min<uint64_t>(number, INT64_MAX));
  }
  bool number_float(double /*number*/, const std::string& /*text*/) override { return take({}); }
  bool null() override { return take({}); }
  bool boolean(bool /*value*/) override { return take({}); }
  bool binary(binary_t& /*bytes*/) override { return take({}); }

  bool start_object(size_t /*size*/) override {
    is_object |= depth_ == 0;
    return nest(1);
  }
  bool start_array(size_t /*size*/) override { return nest(1); }
  bool end_object() override { return nest(-1); }
  bool end_array() override { return nest(-1); }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& cause) override {
    error = cause.what();
    return false;
  }

 private:
  bool take(std::optional<int64_t> number) {
    if (std::exchange(is_wanted_, false)) device = number;
    return true;
  }
  bool nest(int levels) {
    depth_ += levels;
    return take({});
  }

  int depth_ = 0;
  bool in_section_ = false;
  bool is_wanted_ = false;  // The next value.
};

}  // namespace

Configuration read_configuration(const char* path) {
  if (path == nullptr || *path == '\0') return {};
  const std::string text = read_file(path);
  if (trim(text).empty()) return {};
  if (!is_utf8(text)) {
    fail(ACL_ERROR_PARSE_FILE, "configPath {} is not UTF-8 text; save it as UTF-8",
         foothill::quoted(path));
  }
  Reader reader;
  if (!nlohmann::json::sax_parse(text, &reader)) {
    fail(ACL_ERROR_PARSE_FILE, "configPath {} is not JSON: {}", foothill::quoted(path),
         foothill::quoted(reader.error));
  }
  if (!reader.is_object) {
    fail(ACL_ERROR_PARSE_FILE, "configPath {} must hold a JSON object", foothill::quoted(path));
  }
  if (!reader.has_section) return {};
  const std::optional<int64_t> device = reader.device;
  if (!device || *device != static_cast<int>(*device)) {
    fail(ACL_ERROR_FILE_ATTR_INVALID,
         R"(configPath {} has a bad defaultDevice; write it as {{"default_device": "0"}})",
         foothill::quoted(path));
  }
  return {static_cast<int>(*device)};
}

}  // namespace foothill
