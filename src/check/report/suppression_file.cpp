// Reads suppressions as editors, shells and input methods leave them.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/arithmetic.h"
#include "base/text.h"
#include "check/report/suppressions.h"

namespace foothill::check {
namespace {

constexpr int kVersion = 1;
constexpr size_t kLargestFile = kMiB;

// In the order of Suppression::Key.
constexpr auto kKeys = std::to_array<std::string_view>({"call", "function", "file", "module"});

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<const Args&...> format, const Args&... args) {
  fail<Args...>(ACL_ERROR_INVALID_PARAM, format, args...);
}

// PowerShell and Notepad write UTF-16. Other bytes stay as they are, as they do in paths.
std::string without_utf16(std::string_view bytes) {
  const bool little_endian = bytes.starts_with("\xFF\xFE");
  if (!little_endian && !bytes.starts_with("\xFE\xFF")) return std::string(bytes);
  std::u16string units;
  for (size_t i = 2; i + 1 < bytes.size(); i += 2) {
    const auto byte = [&](bool second) { return static_cast<uint8_t>(bytes[second ? i + 1 : i]); };
    units += static_cast<char16_t>(byte(little_endian) << 8U | byte(!little_endian));
  }
  try {
    return std::filesystem::path(units).string();
  } catch (const std::exception&) {
    refuse("it starts as UTF-16 but is not valid; save it as UTF-8");
  }
}

// Takes a line apart. Outside values, a character counts as the ASCII one that it looks like.
class Line {
 public:
  explicit Line(std::string_view text) : rest_(text) {}

  bool at_end() {
    skip_spaces();
    return rest_.empty() || peek().ascii == '#';
  }

  bool skip_any_of(std::string_view signs) {
    if (at_end() || signs.find(peek().ascii) == std::string_view::npos) return false;
    take();
    return true;
  }

  // In lower case, and with hyphens for underscores.
  std::string word() {
    skip_spaces();
    std::string text;
    while (!rest_.empty() && std::string_view(" =:#").find(peek().ascii) == std::string::npos) {
      const auto c = static_cast<unsigned char>(peek().ascii);
      text += static_cast<char>(c == '_' ? '-' : c < 0x80 ? std::tolower(c) : c);
      take();
    }
    return text;
  }

  std::string value() {
    if (at_end()) return {};
    const char opening = peek().ascii;
    const char closing = skip_any_of("\"'") ? opening : ' ';
    std::string text;
    while (!rest_.empty() && peek().ascii != closing) text += take();
    if (closing != ' ' && !skip_any_of({&closing, 1})) refuse("a quote is not closed");
    return text;
  }

 private:
  struct Character {
    char ascii;
    size_t length;
  };

  Character peek() const {
    constexpr std::pair<std::string_view, char> kLookAlikes[] = {
        {"\t", ' '},      {"\u00A0", ' '}, {"\u3000", ' '}, {"\u200B", ' '},
        {"\uFEFF", ' '},  {"\u201C", '"'}, {"\u201D", '"'}, {"\u2018", '\''},
        {"\u2019", '\''}, {"\u2011", '-'}, {"\u2013", '-'}};
    for (const auto& [text, ascii] : kLookAlikes) {
      if (rest_.starts_with(text)) return {ascii, text.size()};
    }
    // The full-width forms, U+FF01 to U+FF5E.
    if (rest_.size() >= 3 && (rest_.starts_with("\xEF\xBC") || rest_.starts_with("\xEF\xBD"))) {
      const int ascii = 0x20 + ((rest_[1] & 1) << 6 | (rest_[2] & 0x3F));
      if (ascii < 0x7F) return {static_cast<char>(ascii), 3};
    }
    return {rest_.front(), 1};
  }

  std::string_view take() {
    const std::string_view taken = rest_.substr(0, peek().length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_spaces() {
    while (!rest_.empty() && peek().ascii == ' ') take();
  }

  std::string_view rest_;
};

void check_version(Line& line) {
  line.skip_any_of("=:");
  const std::string version = line.word();
  if (parse_integer(version) != kVersion) {
    refuse("the version is {}, but this Foothill reads version {}", foothill::quoted(version),
           kVersion);
  }
  if (!line.at_end()) refuse("the version must stand on a line of its own");
}

Suppression::Condition parse_condition(Line& line) {
  const std::string key = line.word();
  const auto* known = std::find(kKeys.begin(), kKeys.end(), key);
  if (known == kKeys.end() || !line.skip_any_of("=:")) {
    refuse("{} starts no condition; write {}, then = and a pattern, in quotes if it has spaces",
           foothill::quoted(key), alternatives(kKeys));
  }
  const std::string pattern = line.value();
  if (pattern.empty()) refuse("{} has no pattern; write one after the =", key);
  return {static_cast<Suppression::Key>(known - kKeys.begin()), pattern};
}

std::optional<Suppression> parse_line(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) refuse("this is not text; save it as UTF-8");
  Line line(text);
  if (line.at_end()) return std::nullopt;
  const std::string first = line.word();
  if (first == "version") {
    check_version(line);
    return std::nullopt;
  }
  Suppression suppression;
  if (const auto* id = std::find(kIdNames.begin(), kIdNames.end(), first); id != kIdNames.end()) {
    suppression.id = static_cast<Id>(id - kIdNames.begin());
  } else if (first != "*") {
    refuse("{} is no id; start the line with {}, with * for any, or with # for a comment",
           foothill::quoted(first), alternatives(kIdNames));
  }
  line.skip_any_of(":");
  while (!line.at_end()) suppression.conditions.push_back(parse_condition(line));
  return suppression;
}

std::string read_file(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  std::string bytes(kLargestFile + 1, '\0');
  if (file != nullptr) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (file == nullptr || std::ferror(file.get()) != 0) {
    refuse("it cannot be read ({}); name a readable file, or unset it", std::strerror(errno));
  }
  if (bytes.size() > kLargestFile) refuse("it is larger than the limit of {} bytes", kLargestFile);
  return bytes;
}

}  // namespace

std::vector<Suppression> parse_suppressions(std::string_view bytes) {
  const std::string text = without_utf16(bytes);
  const char line_end = text.find('\n') != std::string::npos ? '\n' : '\r';
  std::vector<Suppression> suppressions;
  int number = 0;
  for (const std::string_view line : split(text, line_end)) {
    ++number;
    try {
      if (auto suppression = parse_line(trim(line)))
        suppressions.push_back(std::move(*suppression));
    } catch (const Error& error) {
      refuse("line {}: {}", number, error.what());
    }
  }
  return suppressions;
}

std::vector<Suppression> read_suppressions(const std::string& path) {
  try {
    return parse_suppressions(read_file(path));
  } catch (const Error& error) {
    refuse("FOOTHILL_CHECK_SUPPRESSIONS is {}: {}", foothill::quoted(path), error.what());
  }
}

}  // namespace foothill::check
