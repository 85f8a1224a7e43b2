// A file in memory that processes share. Another process opens it among its owner's descriptors, so
// the system admits only the same user, and nothing outlives the processes.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "plan/backend.h"

namespace foothill {

class SharedFile {
 public:
  enum class Kind : uint8_t { kAllocation = 1, kPhysicalMemory, kEvent };

  // With `admits_all` false, only the processes that are named to `admit` may open it.
  SharedFile(Kind kind, int64_t size, bool admits_all);
  // `argument` is what the program calls the key.
  SharedFile(Kind kind, const char* argument, uint64_t key);

  // Names the file for as long as this object lives.
  uint64_t key() const { return key_; }
  SharedPages pages(bool is_new) const;
  void admit(std::span<const int32_t> pids) const;
  // Whether it can be opened anew. Those that have it open keep it either way.
  void offer(bool admits_all) const;
  void withdraw() const;
  bool admits_all() const;

  // Three words that start at 0.
  uint64_t* words() const;

 private:
  struct Header;
  struct Descriptor {
    ~Descriptor();
    int number = -1;
  };
  struct Unmap {
    void operator()(Header* header) const;
  };

  void map_header();

  Descriptor descriptor_;
  std::unique_ptr<Header, Unmap> header_;
  uint64_t key_ = 0;
};

}  // namespace foothill
