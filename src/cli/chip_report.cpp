#include "cli/chip_report.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/text.h"
#include "cli/failure.h"
#include "cli/json.h"

namespace foothill::cli {
namespace {

constexpr int kVersion = 1;
constexpr size_t kLargestReport = size_t{64} << 20U;

DType dtype_named(const std::string& text) {
  for (size_t i = 0; i < kDTypeSizes.size(); ++i) {
    if (text == name(static_cast<DType>(i))) return static_cast<DType>(i);
  }
  throw std::invalid_argument(foothill::quoted(text) + " is no dtype");
}

std::string read_heading(const Json& line) {
  if (!line.is_object() || line.value("format", Json()) != "foothill-chip-report") {
    throw std::invalid_argument("this is no report of chip_probe");
  }
  if (line.at("version") != kVersion) {
    throw std::invalid_argument(fmt::format("only version {} can be read", kVersion));
  }
  return line.at("soc");
}

void add_trial(const Json& line, ChipReport& report) {
  std::vector<ChipReport::Trial>& trials = report.operators[line.at("operator")];
  const std::string result = line.at("result");
  if (result == "absent") return;
  if (result != "ok" && result != "refused" && result != "failed" && result != "crashed") {
    throw std::invalid_argument(foothill::quoted(result) + " is no result");
  }
  ChipReport::Trial trial{dtype_named(line.at("dtype")), {}, result == "ok"};
  for (const auto& [name, dtype] : line.at("arguments").items()) {
    trial.arguments.emplace_back(name, dtype_named(dtype));
  }
  trials.push_back(std::move(trial));
}

std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::vector<char> block(1U << 16U); file && text.size() <= kLargestReport;) {
    file.read(block.data(), std::ssize(block));
    text.append(block.data(), file.gcount());
  }
  const char* cause =
      text.size() > kLargestReport ? "it has more than 64 MiB" : std::strerror(errno);
  if (file.eof() && text.size() <= kLargestReport) return text;
  throw Failure(kOwnFailure, "{} cannot be read: {}", foothill::quoted(path), cause);
}

}  // namespace

ChipReport read_chip_report(const std::string& path) {
  const std::string text = contents_of(path);
  if (!is_utf8(text)) {
    throw Failure(kOwnFailure, "{} is not UTF-8; save it as that", foothill::quoted(path));
  }
  ChipReport report;
  bool has_heading = false;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    const auto refuse = [&](std::string_view cause) {
      return Failure(kOwnFailure, "{}, line {}: {}", foothill::quoted(path), number, cause);
    };
    const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (json.is_discarded() && has_heading &&
        line.data() + line.size() == text.data() + text.size()) {
      tell(fmt::format("line {} of {} is cut short, and is left out", number,
                       foothill::quoted(path)));
      break;
    }
    try {
      if (std::exchange(has_heading, true)) {
        add_trial(json, report);
      } else {
        report.soc_name = read_heading(json);
      }
    } catch (const Json::exception&) {
      throw refuse("chip_probe writes no such line; pass one report, as it was written");
    } catch (const std::invalid_argument& error) {
      throw refuse(error.what());
    }
  }
  if (report.operators.empty()) {
    throw Failure(kOwnFailure, "{} holds no trials; run chip_probe again", foothill::quoted(path));
  }
  return report;
}

}  // namespace foothill::cli
