#include "python/interpreter.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/read_safely.h"

namespace foothill::python {
namespace {

using Object = const std::byte*;

constexpr int kNone = -1;

// The offsets of fields in CPython's structs, on 64-bit machines and with the GIL.
struct Layout {
  std::string_view version;
  int thread_cframe;  // Before 3.13, the current frame is in a struct of its own.
  int current_frame;
  int frame_previous;
  int frame_code;
  int frame_instruction;  // An index in 3.10, and then a pointer.
  int frame_owner;
  int code_file;  // The function's name follows it.
  int code_lines;
  int code_first_line;
  int code_instructions;
  int ascii_data;
  int unicode_data;
};

constexpr auto kLayouts = std::to_array<Layout>({
    {"3.10.", kNone, 24, 24, 32, 96, kNone, 104, 120, 40, kNone, 48, 72},
    {"3.11.", 56, 8, 48, 32, 56, 69, 112, 136, 72, 184, 48, 72},
    {"3.12.", 56, 0, 8, 0, 56, 70, 112, 136, 68, 192, 40, 56},
    {"3.13.", kNone, 72, 8, 0, 56, 70, 112, 136, 68, 200, 40, 56},
    {"3.14.", kNone, 72, 8, 0, 56, 74, 112, 136, 68, 208, 40, 56},
    {"3.15.", kNone, 72, 8, 0, 56, 74, 112, 136, 68, 208, 40, 56},
});

// These are the same in every version.
constexpr int kThreadNext = 8;
constexpr int kObjectType = 8;
constexpr int kObjectLength = 16;
constexpr int kStringState = 32;
constexpr uint8_t kStringIsCompact = 0x20;
constexpr uint8_t kStringIsAscii = 0x40;
constexpr uint8_t kFirstShimOwner = 3;
constexpr uintptr_t kReferenceTag = 3;
constexpr size_t kFrameBytes = 104;

// Those functions that need no GIL.
struct Interpreter {
  const Layout* layout = nullptr;
  Object code_type = nullptr;
  int (*is_initialised)() = nullptr;
  Object (*own_thread)() = nullptr;
  Object (*main_interpreter)() = nullptr;
  Object (*first_thread)(Object) = nullptr;
  int (*line_at)(Object, int) = nullptr;
};

constinit Interpreter python;

template <class Pointer>
bool find_symbol(Pointer& pointer, const char* name) {
  pointer = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
  return pointer != nullptr;
}

template <class T>
T field(Object object, int offset) {
  T value;
  std::memcpy(&value, object + offset, sizeof value);
  return value;
}

// Null if it cannot be read.
Object pointer_at(Object object, int offset) {
  Object pointer = nullptr;
  return object != nullptr && read_safely(object + offset, &pointer, sizeof pointer) ? pointer
                                                                                     : nullptr;
}

// Null while the interpreter starts or shuts down, when it frees the states of daemon threads.
Object own_thread() {
  return has_interpreter() && python.is_initialised() != 0 ? python.own_thread() : nullptr;
}

template <class ReadPointer>
Object top_frame(Object thread, const ReadPointer& read) {
  const Layout& layout = *python.layout;
  const Object holder = layout.thread_cframe == kNone ? thread : read(thread, layout.thread_cframe);
  return holder != nullptr ? read(holder, layout.current_frame) : nullptr;
}

// Nothing for a frame that stands for a call from C.
std::optional<Position> position_in(Object frame) {
  const Layout& layout = *python.layout;
  if (layout.frame_owner != kNone && field<uint8_t>(frame, layout.frame_owner) >= kFirstShimOwner) {
    return std::nullopt;
  }
  const auto tagged = field<Object>(frame, layout.frame_code);
  const Object code = tagged - (reinterpret_cast<uintptr_t>(tagged) & kReferenceTag);
  if (code == nullptr) return std::nullopt;
  if (layout.code_instructions == kNone) {
    return Position{code, 2 * std::clamp(field<int>(frame, layout.frame_instruction), -1, 1 << 29)};
  }
  const uintptr_t offset = field<uintptr_t>(frame, layout.frame_instruction) -
                           reinterpret_cast<uintptr_t>(code) - layout.code_instructions;
  return Position{code, static_cast<int>(offset)};
}

struct String {
  Object data = nullptr;
  int64_t length = 0;
  int width = 1;
};

// Empty for a subclass of str, whose characters lie elsewhere.
String string_at(Object code, int offset) {
  const auto object = field<Object>(code, offset);
  const auto state = field<uint8_t>(object, kStringState);
  if ((state & kStringIsCompact) == 0) return {};
  const Layout& layout = *python.layout;
  return {object + ((state & kStringIsAscii) != 0 ? layout.ascii_data : layout.unicode_data),
          field<int64_t>(object, kObjectLength), (state >> 2) & 7};
}

std::string as_utf8(const String& string) {
  std::string text;
  for (int64_t i = 0; i < string.length; ++i) {
    uint32_t code = 0;
    std::memcpy(&code, string.data + i * string.width, string.width);
    // Python keeps a byte of a path that is not UTF-8 as a lone surrogate.
    if (code < 0x80 || (code >= 0xDC80 && code <= 0xDCFF)) {
      text += static_cast<char>(code);
      continue;
    }
    const unsigned tail =
        1 + static_cast<unsigned>(code >= 0x800) + static_cast<unsigned>(code >= 0x10000);
    text += static_cast<char>((0xFF80U >> tail) | (code >> (6 * tail)));
    for (unsigned left = tail; left-- > 0;) {
      text += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3FU));
    }
  }
  return text;
}

