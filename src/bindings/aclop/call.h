// One call of a legacy operator: its inputs, outputs and attributes, as planners want them.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "ops/common/checks.h"
#include "plan/argument.h"
#include "runtime/legacy_descriptors.h"

namespace foothill::aclop {

using ops::MaybeTensor;
using ops::PlanBuilder;
using ops::refuse;
using ops::Tensor;
using ops::Tensors;

class Call;

// An input, an output, an attribute or a literal. A conversion throws if the value is absent, or
// cannot be had in that form. A tensor joins the plan's arguments when it is first converted.
class Value {
 public:
  struct Absent {};
  struct Port {
    bool is_output;
    size_t number;
  };
  using Numbers = std::vector<Scalar>;
  using Content = std::variant<Absent, Port, Tensor, Tensors, Numbers, std::string>;

  Value(Call* call, const char* name, Content content, bool is_output = false)
      : call_(call), name_(name), content_(std::move(content)), is_output_(is_output) {}
  // NOLINTBEGIN(google-explicit-constructor): declarations write literals as they are.
  Value() : Value(nullptr, "an argument", Absent{}) {}
  Value(int number) : Value(int64_t{number}) {}
  Value(int64_t number) : Value(nullptr, "a number", Numbers{Scalar::of(number)}) {}
  Value(double number) : Value(nullptr, "a number", Numbers{Scalar::of(number)}) {}
  Value(const char* text) : Value(nullptr, "a text", std::string(text)) {}
  Value(const Dims& numbers);
  // NOLINTEND(google-explicit-constructor)

  const char* name() const { return name_; }
  Call& call() const { return *call_; }
  bool exists() const { return !std::holds_alternative<Absent>(content_); }
  bool is_text() const { return std::holds_alternative<std::string>(content_); }
  bool is_output() const { return is_output_; }
  // Other elements in this one's place.
  Value with(const View& elements) const {
    return {call_, name_, with_view(Tensor(name_, Scalar()), elements), is_output_};
  }
  // For an input or an output of the call.
  const Port& port() const { return std::get<Port>(present()); }

  // These two do not make it an argument.
  Dims shape() const;
  DType dtype() const;

  Tensor tensor() const;
  MaybeTensor maybe_tensor() const { return exists() ? MaybeTensor(tensor()) : std::nullopt; }
  Tensors tensors() const { return std::get<Tensors>(present()); }
  // The data decides the size of `dim`.
  ops::DynamicTensor dynamic(size_t dim = 0) const;

  Numbers numbers() const;
  Tensor scalar() const;
  MaybeTensor maybe_scalar() const { return exists() ? MaybeTensor(scalar()) : std::nullopt; }
  Dims integers() const;
  std::vector<float> floats() const;
  int64_t integer() const { return scalar().constant.as<int64_t>(); }
  double real() const { return scalar().constant.as<double>(); }
  bool flag() const { return integer() != 0; }
  std::string text() const;

 private:
  const Content& present() const;

  Call* call_;
  const char* name_;
  Content content_;
  bool is_output_;
};

class Call {
 public:
  // `type` is a literal.
  Call(const char* type, const LegacyCall& call) : call_(call) { plan_.name = type; }

  PlanBuilder builder() { return PlanBuilder(plan_); }

  Value input(size_t number);
  Value inputs_from(size_t first);
  Value output(size_t number);
  Value attribute(const char* name, const Value& fallback = {});

  // Adds steps after all others, in the reverse order of these calls.
  void at_end(std::function<void()> add_steps) { last_steps_.push_back(std::move(add_steps)); }

  // Whether the two are the same bytes, in a plain format.
  bool coincide(const Value& input, const Value& output) const;
  // Elements anywhere in the storage. A plain format has no need of the others.
  Tensor strided(const Value& value, const Layout& layout, int64_t offset);

  // For a type to which dimensions have meanings. Refuses NHWC and the like.
  void require_channels_first() const;

  // Refuses what the type has not read or written, and queues the plan.
  void launch();

 private:
  friend class Value;
  using Port = Value::Port;

  const LegacyArgument& argument_at(Port port) const {
    return (port.is_output ? call_.outputs : call_.inputs)[port.number];
  }
  bool is_on_host(Port port) const;
  Value port_value(Port port);
  DType dtype_at(Port port) const;
  Dims shape_at(Port port) const;
  Value::Numbers numbers_at(Port port) const;
  Tensor tensor_at(Port port);
  Tensor from_host(Port port);
  Tensor from_blocks(Port port);
  Tensor add_argument(Port port, const Layout& layout, int64_t offset);
  void refuse_unread() const;
  void require_output_dtype();

  const LegacyCall& call_;
  Plan plan_;
  Arguments arguments_;
  std::map<std::pair<bool, size_t>, Tensor> tensors_;
  std::set<size_t> read_inputs_;
  std::set<size_t> written_outputs_;
  std::set<std::string_view> read_attributes_;
  std::vector<std::function<void()>> last_steps_;
  std::vector<std::pair<size_t, ops::DynamicTensor>> dynamic_outputs_;
};

}  // namespace foothill::aclop
