// Tries each aclnn operator with each dtype on an Ascend NPU, and reports which ones the chip
// takes. `foothill compare REPORT` compares that report with Foothill's rules.
//
//   g++ chip_probe.cpp -o chip_probe -I$ASCEND_HOME_PATH/include -L$ASCEND_HOME_PATH/lib64
//       -lascendcl -lnnopbase -ldl
//   ./chip_probe --output report.jsonl
//
// The trials run in a child process, so that a crash, a hang or a device fault costs one trial.
// Foothill's build makes chip_probe.cpp by appending the table of sample calls to this driver.

#include <acl/acl.h>
#include <aclnn/acl_meta.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iterator>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace probe {

// ---- The table of sample calls

enum Kind {
  kNull,
  kNumber,
  kCubeMathType,
  kString,
  kDType,
  kInts,
  kBools,
  kFloats,
  kScalar,
  kScalars,
  kTensor,
  kTensors,
};

struct Argument {
  const char* name;
  Kind kind;
  const char* values;  // Separated by spaces. A tensor repeats them until it is full.
  const char* shapes;  // One for each tensor, separated by semicolons.
  const char* dtypes;  // For each tried dtype, a letter that indexes kDTypes from 'a'.
};

struct Value {
  void* pointer;
  double number;
};

using Caller = aclnnStatus (*)(void* function, const Value*, uint64_t*, aclOpExecutor**);

struct Operator {
  const char* name;
  Caller call;
  const Argument* arguments;
  size_t argument_count;
};

std::vector<Operator> all_operators();

template <class T>
struct Unpack {
  static T from(const Value& value) { return static_cast<T>(value.number); }
};

template <class T>
struct Unpack<T*> {
  static T* from(const Value& value) { return static_cast<T*>(value.pointer); }
};

template <class... Parameters, size_t... Index>
aclnnStatus call_with(std::index_sequence<Index...>, void* function, const Value* values,
                      uint64_t* workspace_size, aclOpExecutor** executor) {
  using Phase1 = aclnnStatus (*)(Parameters..., uint64_t*, aclOpExecutor**);
  return reinterpret_cast<Phase1>(function)(Unpack<Parameters>::from(values[Index])...,
                                            workspace_size, executor);
}

// Calls phase 1 of an operator that has these parameters.
template <class... Parameters>
aclnnStatus call(void* function, const Value* values, uint64_t* workspace_size,
                 aclOpExecutor** executor) {
  return call_with<Parameters...>(std::index_sequence_for<Parameters...>(), function, values,
                                  workspace_size, executor);
}

namespace {

// ---- Dtypes

struct DType {
  const char* name;
  aclDataType code;
  size_t size;
};

// In the order of TRIED in probe.py, whose letters index this array.
constexpr DType kDTypes[] = {{"bool", ACL_BOOL, 1},
                             {"uint8", ACL_UINT8, 1},
                             {"int8", ACL_INT8, 1},
                             {"uint16", ACL_UINT16, 2},
                             {"int16", ACL_INT16, 2},
                             {"uint32", ACL_UINT32, 4},
                             {"int32", ACL_INT32, 4},
                             {"uint64", ACL_UINT64, 8},
                             {"int64", ACL_INT64, 8},
                             {"float16", ACL_FLOAT16, 2},
                             {"bfloat16", ACL_BF16, 2},
                             {"float32", ACL_FLOAT, 4},
                             {"float64", ACL_DOUBLE, 8},
                             {"complex64", ACL_COMPLEX64, 8},
                             {"complex128", ACL_COMPLEX128, 16}};
constexpr size_t kDTypeCount = sizeof kDTypes / sizeof *kDTypes;

template <class Bits, class Float>
Bits bits_of(Float value) {
  Bits bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Truncates, and knows no subnormals or infinities: the samples' values are small and round.
uint64_t float16_bits(uint32_t single) {
  if (single << 1 == 0) return 0;
  return (single >> 16 & 0x8000) | (((single & 0x7fffffff) >> 13) - ((127 - 15) << 10));
}

// The bits of an element, or of the real part of a complex one.
uint64_t encode(double value, aclDataType dtype) {
  const auto single = bits_of<uint32_t>(static_cast<float>(value));
  switch (dtype) {
    case ACL_BOOL: return value != 0;
    case ACL_FLOAT16: return float16_bits(single);
    case ACL_BF16: return single >> 16;
    case ACL_FLOAT:
    case ACL_COMPLEX64: return single;
    case ACL_DOUBLE:
    case ACL_COMPLEX128: return bits_of<uint64_t>(value);
    default: return static_cast<uint64_t>(static_cast<int64_t>(value));
  }
}

template <class T>
std::vector<T> numbers_in(const std::string& text) {
  std::istringstream stream(text);
  std::vector<T> numbers;
  for (T number{}; stream >> number;) numbers.push_back(number);
  return numbers;
}

// ---- The report

// The length of the UTF-8 sequence at text[at], or 0 if it is malformed or cut short.
size_t utf8_length(const std::string& text, size_t at) {
  const auto lead = static_cast<unsigned char>(text[at]);
  if (lead < 0x80) return 1;
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || at + length > text.size()) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[at + i]);
    if (next >> 6 != 2) return 0;
    code = code << 6 | (next & 0x3fU);
  }
  const bool is_overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return is_overlong || is_surrogate || code > 0x10ffff ? 0 : length;
}

