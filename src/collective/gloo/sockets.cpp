#include "collective/gloo/sockets.h"

#include <fcntl.h>
#include <gloo/transport/tcp/address.h>
#include <sys/stat.h>

#include <filesystem>
#include <map>
#include <sstream>

namespace foothill::collective {
namespace {

using Ends = std::pair<std::string, std::string>;

ino_t inode_of(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

std::string end_of(int descriptor, decltype(getsockname)* ask) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  if (ask(descriptor, reinterpret_cast<sockaddr*>(&address), &size) != 0) return "";
  return gloo::transport::tcp::Address(address).str();
}

std::map<Ends, int> open_descriptors() {
  std::map<Ends, int> found;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", no_proc)) {
    const int descriptor = std::stoi(entry.path().filename());
    found[{end_of(descriptor, getsockname), end_of(descriptor, getpeername)}] = descriptor;
  }
  return found;
}

std::string ends_key(int rank) { return "ends of " + std::to_string(rank); }

std::string line_of(const std::string& text, int number) {
  std::istringstream lines(text);
  std::string line;
  for (int i = 0; i <= number; ++i) std::getline(lines, line);
  return line;
}

}  // namespace

BorrowedSocket::BorrowedSocket(int descriptor)
    : descriptor_(descriptor), inode_(inode_of(descriptor)) {}

bool BorrowedSocket::is_closed() const { return inode_ != 0 && inode_of(descriptor_) != inode_; }

void BorrowedSocket::disown() const {
  if (inode_ != 0 && !is_closed()) close(descriptor_);
}

std::vector<BorrowedSocket> find_sockets(gloo::Context& context, Store& store) {
  std::string own;
  for (int peer = 0; peer < context.size; ++peer) {
    own += (peer == context.rank ? "" : context.getPair(peer)->address().str()) + '\n';
  }
  store.set(ends_key(context.rank), own);
  const std::map<Ends, int> descriptors = open_descriptors();
  std::vector<BorrowedSocket> sockets(context.size);
  for (int peer = 0; peer < context.size; ++peer) {
    if (peer == context.rank) continue;
    const auto found =
        descriptors.find({line_of(own, peer), line_of(store.get(ends_key(peer)), context.rank)});
    if (found == descriptors.end()) continue;
    fcntl(found->second, F_SETFD, FD_CLOEXEC);
    sockets[peer] = BorrowedSocket(found->second);
  }
  return sockets;
}

}  // namespace foothill::collective
