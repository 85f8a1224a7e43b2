#include "internal/machines.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <stdexcept>

#include "backend/cpu/execute.h"

namespace foothill::test {
namespace {

enum class Place : uint8_t { kAfterAPage, kBeforeAPage, kOffAlignment };

// Memory for one operand, between two unreadable pages.
class Arena {
 public:
  Arena() {
    void* mapping = mmap(nullptr, kSize + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    begin_ = static_cast<std::byte*>(mapping) + kPage;
    if (mapping == MAP_FAILED || mprotect(begin_, kSize, PROT_READ | PROT_WRITE) != 0) {
      throw std::bad_alloc();
    }
  }

  // Returns the address of the first element.
  std::byte* hold(const Tensor& tensor, Place place) {
    const int64_t size = std::ssize(tensor.bytes());
    if (size > kSize - 3 * kGuard) throw std::length_error(tensor.description());
    int64_t start = place == Place::kBeforeAPage ? kSize - size : 0;
    if (place == Place::kOffAlignment) start = kGuard + alignment_of(tensor.dtype());
    held_ = {begin_ + start, static_cast<size_t>(size)};
    guards_ = {std::span(begin_ + std::max<int64_t>(start - kGuard, 0), held_.data()),
               std::span(held_.data() + size, begin_ + std::min(start + size + kGuard, kSize))};
    for (const auto guard : guards_) std::memset(guard.data(), kGuardByte, guard.size());
    if (size > 0) std::memcpy(held_.data(), tensor.bytes().data(), size);
    return held_.data() + tensor.origin();
  }

  const std::byte* contents() const { return held_.data(); }

  bool holds(const Tensor& tensor) const {
    return held_.empty() || std::memcmp(held_.data(), tensor.bytes().data(), held_.size()) == 0;
  }

  bool guards_are_intact() const {
    return std::all_of(guards_.begin(), guards_.end(), [](std::span<std::byte> guard) {
      return std::count(guard.begin(), guard.end(), std::byte{kGuardByte}) == std::ssize(guard);
    });
  }

 private:
  static constexpr int64_t kPage = 64 * kKiB;  // The largest that a kernel may use.
  static constexpr int64_t kSize = 32 * kMiB;
  static constexpr int64_t kGuard = 256;
  static constexpr int kGuardByte = 0xA5;

  std::byte* begin_;
  std::span<std::byte> held_;
  std::array<std::span<std::byte>, 2> guards_;
};

// The output's comes first.
Arena& arena(size_t slot) {
  static std::array<Arena, 4> arenas;
  return arenas.at(slot);
}

struct Setup {
  cpu::Machine machine;
  Place place;
};

const std::vector<Setup>& setups() {
  static cpu::ThreadPool alone(1);
  static cpu::ThreadPool pair(2);
  static cpu::ThreadPool crowd(7);
  static const std::vector<Setup> all = [] {
    std::vector<Setup> list;
    for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
      list.push_back({{kernels, alone}, Place::kBeforeAPage});
      list.push_back({{kernels, pair}, Place::kOffAlignment});
      list.push_back({{kernels, crowd}, Place::kAfterAPage});
      // Without a cache, small operands take the paths of those that overflow it.
      list.push_back({{kernels, alone, 0}, Place::kBeforeAPage});
      list.push_back({{kernels, pair, 0}, Place::kOffAlignment});
    }
    return list;
  }();
  return all;
}

std::string describe(const Work& work, const Setup& setup) {
  std::string text = std::string("on ") + setup.machine.kernels.target + " with " +
                     std::to_string(setup.machine.pool.threads()) + " threads and " +
                     std::to_string(setup.machine.cache_bytes) + " bytes of cache, to " +
                     work.output.description();
  for (const Tensor* input : work.inputs) {
    text += input == &work.output ? ", in place" : ", from " + input->description();
  }
  return text + ": ";
}

// Leaves the output in its arena, and returns the step's fault.
std::optional<Error> run(const Work& work, const Setup& setup) {
  std::vector<const Tensor*> held;
  Addresses addresses;
  const auto view_of = [&](const Tensor& tensor) {
    if (tensor.is_constant()) {
      return View::of_constant(Scalar(tensor.dtype(), tensor.element(0)), tensor.shape());
    }
    const size_t slot = std::find(held.begin(), held.end(), &tensor) - held.begin();
    if (slot == held.size()) {
      held.push_back(&tensor);
      addresses.push_back(arena(slot).hold(tensor, setup.place));
    }
    View view;
    view.dtype = tensor.dtype();
    view.slot = slot;
    view.layout = tensor.layout();
    return view;
  };
  Plan plan;
  plan.add(work.primitive, view_of(work.output));
  size_t role = 0;
  for (const Tensor* input : work.inputs) plan.steps[0].set(++role, view_of(*input));

  std::optional<Error> fault;
  try {
    cpu::Arena arena;
    cpu::execute(setup.machine, plan, addresses, arena);
  } catch (const Error& error) {
    fault = error;
  }
  for (size_t slot = 0; slot < held.size(); ++slot) {
    EXPECT_TRUE(arena(slot).guards_are_intact()) << describe(work, setup) << "operand " << slot;
    EXPECT_TRUE(slot == 0 || arena(slot).holds(*held[slot])) << describe(work, setup) << slot;
  }
  return fault;
}

Tensor output_left_by(const Work& work) {
  Tensor output = work.output;
  std::copy_n(arena(0).contents(), output.bytes().size(), output.bytes().begin());
  return output;
}

std::string show(Number value) {
  std::array<char, 100> text{};
  std::snprintf(text.data(), text.size(), "%.20Lg%+.20Lgi", value.real, value.imag);
  return text.data();
}

// What is wrong with the output's elements, if anything.
std::optional<std::string> mismatch(const Work& work, const Tensor& expected, Match match) {
  const DType dtype = expected.dtype();
  for (int64_t i = 0; i < expected.count(); ++i) {
    const std::byte* element = arena(0).contents() + expected.byte_of(i);
    if (std::memcmp(element, expected.element(i), size_of(dtype)) == 0) continue;
    const Number got = decode(dtype, element);
    const Number wanted = expected.get(i);
    if (match == Match::kAnyNaN && category(dtype) >= Category::kFloat &&
        same_number(got.real, wanted.real) && same_number(got.imag, wanted.imag)) {
      continue;
    }
    std::string text =
        "element " + std::to_string(i) + " is " + show(got) + ", not " + show(wanted);
    for (const Tensor* input : work.inputs) {
      if (input->shape() == expected.shape()) text += "; input " + show(input->get(i));
    }
    return text;
  }
  return std::nullopt;
}

bool gaps_are_intact(const Work& work) {
  const Tensor& before = work.output;
  if (before.count() * size_of(before.dtype()) == std::ssize(before.bytes())) return true;
  return output_left_by(work).holding(before).bytes() == before.bytes();
}

}  // namespace

testing::AssertionResult gives(const Work& work, const Tensor& expected, Match match) {
  if (setups().empty()) return testing::AssertionFailure() << "no instruction set is supported";
  for (const Setup& setup : setups()) {
    const std::optional<Error> fault = run(work, setup);
    if (!fault && arena(0).holds(expected)) continue;
    std::optional<std::string> flaw = fault ? fault->what() : mismatch(work, expected, match);
    if (!flaw && !gaps_are_intact(work)) flaw = "bytes between the elements have changed";
    if (flaw) return testing::AssertionFailure() << describe(work, setup) + *flaw;
  }
  return testing::AssertionSuccess();
}

Tensor result_of(const Work& work) {
  EXPECT_FALSE(run(work, setups().at(0)).has_value());
  EXPECT_TRUE(gaps_are_intact(work));
  return output_left_by(work);
}

testing::AssertionResult faults(const Work& work, const std::string& cause) {
  for (const Setup& setup : setups()) {
    const Error fault = run(work, setup).value_or(Error(ACL_SUCCESS, "no fault"));
    if (fault.status() != ACL_ERROR_RT_VECTOR_CORE_EXCEPTION ||
        std::strstr(fault.what(), cause.c_str()) == nullptr || !gaps_are_intact(work)) {
      return testing::AssertionFailure() << describe(work, setup) + fault.what();
    }
  }
  return testing::AssertionSuccess();
}

void execute_plan(const Plan& plan, const Addresses& arguments) {
  cpu::Arena arena;
  cpu::execute(setups().at(0).machine, plan, arguments, arena);
}

std::vector<std::vector<uint64_t>> philox_words(math::RandomKey key, int64_t first_group,
                                                int64_t groups) {
  std::vector<std::vector<uint64_t>> results;
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    uint64_t* words = results.emplace_back(groups * math::kWordsPerGroup).data();
    kernels.philox(words, key, first_group, groups, nullptr, 0);
  }
  return results;
}

}  // namespace foothill::test
