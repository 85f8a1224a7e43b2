#include "bindings/aclop/call.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/boundary.h"
#include "base/float_mode.h"
#include "bindings/aclop/types.h"
#include "ops/common/blocked.h"
#include "runtime/chip_limits.h"
#include "runtime/launch.h"

namespace foothill::aclop {
namespace {

// They repeat what the descriptions say, or choose among an NPU's kernels.
constexpr auto kIgnoredAttributes = std::to_array<std::string_view>(
    {"N", "dtype", "is_training", "use_locking", "validate_indices"});

// A plan's names must last for ever.
const char* name_of(Value::Port port) {
  constexpr size_t kNamed = 32;
  static const auto names = [] {
    std::array<std::array<char, 12>, 2 * kNamed> all{};
    for (size_t i = 0; i < all.size(); ++i) {
      fmt::format_to(all[i].data(), "{} {}", i < kNamed ? "input" : "output", i % kNamed);
    }
    return all;
  }();
  if (port.number >= kNamed) return port.is_output ? "a later output" : "a later input";
  return names[port.number + (port.is_output ? kNamed : 0)].data();
}

// The dimensions of a plain format, in order. Empty if it does not name them.
std::string_view letters_of(int format) {
  switch (format) {
    case ACL_FORMAT_NCHW: return "NCHW";
    case ACL_FORMAT_NHWC: return "NHWC";
    case ACL_FORMAT_HWCN: return "HWCN";
    case ACL_FORMAT_NCDHW: return "NCDHW";
    case ACL_FORMAT_NDHWC: return "NDHWC";
    default: return "";
  }
}

// For `permuted`. Empty unless both name the same `rank` dimensions.
Dims order_between(std::string_view from, std::string_view to, size_t rank) {
  Dims order;
  if (from.size() != rank || to.size() != rank) return order;
  for (const char letter : to) order.push_back(static_cast<int64_t>(from.find(letter)));
  return order;
}

Dims permuted_shape(const Dims& shape, const Dims& order) {
  Dims result;
  for (const int64_t dim : order) result.push_back(shape[dim]);
  return result;
}

}  // namespace

Value Call::port_value(Port port) {
  const size_t count = (port.is_output ? call_.outputs : call_.inputs).size();
  if (port.number >= count || argument_at(port).tensor->dtype == ACL_DT_UNDEFINED) {
    return {this, name_of(port), Value::Absent{}};
  }
  return {this, name_of(port), port, port.is_output};
}

Value Call::input(size_t number) {
  read_inputs_.insert(number);
  return port_value({false, number});
}

Value Call::inputs_from(size_t first) {
  Tensors list;
  for (size_t i = first; i < call_.inputs.size(); ++i) list.push_back(input(i).tensor());
  return {this, "the inputs", list};
}

Value Call::output(size_t number) {
  written_outputs_.insert(number);
  return port_value({true, number});
}

Value Call::attribute(const char* name, const Value& fallback) {
  read_attributes_.insert(name);
  const auto found = call_.attributes.find(name);
  if (found == call_.attributes.end()) {
    return fallback.exists() ? fallback : Value(this, name, Value::Absent{});
  }
  return std::visit([&](const auto& given) { return Value(this, name, given); }, found->second);
}

bool Call::is_on_host(Port port) const {
  const LegacyTensor& tensor = *argument_at(port).tensor;
  return !port.is_output && (tensor.is_on_host || tensor.constant);
}

DType Call::dtype_at(Port port) const {
  const int number = argument_at(port).tensor->dtype;
  const std::optional<DType> dtype = from_acl(number);
  if (!dtype || size_of(*dtype) == 0) {
    refuse("{} has dtype {}; it must be an aclDataType of numbers", name_of(port), number);
  }
  return *dtype;
}

Dims Call::shape_at(Port port) const {
  const Dims& shape = argument_at(port).tensor->shape;
  if (shape.size() > kUsualMaxRank ||
      std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    refuse("{} has shape {}; it must have at most {} sizes, and none may be negative",
           name_of(port), to_string(shape), kUsualMaxRank);
  }
  ops::checked_count(shape, name_of(port));
  return shape;
}

Value::Numbers Call::numbers_at(Port port) const {
  if (!is_on_host(port)) {
    refuse("{} is in device memory; give it aclSetTensorConst, or the placement ACL_MEMTYPE_HOST",
           name_of(port));
  }
  const auto& [tensor, buffer] = argument_at(port);
  const std::span<const std::byte> bytes =
      tensor->constant ? std::span<const std::byte>(*tensor->constant)
                       : std::span(static_cast<const std::byte*>(buffer.data),
                                   buffer.data != nullptr ? buffer.size : 0);
  const DType dtype = dtype_at(port);
  const int64_t count = element_count(shape_at(port));
  if (!kElementTypes.contains(dtype) || std::ssize(bytes) / size_of(dtype) < count) {
    refuse("{} has {} bytes on the host; they must hold {} elements of {}, which kernels must know",
           name_of(port), bytes.size(), count, name(dtype));
  }
  Value::Numbers numbers;
  numbers.reserve(count);
  for (int64_t i = 0; i < count; ++i) numbers.emplace_back(dtype, &bytes[i * size_of(dtype)]);
  return numbers;
}

// The plan keeps the bytes.
Tensor Call::from_host(Port port) {
  const DType dtype = dtype_at(port);
  const Value::Numbers numbers = numbers_at(port);
  const size_t size = size_of(dtype);
  std::vector<int64_t> words((numbers.size() * size + 7) / 8);
  for (size_t i = 0; i < numbers.size(); ++i) {
    std::memcpy(reinterpret_cast<std::byte*>(words.data()) + i * size, numbers[i].data(), size);
  }
  Tensor tensor = with_view(Tensor(name_of(port), Scalar()), builder().literal(std::move(words)));
  tensor.dtype = dtype;
  tensor.layout = Layout::row_major(shape_at(port));
  return tensor;
}

Tensor Call::add_argument(Port port, const Layout& layout, int64_t offset) {
  const DType dtype = dtype_at(port);
  const DataBuffer& buffer = argument_at(port).buffer;
  const Range reach = layout.reach();
  const Range bytes = reach.empty() ? Range{}
                                    : Range{(offset + reach.begin) * size_of(dtype),
                                            (offset + reach.end) * size_of(dtype)};
  if (bytes.begin < 0 || static_cast<uint64_t>(bytes.end) > buffer.size) {
    refuse(
        "{} spans the bytes [{}, {}) of a buffer of {}; its description and its buffer must agree",
        name_of(port), bytes.begin, bytes.end, buffer.size);
  }
  const auto slot = static_cast<uint32_t>(arguments_.size());
  arguments_.emplace_back(name_of(port), !port.is_output, port.is_output, dtype,
                          static_cast<std::byte*>(buffer.data), bytes);
  Tensor tensor(name_of(port), dtype, slot, bytes.empty() ? 0 : offset, layout);
  for (size_t d = 0; d < tensor.rank(); ++d) {
    if (bytes.empty() || tensor.shape()[d] == 1) tensor.layout.strides[d] = 0;
  }
  return tensor;
}

Tensor Call::from_blocks(Port port) {
  const LegacyTensor& described = *argument_at(port).tensor;
  const Dims shape = shape_at(port);
  const Dims& stored = described.stored_shape;
  // Images and weights are blocked by their dimensions' meanings, and matrices by their positions.
  const std::string_view own = letters_of(described.format);
  const std::string_view usual = shape.size() == 5 ? "NCDHW" : "NCHW";
  const bool is_matrix = described.stored_format == ACL_FORMAT_FRACTAL_NZ;
  const Dims order = order_between(is_matrix ? "" : own, usual, shape.size());
  const Dims whole = order.empty() ? shape : permuted_shape(shape, order);
  const int64_t block = stored.size() >= 4 && stored != shape ? stored.back() : 0;
  const Blocking blocking = blocking_of(name_of(port), described.stored_format, whole,
                                        dtype_at(port), block, ACLNN_ERR_PARAM_INVALID);
  if (block != 0 &&
      ops::checked_count(stored, name_of(port)) != element_count(blocking.storage_shape)) {
    refuse("{} has shape {} and the storage's shape {}; its format makes that {}", name_of(port),
           to_string(shape), to_string(stored), to_string(blocking.storage_shape));
  }
  const Tensor storage = add_argument(port, Layout::row_major({element_count(blocking.padded)}), 0);
  const ops::Blocked blocked(builder(), blocking, storage);
  if (port.is_output) {
    at_end([this, blocked] {
      if (!ops::writes_temporary(plan_, blocked.store().inputs[0].slot)) return;
      blocked.clear_padding(builder());
      plan_.steps.push_back(blocked.store());
    });
  } else {
    blocked.load(builder());
  }
  const View elements = blocked.elements(whole);
  return with_view(storage, order.empty()
                                ? elements
                                : permuted(elements, order_between(usual, own, shape.size())));
}

Tensor Call::tensor_at(Port port) {
  const std::pair key(port.is_output, port.number);
  if (const auto found = tensors_.find(key); found != tensors_.end()) return found->second;
  const auto make = [&] {
    if (is_on_host(port)) return from_host(port);
    const LegacyTensor& described = *argument_at(port).tensor;
    const Dims shape = shape_at(port);
    // A vector of channels lies in NC1HWC0 as it does anywhere, and clients only relabel it.
    const bool is_relabelled = described.stored_format == ACL_FORMAT_NC1HWC0 && shape.size() == 1 &&
                               described.stored_shape.size() < 5;
    if (is_private_format(described.stored_format) && !is_relabelled) return from_blocks(port);
    if (!is_relabelled && !ops::is_plain_format(described.stored_format) &&
        described.stored_format != ACL_FORMAT_UNDEFINED) {
      refuse("{} has format {}, which is unknown", name_of(port), described.stored_format);
    }
    const std::string_view own = letters_of(described.format);
    const std::string_view stored = letters_of(described.stored_format);
    const Dims order = order_between(own, stored, shape.size());
    if (order.empty()) return add_argument(port, Layout::row_major(shape), 0);
    const Tensor storage = add_argument(port, Layout::row_major(permuted_shape(shape, order)), 0);
    return with_view(storage, permuted(storage, order_between(stored, own, shape.size())));
  };
  return tensors_.emplace(key, make()).first->second;
}

bool Call::coincide(const Value& input, const Value& output) const {
  const auto& [from, source] = argument_at(input.port());
  const auto& [to, target] = argument_at(output.port());
  return source.data == target.data && from->dtype == to->dtype && !is_on_host(input.port()) &&
         !is_private_format(from->stored_format) && !is_private_format(to->stored_format);
}

Tensor Call::strided(const Value& value, const Layout& layout, int64_t offset) {
  const Port port = value.port();
  const auto fits = [](int64_t number) { return number >= 0 && number < (int64_t{1} << 40); };
  double reach = 0;
  for (size_t d = 0; d < std::min(layout.rank(), layout.strides.size()); ++d) {
    reach += static_cast<double>(layout.shape[d]) * static_cast<double>(layout.strides[d]);
  }
  if (layout.strides.size() != layout.rank() || layout.rank() > kUsualMaxRank || !fits(offset) ||
      !std::ranges::all_of(layout.shape, fits) || !std::ranges::all_of(layout.strides, fits) ||
      reach > 0x1p48) {
    refuse(
        "a view of {} has shape {}, strides {} and offset {}; they must be at most {} pairs of "
        "sizes and strides within its storage",
        value.name(), to_string(layout.shape), to_string(layout.strides), offset, kUsualMaxRank);
  }
  ops::checked_count(layout.shape, value.name());
  if (!is_on_host(port) && !is_private_format(argument_at(port).tensor->stored_format)) {
    return add_argument(port, layout, offset);
  }
  if (port.is_output)
    refuse("{} has a private format; a view of it cannot be written", value.name());
  const Tensor whole = value.tensor();
  Tensor view = with_view(whole, builder().clone(whole, whole.dtype));
  if (layout.count() > 0 && offset + layout.reach().end > whole.count()) {
    refuse("a view of {} leaves its {} elements", value.name(), whole.count());
  }
  view.layout = layout;
  view.offset = layout.count() > 0 ? offset : 0;
  return view;
}

void Call::require_channels_first() const {
  for (const bool is_output : {false, true}) {
    for (size_t i = 0; i < (is_output ? call_.outputs : call_.inputs).size(); ++i) {
      const Port port{is_output, i};
      const LegacyTensor& tensor = *argument_at(port).tensor;
      const std::string_view letters = letters_of(tensor.format);
      if (letters.size() == tensor.shape.size() && !letters.empty() && !letters.starts_with("NC")) {
        fail({Misuse::Kind::kMissingMode, name_of(port)}, ACLNN_ERR_PARAM_INVALID,
             "{} has the format {}; its channels must be its second dimension", name_of(port),
             letters);
      }
    }
  }
}

// What a type does not read may select a mode that Foothill lacks.
void Call::refuse_unread() const {
  const auto refuse_mode = [](const char* name) {
    fail({Misuse::Kind::kMissingMode, name}, ACLNN_ERR_PARAM_INVALID,
         "{} is given; Foothill lacks the mode that it selects", name);
  };
  for (size_t i = 0; i < call_.inputs.size(); ++i) {
    if (call_.inputs[i].tensor->dtype != ACL_DT_UNDEFINED && !read_inputs_.contains(i)) {
      refuse_mode(name_of({false, i}));
    }
  }
  for (size_t i = 0; i < call_.outputs.size(); ++i) {
    if (call_.outputs[i].tensor->dtype != ACL_DT_UNDEFINED && !written_outputs_.contains(i)) {
      refuse("{} is given, but this type does not write it; leave it out", name_of({true, i}));
    }
  }
  for (const auto& [name, value] : call_.attributes) {
    if (!name.starts_with('_') && !read_attributes_.contains(name) &&
        std::ranges::find(kIgnoredAttributes, name) == kIgnoredAttributes.end()) {
      refuse_mode(name.c_str());
    }
  }
}

void Call::require_output_dtype() {
  const Value wanted = attribute("dst_type");
  if (!wanted.exists() || call_.outputs.empty()) return;
  if (wanted.integer() != call_.outputs[0].tensor->dtype) {
    refuse("dst_type is {}; it must be the aclDataType of output 0, {}", wanted.integer(),
           call_.outputs[0].tensor->dtype);
  }
}

void Call::launch() {
  require_output_dtype();
  refuse_unread();
  while (!last_steps_.empty()) {
    const std::function<void()> add_steps = std::move(last_steps_.back());
    last_steps_.pop_back();
    add_steps();
  }
  if (are_calls_judged()) {
    std::vector<chips::TypedArgument> typed;
    for (const Argument& argument : arguments_) typed.push_back({argument.name, argument.dtype});
    enforce_chip_limits({chips::kLegacyOperator, typed, {}});
  }
  plan_.finish();
  foothill::launch(plan_, arguments_, {nullptr, 0, false}, call_.stream);
  if (call_.synchronize == nullptr) return;
  call_.synchronize(call_.stream);
  for (const auto& [number, output] : dynamic_outputs_) {
    LegacyTensor& described = *call_.outputs[number].tensor;
    described.shape[output.dim] = std::max<int64_t>(*output.size, 0);
    described.stored_shape = described.shape;
  }
}

}  // namespace foothill::aclop

extern "C" FOOTHILL_SHARED foothill::RunLegacyOperator foothill_run_legacy_operator;

void foothill_run_legacy_operator(const foothill::LegacyCall& given) {
  using namespace foothill;
  const std::string_view wanted = given.type;
  const std::span<const aclop::Type> all = aclop::types();
  const auto type = std::ranges::lower_bound(
      all, wanted, {}, [](const aclop::Type& each) { return std::string_view(each.name); });
  if (type == all.end() || type->name != wanted) {
    fail(
        {Misuse::Kind::kMissingOperator, given.type}, ACL_ERROR_OP_NOT_FOUND,
        "Foothill lacks the legacy operator {}. A framework asks for one when an aclnn operator is "
        "missing, or when JIT compilation or private formats are switched on",
        foothill::quoted(wanted));
  }
  const StandardFloatMode mode;
  aclop::Call call(type->name, given);
  try {
    type->plan(call);
    call.launch();
  } catch (const Error& error) {
    if (error.status() != ACLNN_ERR_PARAM_INVALID) throw;
    fail(error.misuse(), ACL_ERROR_INVALID_PARAM, "{}: {}", type->name, error.what());
  }
}