std::string json_string(const std::string& text) {
  std::string json = "\"";
  for (size_t at = 0; at < text.size();) {
    const size_t length = utf8_length(text, at);
    const auto byte = static_cast<unsigned char>(text[at]);
    if (length == 0 || byte < 0x20) {
      char escape[8];
      std::snprintf(escape, sizeof escape, "\\u%04x", length == 0 ? 0xfffdU : byte);
      json += escape;
    } else {
      if (byte == '"' || byte == '\\') json += '\\';
      json.append(text, at, length);
    }
    at += std::max<size_t>(length, 1);
  }
  return json + '"';
}

struct Outcome {
  std::string result;
  int status;
  std::string message;
};

struct Trial {
  Operator op;
  size_t tried;  // An index of kDTypes.

  const DType& dtype_of(const Argument& argument) const {
    return kDTypes[argument.dtypes[tried] - 'a'];
  }

  std::string line(const Outcome& outcome) const {
    constexpr size_t kMessageBytes = 500;
    std::ostringstream json;
    json << R"({"operator":")" << op.name << R"(","dtype":")" << kDTypes[tried].name
         << R"(","arguments":{)";
    const char* separator = "";
    for (size_t i = 0; i < op.argument_count; ++i) {
      const Argument& each = op.arguments[i];
      if (each.kind != kTensor && each.kind != kTensors && each.kind != kDType) continue;
      json << separator << '"' << each.name << R"(":")" << dtype_of(each).name << '"';
      separator = ",";
    }
    json << R"(},"result":")" << outcome.result << '"';
    if (outcome.result != "ok") {
      json << R"(,"status":)" << outcome.status << R"(,"message":)"
           << json_string(outcome.message.substr(0, kMessageBytes));
    }
    return json.str() + '}';
  }
};

// ---- The child, which makes the calls

struct Options {
  std::string output;
  int device = 0;
  int timeout_seconds = 60;
  std::vector<Trial> trials;
};

std::string recent_message() {
  const char* message = aclGetRecentErrMsg();
  return message != nullptr ? message : "";
}

// Thrown when a call other than phase 1 fails.
struct Failure {
  const char* function;
  int status;
  std::string message;
};

void require(const char* function, int status) {
  if (status != ACL_SUCCESS) throw Failure{function, status, recent_message()};
}

// The format that torch-npu gives a tensor, which some operators insist on.
aclFormat format_of_rank(size_t rank) {
  constexpr int kNcl = 47;  // Older toolkits have no name for it.
  if (rank == 3) return static_cast<aclFormat>(kNcl);
  return rank == 4 ? ACL_FORMAT_NCHW : rank == 5 ? ACL_FORMAT_NCDHW : ACL_FORMAT_ND;
}

