// The suppression file, as people and their editors write it.
#include "check/report/suppressions.h"
#include "internal/errors.h"

namespace foothill::check {
namespace {

using namespace std::string_literals;
using Key = Suppression::Key;

std::string as_utf16(std::u16string_view text, bool little_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(little_endian ? unit : unit >> 8U);
    bytes += static_cast<char>(little_endian ? unit >> 8U : unit);
  }
  return bytes;
}

TEST(SuppressionFile, MeansTheSameHoweverItIsTyped) {
  const std::vector<Suppression> expected{
      {Id::kStreamRace, {{Key::kCall, "aclnn*"}, {Key::kFile, "我的 #1（旧）.cpp"}}},
      {Id::kLeak, {}}};
  const std::u16string_view wide =
      u"\uFEFFversion 1\r\nstream-race call=aclnn* file='我的 #1（旧）.cpp'\r\nleak";
  for (
      const std::string& text : {
          "version 1\nstream-race call=aclnn* file=\"我的 #1（旧）.cpp\"\nleak\n"s,
          "stream-race call=aclnn* file='我的 #1（旧）.cpp'\rleak"s,
          "\uFEFF# caf\xE9\r\n\r\nVersion: 1\r\n\tStream_Race: Call = aclnn*\u00A0FILE:“我的 #1（旧）.cpp” # why\r\nLEAK \r\n\r\n"s,
          "ｖｅｒｓｉｏｎ＝１\nstream–race\u3000call＝aclnn* file：‘我的 #1（旧）.cpp’\n＃ 注\n\u200Bleak#why"s,
          as_utf16(wide, true),
          as_utf16(wide, false),
      }) {
    EXPECT_EQ(parse_suppressions(text), expected) << text;
  }
  EXPECT_TRUE(parse_suppressions("").empty());
}

TEST(SuppressionFile, IsRefusedWithTheLineAndTheCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, const char*>>{
           {"\nversion 2", "line 2: the version is \"2\""},
           {"version 1 leak", "line 1: the version must stand"},
           {"leak\r\n\r\nrace\x1B", "line 3: \"race\\x1b\" is no id"},
           {"leak my_function", "starts no condition"},
           {"leak file=my file.cpp", "in quotes if it has spaces"},
           {"leak file=", "file has no pattern"},
           {"leak file=\"a", "quote is not closed"},
           {"l\0e\0a\0k\0"s, "not text"},
           {"\xFF\xFE\x00\xDC\x00\xDC"s, "UTF-16"}}) {
    EXPECT_TRUE(
        test::fails([&bytes = text] { parse_suppressions(bytes); }, ACL_ERROR_INVALID_PARAM, cause))
        << text;
  }
}

}  // namespace
}  // namespace foothill::check
