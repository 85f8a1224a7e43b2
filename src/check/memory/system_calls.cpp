#include "check/memory/system_calls.h"

#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <array>
#include <cerrno>
#include <climits>
#include <utility>

#include "base/read_safely.h"
#include "base/small_vector.h"
#include "check/region.h"

namespace foothill::check {
namespace {

// Which arguments describe the memory.
enum class Form : uint8_t {
  kBuffer,         // (file, data, size, ...)
  kVector,         // (file, iovec*, count, ...)
  kMessage,        // (socket, msghdr*, ...)
  kItems,          // (data, size, count, stream)
  kFortifiedItems  // (data, capacity, size, count, stream)
};

struct Function {
  const char* name;
  Form form;
  bool fills;
};

constexpr Function filling(const char* name, Form form) { return {name, form, true}; }
constexpr Function sending(const char* name, Form form) { return {name, form, false}; }

constexpr std::array kFunctions{
    filling("read", Form::kBuffer),
    filling("pread", Form::kBuffer),
    filling("pread64", Form::kBuffer),
    filling("recv", Form::kBuffer),
    filling("recvfrom", Form::kBuffer),
    filling("__read_chk", Form::kBuffer),
    filling("__pread_chk", Form::kBuffer),
    filling("__pread64_chk", Form::kBuffer),
    filling("__recv_chk", Form::kBuffer),
    filling("__recvfrom_chk", Form::kBuffer),
    filling("readv", Form::kVector),
    filling("preadv", Form::kVector),
    filling("preadv64", Form::kVector),
    filling("preadv2", Form::kVector),
    filling("preadv64v2", Form::kVector),
    filling("recvmsg", Form::kMessage),
    filling("fread", Form::kItems),
    filling("fread_unlocked", Form::kItems),
    filling("__fread_chk", Form::kFortifiedItems),
    filling("__fread_unlocked_chk", Form::kFortifiedItems),
    sending("write", Form::kBuffer),
    sending("pwrite", Form::kBuffer),
    sending("pwrite64", Form::kBuffer),
    sending("send", Form::kBuffer),
    sending("sendto", Form::kBuffer),
    sending("writev", Form::kVector),
    sending("pwritev", Form::kVector),
    sending("pwritev64", Form::kVector),
    sending("pwritev2", Form::kVector),
    sending("pwritev64v2", Form::kVector),
    sending("sendmsg", Form::kMessage),
    sending("fwrite", Form::kItems),
    sending("fwrite_unlocked", Form::kItems),
};

// Each of them takes at most six words, and x86-64 and Arm pass those in registers.
using Word = uintptr_t;
using Words = std::array<Word, 6>;
using Signature = Word(Word, Word, Word, Word, Word, Word);

constinit SystemCallHandler* installed = nullptr;
constinit std::array<Signature*, kFunctions.size()> originals{};

template <class T>
const T* as_pointer(Word word) {
  return reinterpret_cast<const T*>(pointer_to(static_cast<int64_t>(word)));
}

// Keeps the buffers of one call open while it lives.
class OpenBuffers {
 public:
  OpenBuffers(const Function& function, const Words& words) : function_(function) {
    const int saved_errno = errno;
    switch (function.form) {
      case Form::kBuffer: open(words[1], words[2]); break;
      case Form::kItems: open(words[0], words[1] * words[2]); break;
      case Form::kFortifiedItems: open(words[0], words[2] * words[3]); break;
      case Form::kVector:
        open_all(as_pointer<iovec>(words[1]), static_cast<unsigned>(words[2]));
        break;
      case Form::kMessage:
        if (msghdr message{}; read_safely(as_pointer<msghdr>(words[1]), &message, sizeof message)) {
          open_all(message.msg_iov, message.msg_iovlen);
        }
    }
    errno = saved_errno;
  }
  ~OpenBuffers() {
    const int saved_errno = errno;
    for (const Range bytes : opened_) installed->end_system_call(bytes);
    errno = saved_errno;
  }
  OpenBuffers(const OpenBuffers&) = delete;
  OpenBuffers& operator=(const OpenBuffers&) = delete;

 private:
  void open(Word data, Word size) try {
    if (size == 0 || data > kMaxSpanBytes || size > kMaxSpanBytes) return;
    const Range bytes{static_cast<int64_t>(data), static_cast<int64_t>(data + size)};
    if (installed->begin_system_call(bytes, function_.fills, function_.name)) {
      opened_.push_back(bytes);
    }
  } catch (const std::exception&) {
    return;  // The call goes on unchecked.
  }

  void open_all(const iovec* parts, size_t count) {
    if (count > IOV_MAX) return;
    // A bad pointer must give the program EFAULT, as it does without the checker.
    iovec part{};
    for (size_t i = 0; i < count && read_safely(parts + i, &part, sizeof part); ++i) {
      open(address_of(part.iov_base), part.iov_len);
    }
  }

  const Function& function_;
  SmallVector<Range, 2> opened_;
};

template <size_t Index>
Word intercept(Word a, Word b, Word c, Word d, Word e, Word f) {
  const OpenBuffers buffers(kFunctions[Index], {a, b, c, d, e, f});
  return originals[Index](a, b, c, d, e, f);
}

constexpr auto kInterceptors = []<size_t... Index>(std::index_sequence<Index...>) {
  return std::array{&intercept<Index>...};
}
(std::make_index_sequence<kFunctions.size()>());

}  // namespace

void listen_to_system_calls(SystemCallHandler& handler) {
  for (size_t i = 0; i < kFunctions.size(); ++i) {
    originals[i] = reinterpret_cast<Signature*>(dlsym(RTLD_DEFAULT, kFunctions[i].name));
  }
  installed = &handler;
}

void* system_call_interceptor(std::string_view function) {
  for (size_t i = 0; i < kFunctions.size(); ++i) {
    if (function == kFunctions[i].name && originals[i] != nullptr) {
      return reinterpret_cast<void*>(kInterceptors[i]);
    }
  }
  return nullptr;
}

}  // namespace foothill::check