// On the 310P and the first 910s, torch-npu lets products of float32 run in float16. It then passes
// 2 (use float16) for 0 (keep the dtype), and 1 (allow less precision) for 3 (use HF32).
double cube_math_type(double usual, const std::string& soc) {
  const std::string family = "Ascend910";
  const bool is_first_910 = soc.rfind(family, 0) == 0 &&
                            soc.find_first_of("0123456789", family.size()) == std::string::npos;
  if (!is_first_910 && soc.rfind("Ascend310P", 0) != 0) return usual;
  return usual == 0 ? 2 : 1;
}

// The descriptors and the device memory of one call. No destructor frees them, because after a
// failure the device may still use them; the child exits instead.
class Call {
 public:
  Call(const Trial& trial, const std::string& soc) {
    for (size_t i = 0; i < trial.op.argument_count; ++i) {
      const Argument& argument = trial.op.arguments[i];
      Value value = make_value(argument, trial);
      if (argument.kind == kCubeMathType) value.number = cube_math_type(value.number, soc);
      values_.push_back(value);
    }
  }

  const Value* values() const { return values_.data(); }

  void* allocate(size_t size) {
    void* memory = nullptr;
    require("aclrtMalloc", aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
    cleanups_.emplace_back([memory] { aclrtFree(memory); });
    return memory;
  }

  void release() {
    for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
  }

 private:
  template <class Handle>
  Value own(Handle* handle, aclnnStatus (*destroy)(const Handle*)) {
    cleanups_.emplace_back([=] { destroy(handle); });
    return {handle, 0};
  }

  static aclScalar* make_scalar(double value, const DType& dtype) {
    uint64_t bits[2] = {encode(value, dtype.code), 0};
    return aclCreateScalar(bits, dtype.code);
  }

  aclTensor* make_tensor(const std::string& dims, const std::vector<double>& values,
                         const DType& dtype) {
    const auto shape = numbers_in<int64_t>(dims);
    std::vector<int64_t> strides(shape.size());
    int64_t count = 1;
    for (size_t d = shape.size(); d-- > 0; count *= shape[d]) strides[d] = count;

    // Kernels move whole 32-byte blocks, and rely on the padding that torch-npu's allocator adds.
    const auto elements = static_cast<size_t>(count);
    std::vector<char> bytes((elements * dtype.size + 32 + 511) / 512 * 512);
    for (size_t i = 0; i < elements; ++i) {
      const uint64_t bits = encode(values[i % values.size()], dtype.code);
      std::memcpy(&bytes[i * dtype.size], &bits, std::min(dtype.size, sizeof bits));
    }
    void* memory = allocate(bytes.size());
    require("aclrtMemcpy", aclrtMemcpy(memory, bytes.size(), bytes.data(), bytes.size(),
                                       ACL_MEMCPY_HOST_TO_DEVICE));
    return aclCreateTensor(shape.data(), shape.size(), dtype.code, strides.data(), 0,
                           format_of_rank(shape.size()), &count, 1, memory);
  }

  Value make_value(const Argument& argument, const Trial& trial) {
    const auto values = numbers_in<double>(argument.values);
    switch (argument.kind) {
      case kNull: break;
      case kNumber:
      case kCubeMathType: return {nullptr, values[0]};
      case kString: return {const_cast<char*>(argument.values), 0};
      case kDType: return {nullptr, static_cast<double>(trial.dtype_of(argument).code)};
      case kInts: {
        const auto ints = numbers_in<int64_t>(argument.values);
        return own(aclCreateIntArray(ints.data(), ints.size()), aclDestroyIntArray);
      }
      case kBools: {
        const auto flags = std::make_unique<bool[]>(values.size());
        for (size_t i = 0; i < values.size(); ++i) flags[i] = values[i] != 0;
        return own(aclCreateBoolArray(flags.get(), values.size()), aclDestroyBoolArray);
      }
      case kFloats: {
        const std::vector<float> floats(values.begin(), values.end());
        return own(aclCreateFloatArray(floats.data(), floats.size()), aclDestroyFloatArray);
      }
      case kScalar: return own(make_scalar(values[0], trial.dtype_of(argument)), aclDestroyScalar);
      case kScalars: {
        std::vector<aclScalar*> members;
        members.reserve(values.size());
        for (double each : values) members.push_back(make_scalar(each, trial.dtype_of(argument)));
        return own(aclCreateScalarList(members.data(), members.size()), aclDestroyScalarList);
      }
      case kTensor:
        return own(make_tensor(argument.shapes, values, trial.dtype_of(argument)),
                   aclDestroyTensor);
      case kTensors: {
        std::vector<aclTensor*> members;
        std::istringstream shapes(std::string(argument.shapes) + ';');
        for (std::string dims; std::getline(shapes, dims, ';');) {
          members.push_back(make_tensor(dims, values, trial.dtype_of(argument)));
        }
        return own(aclCreateTensorList(members.data(), members.size()), aclDestroyTensorList);
      }
    }
    return {nullptr, 0};
  }

  std::vector<Value> values_;
  std::vector<std::function<void()>> cleanups_;
};

class Device {
 public:
  explicit Device(const Options& options) : options_(options) {
    require("aclInit", aclInit(nullptr));
    require("aclrtSetDevice", aclrtSetDevice(options.device));
    require("aclrtCreateStream", aclrtCreateStream(&stream_));
    const char* soc = aclrtGetSocName();
    soc_ = soc != nullptr ? soc : "";
    library_ = dlopen("libopapi.so", RTLD_LAZY);
    if (library_ == nullptr) throw Failure{"dlopen", -1, dlerror()};
  }

