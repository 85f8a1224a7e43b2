// The wheel's bin/foothill, which becomes the command in the tree. A script would change the
// environment and the signal handling that the user's program inherits.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

int main(int /*argc*/, char** argv) {
  std::error_code ignored;
  const auto prefix =
      std::filesystem::canonical("/proc/self/exe", ignored).parent_path().parent_path();
  const auto command = prefix / "libexec/foothill/bin/foothill";
  execv(command.c_str(), argv);
  std::fprintf(stderr, "foothill: %s cannot be run: %s; install Foothill again\n", command.c_str(),
               std::strerror(errno));
  constexpr int kOwnFailure = 125;
  return kOwnFailure;
}
