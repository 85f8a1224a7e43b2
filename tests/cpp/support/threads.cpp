#include "support/threads.h"

#include <unistd.h>

#include <fstream>
#include <list>
#include <string>
#include <utility>

namespace foothill::test {
namespace {

// The value of a line of a status file in /proc, or nothing if the file has gone.
std::string status_field(const std::string& path, const std::string& key) {
  std::ifstream file(path);
  std::string word;
  while (file >> word && word != key) {
  }
  return file >> word ? word : "";
}

}  // namespace

void Flag::raise() {
  const std::lock_guard lock(mutex_);
  raised_ = true;
  changed_.notify_all();
}

void Flag::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return raised_; });
}

Background::Background(std::function<void()> call)
    : thread_([this, call = std::move(call)] {
        thread_id_ = gettid();
        call();
        returned_ = true;
      }) {}

bool Background::blocks() const {
  while (!returned_ && status_field("/proc/self/task/" + std::to_string(thread_id_) + "/status",
                                    "State:") != "S") {
    std::this_thread::yield();
  }
  return !returned_;
}

void Background::join() {
  if (thread_.joinable()) thread_.join();
}

void on_threads(int count, const std::function<void(int)>& body) {
  Flag start;
  std::list<Background> threads;
  for (int number = 0; number < count; ++number) {
    threads.emplace_back([&, number] {
      start.wait();
      body(number);
    });
  }
  start.raise();
}

int thread_count() { return std::stoi(status_field("/proc/self/status", "Threads:")); }

}  // namespace foothill::test