  std::string header_line() const {
    int32_t version[3] = {};
    aclrtGetVersion(&version[0], &version[1], &version[2]);
    std::ostringstream json;
    json << R"({"format":"foothill-chip-report","version":1,"soc":)" << json_string(soc_)
         << R"(,"runtime":")" << version[0] << '.' << version[1] << '.' << version[2] << R"("})";
    return json.str();
  }

  bool has(const Operator& op) const { return phase1(op) != nullptr && phase2(op) != nullptr; }

  Outcome run(const Trial& trial) const {
    try {
      Call call(trial, soc_);
      recent_message();  // Discards what earlier calls left.
      uint64_t size = 0;
      aclOpExecutor* executor = nullptr;
      const aclnnStatus status = trial.op.call(phase1(trial.op), call.values(), &size, &executor);
      Outcome outcome{status == 0 ? "ok" : "refused", status, recent_message()};
      if (status == 0) {
        void* workspace = size > 0 ? call.allocate(size) : nullptr;
        require(trial.op.name, phase2(trial.op)(workspace, size, executor, stream_));
        require("aclrtSynchronizeStreamWithTimeout",
                aclrtSynchronizeStreamWithTimeout(stream_, options_.timeout_seconds * 1000));
      }
      call.release();
      return outcome;
    } catch (const Failure& failure) {
      return {"failed", failure.status, failure.message};
    }
  }

  void close() const {
    aclrtDestroyStream(stream_);
    aclrtResetDevice(options_.device);
    aclFinalize();
  }

 private:
  using Phase2 = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

  void* phase1(const Operator& op) const {
    return dlsym(library_, (std::string(op.name) + "GetWorkspaceSize").c_str());
  }
  Phase2 phase2(const Operator& op) const {
    return reinterpret_cast<Phase2>(dlsym(library_, op.name));
  }

