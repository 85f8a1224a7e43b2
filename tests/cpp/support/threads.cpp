#include "support/threads.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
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

void await_quiet() {
  const auto is_awake = [](const std::filesystem::path& task) {
    const std::string state = status_field(task / "status", "State:");
    return task.filename() != std::to_string(gettid()) && state != "S" && !state.empty();
  };
  // Twice in a row, since a thread may wake one that has already been looked at.
  for (int quiet_passes = 0; quiet_passes < 2; std::this_thread::yield()) {
    const std::filesystem::directory_iterator tasks("/proc/self/task");
    quiet_passes = std::any_of(begin(tasks), end(tasks), is_awake) ? 0 : quiet_passes + 1;
  }
}

int thread_count() { return std::stoi(status_field("/proc/self/status", "Threads:")); }

}  // namespace foothill::test
