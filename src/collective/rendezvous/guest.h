#pragma once

#include <map>

#include "collective/mesh.h"
#include "collective/rendezvous/protocol.h"
#include "collective/settings.h"

namespace foothill::collective {

// A rank's seat at the rendezvous. Its leaving fails those who still wait for something.
class Guest final : public Store {
 public:
  // Returns once all ranks have arrived.
  Guest(const Invitation& invitation, int rank, int size, const NetworkSettings& settings);

  void set(const std::string& key, const std::string& value) override;
  std::string get(const std::string& key) override;

 private:
  void write(std::string_view text);
  [[noreturn]] void report_closure() const;
  [[noreturn]] void report_timeout() const;
  std::vector<int> absent_ranks() const;
  // The end of a sentence about a failure.
  std::string while_absent() const;

  int size_;
  std::chrono::seconds timeout_;
  Clock::time_point deadline_;
  Socket socket_;
  std::string inbox_;
  std::map<std::string, std::string> records_;
};

}  // namespace foothill::collective