  const Options& options_;
  std::string soc_;
  aclrtStream stream_ = nullptr;
  void* library_ = nullptr;
};

// The child sends the report's header, and then a line for each trial: one of these marks, and the
// report's line if there is one.
constexpr char kContinues = '+';
constexpr char kExits = '.';

[[noreturn]] void run_trials(const Options& options, size_t first, int pipe) {
  try {
    const Device device(options);
    dprintf(pipe, "%s\n", device.header_line().c_str());
    for (size_t i = first; i < options.trials.size(); ++i) {
      const Trial& trial = options.trials[i];
      if (device.has(trial.op)) {
        const Outcome outcome = device.run(trial);
        // A device fault would fail later trials too, so they get a new process.
        const bool exits = outcome.result == "failed";
        dprintf(pipe, "%c%s\n", exits ? kExits : kContinues, trial.line(outcome).c_str());
        if (exits) _exit(0);
      } else if (trial.tried == 0) {
        dprintf(pipe, "%c{\"operator\":\"%s\",\"result\":\"absent\"}\n", kContinues, trial.op.name);
      } else {
        dprintf(pipe, "%c\n", kContinues);
      }
    }
    device.close();
    std::exit(0);
  } catch (const Failure& failure) {
    std::fprintf(stderr, "chip_probe: %s returned %d: %s\n", failure.function, failure.status,
                 failure.message.c_str());
    _exit(1);
  }
}

// ---- The parent, which never calls the runtime: an initialised runtime does not survive a fork

std::runtime_error system_failure(const std::string& what) {
  return std::runtime_error(what + ": " + std::strerror(errno));
}

class Child {
 public:
  Child(const Options& options, size_t first) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw system_failure("cannot make a pipe");
    pid_ = fork();
    if (pid_ < 0) throw system_failure("cannot start a process");
    if (pid_ == 0) {
      close(ends[0]);
      prctl(PR_SET_PDEATHSIG, SIGKILL);  // A hung child must not keep the device.
      const rlimit no_core_files{0, 0};
      setrlimit(RLIMIT_CORE, &no_core_files);
      run_trials(options, first, ends[1]);
    }
    close(ends[1]);
    pipe_ = ends[0];
  }

  // Returns false if the child has ended, or has sent nothing for that long.
  bool read_line(int seconds, std::string& line) {
    size_t end = 0;
    while ((end = unread_.find('\n')) == std::string::npos) {
      pollfd watched{pipe_, POLLIN, 0};
      const int ready = poll(&watched, 1, seconds * 1000);
      if (ready < 0 && errno == EINTR) continue;
      is_silent_ = ready == 0;
      char chunk[4096];
      const ssize_t size = ready > 0 ? read(pipe_, chunk, sizeof chunk) : 0;
      if (size <= 0) return false;
      unread_.append(chunk, static_cast<size_t>(size));
    }
    line = unread_.substr(0, end);
    unread_.erase(0, end + 1);
    return true;
  }

  // Ends the child, and describes its end. The status is the one that a shell would give.
  Outcome finish() const {
    kill(pid_, SIGKILL);
    int status = 0;
    waitpid(pid_, &status, 0);
    close(pipe_);
    if (WIFEXITED(status)) return {"crashed", WEXITSTATUS(status), "the process exited"};
    const int number = WTERMSIG(status);
    const bool hung = is_silent_ && number == SIGKILL;
    return {"crashed", 128 + number, hung ? "the call did not return" : strsignal(number)};
  }

 private:
  pid_t pid_ = -1;
  int pipe_ = -1;
  std::string unread_;
  bool is_silent_ = false;
};

class Report {
 public:
  explicit Report(const std::string& path) : path_(path), file_(std::fopen(path.c_str(), "we")) {
    if (file_ == nullptr) throw system_failure("cannot write " + path);
  }

  void add(const std::string& line) const {
    if (line.empty()) return;
    if (std::fprintf(file_, "%s\n", line.c_str()) < 0 || std::fflush(file_) != 0) {
      throw system_failure("cannot write " + path_);
    }
  }

 private:
  std::string path_;
  std::FILE* file_;
};

void show_progress(size_t done, size_t total) {
  constexpr size_t kTrialsPerLine = 25 * kDTypeCount;
  if (done % kTrialsPerLine != 0 && done != total) return;
  std::fprintf(stderr, "%zu of %zu operators\n", done / kDTypeCount, total / kDTypeCount);
}