int name_offset() { return python.layout->code_file + static_cast<int>(sizeof(Object)); }

// For a name in ASCII.
bool is_function(Object code, std::string_view name) {
  const Object string = pointer_at(code, name_offset());
  std::string text(name.size() + 1, ' ');
  return string != nullptr &&
         read_safely(string + python.layout->ascii_data, text.data(), text.size()) &&
         text.back() == '\0' && text.starts_with(name);
}

void add_frames_from(std::string_view function, bool is_innermost, Object thread,
                     Positions& positions) {
  constexpr int kMostFrames = 1000;  // Frames that are changing can form a loop.
  std::array<std::byte, kFrameBytes> copy;
  Object frame = top_frame(thread, pointer_at);
  for (int count = 0; count < kMostFrames && !positions.is_full(); ++count) {
    if (frame == nullptr || !read_safely(frame, copy.data(), copy.size())) return;
    frame = field<Object>(copy.data(), python.layout->frame_previous);
    const std::optional<Position> position = position_in(copy.data());
    if (!position || pointer_at(position->code, kObjectType) != python.code_type) continue;
    if (!positions.all().empty() || is_function(position->code, function)) {
      positions.add(*position);
    } else if (is_innermost) {
      return;
    }
  }
}

}  // namespace

void find_interpreter() {
  const char* (*get_version)() = nullptr;
  if (has_interpreter() || !find_symbol(get_version, "Py_GetVersion")) return;
  const std::string_view version = get_version();
  const auto* layout = std::ranges::find_if(
      kLayouts, [&](const Layout& each) { return version.starts_with(each.version); });
  if (layout != kLayouts.end() && version.find("free-threading") == std::string_view::npos &&
      find_symbol(python.code_type, "PyCode_Type") &&
      find_symbol(python.is_initialised, "Py_IsInitialized") &&
      find_symbol(python.own_thread, "PyGILState_GetThisThreadState") &&
      find_symbol(python.main_interpreter, "PyInterpreterState_Main") &&
      find_symbol(python.first_thread, "PyInterpreterState_ThreadHead") &&
      find_symbol(python.line_at, "PyCode_Addr2Line")) {
    python.layout = layout;
  }
}

bool has_interpreter() { return python.layout != nullptr; }

const void* interpreter_address() { return reinterpret_cast<const void*>(python.line_at); }

void add_own_frames(Positions& positions) {
  const Object thread = own_thread();
  if (thread == nullptr) return;
  for (Object frame = top_frame(thread, field<Object>); frame != nullptr && !positions.is_full();
       frame = field<Object>(frame, python.layout->frame_previous)) {
    const std::optional<Position> position = position_in(frame);
    if (position && field<Object>(position->code, kObjectType) == python.code_type) {
      positions.add(*position);
    }
  }
}

void for_each_thread_in(std::string_view function, bool is_innermost,
                        FunctionRef<void(std::span<const Position>)> visit) {
  constexpr int kMostThreads = 4096;
  if (!has_interpreter() || python.is_initialised() == 0) return;
  const Object own = python.own_thread();
  Object thread = python.first_thread(python.main_interpreter());
  for (int count = 0; thread != nullptr && count < kMostThreads; ++count) {
    Positions positions;
    if (thread != own) add_frames_from(function, is_innermost, thread, positions);
    if (!positions.all().empty()) visit(positions.all());
    thread = pointer_at(thread, kThreadNext);
  }
}

uint64_t fingerprint(std::span<const Position> positions) {
  const Layout& layout = *python.layout;
  uint64_t hash = 0;
  const auto mix = [&](uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 32U;
  };
  for (const auto& [code, offset] : positions) {
    // Each cell of a notebook has a file name of its own, which differs at its end.
    const String file = string_at(code, layout.code_file);
    uint64_t end_of_name = 0;
    const int64_t bytes = file.length * file.width;
    if (bytes >= 8) std::memcpy(&end_of_name, file.data + bytes - 8, 8);
    const auto lines = field<uint64_t>(field<Object>(code, layout.code_lines), kObjectLength);
    mix(reinterpret_cast<uintptr_t>(code));
    mix(end_of_name);
    mix((lines << 48U) ^ (uint64_t{field<uint32_t>(code, layout.code_first_line)} << 24U) ^
        static_cast<uint32_t>(offset));
  }
  return hash;
}

std::string file_of(Position position) {
  return as_utf8(string_at(position.code, python.layout->code_file));
}

std::string function_of(Position position) {
  return as_utf8(string_at(position.code, name_offset()));
}

int line_of(Position position) { return python.line_at(position.code, position.offset); }

}  // namespace foothill::python