void write_report(const Options& options) {
  // Longer than the child's own limit on a synchronisation, so that the child reports that itself.
  const int trial_seconds = 2 * options.timeout_seconds;
  const int start_seconds = std::max(trial_seconds, 120);
  const Report report(options.output);
  const size_t total = options.trials.size();
  for (size_t done = 0; done < total;) {
    Child child(options, done);
    std::string line;
    if (!child.read_line(start_seconds, line)) {
      throw std::runtime_error("cannot start on device " + std::to_string(options.device) + ": " +
                               child.finish().message);
    }
    if (done == 0) report.add(line);
    bool is_alive = true;
    do {
      const Trial& trial = options.trials[done];
      is_alive = child.read_line(trial_seconds, line);
      if (is_alive) {
        report.add(line.substr(1));
      } else {
        const Outcome outcome = child.finish();
        report.add(trial.line(outcome));
        std::fprintf(stderr, "%s with %s: %s\n", trial.op.name, kDTypes[trial.tried].name,
                     outcome.message.c_str());
      }
      show_progress(++done, total);
    } while (is_alive && line[0] == kContinues && done < total);
    if (is_alive) {
      child.read_line(trial_seconds, line);  // Gives it time to release the device.
      child.finish();
    }
  }
}

// ---- The command line

constexpr char kUsage[] =
    "Usage: chip_probe --output FILE [--device N] [--timeout SECONDS] [OPERATOR...]\n"
    "Tries aclnn operators with each dtype, and writes what the chip takes to FILE.\n"
    "  --device N         The NPU to use (default 0)\n"
    "  --timeout SECONDS  How long to wait for a kernel (default 60)\n"
    "  OPERATOR           Try only these, such as aclnnAbs or Abs\n";

int whole_number(const std::string& option, const std::string& text, int least, int most) {
  char* end = nullptr;
  const long number = std::strtol(text.c_str(), &end, 10);
  if (text.empty() || *end != '\0' || number < least || number > most) {
    throw std::invalid_argument(option + " must be a number from " + std::to_string(least) +
                                " to " + std::to_string(most) + ", not '" + text + "'");
  }
  return static_cast<int>(number);
}

std::vector<Trial> trials_of(const std::vector<std::string>& names) {
  const std::vector<Operator> operators = all_operators();
  std::vector<bool> is_wanted(operators.size(), names.empty());
  for (const std::string& name : names) {
    size_t i = 0;
    const std::string prefixed = "aclnn" + name;
    while (i < operators.size() && name != operators[i].name && prefixed != operators[i].name) ++i;
    if (i == operators.size()) throw std::invalid_argument("unknown operator '" + name + "'");
    is_wanted[i] = true;
  }
  std::vector<Trial> trials;
  for (size_t i = 0; i < operators.size(); ++i) {
    if (!is_wanted[i]) continue;
    for (size_t tried = 0; tried < kDTypeCount; ++tried) trials.push_back({operators[i], tried});
  }
  return trials;
}

Options parse_options(const std::vector<std::string>& words) {
  Options options;
  std::vector<std::string> names;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const auto value = [&] {
      if (++i == words.size()) throw std::invalid_argument(word + " needs a value");
      return words[i];
    };
    if (word == "--output") {
      options.output = value();
    } else if (word == "--device") {
      options.device = whole_number(word, value(), 0, 1023);
    } else if (word == "--timeout") {
      options.timeout_seconds = whole_number(word, value(), 1, 86400);
    } else if (word[0] == '-') {
      throw std::invalid_argument("unknown option '" + word + "'");
    } else {
      names.push_back(word);
    }
  }
  if (options.output.empty()) throw std::invalid_argument("--output is required");
  options.trials = trials_of(names);
  return options;
}

}  // namespace
}  // namespace probe

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (std::find(words.begin(), words.end(), "--help") != words.end()) {
    std::fputs(probe::kUsage, stdout);
    return 0;
  }
  try {
    probe::write_report(probe::parse_options(words));
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "chip_probe: %s\n%s", error.what(), probe::kUsage);
    return 2;
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "chip_probe: %s\n", error.what());
    return 1;
  }
}
