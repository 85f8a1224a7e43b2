// What planners add steps with. It is a handle to a plan, with the dtype in which its formulas
// compute, and is passed by value. A function that returns a view has made a temporary for it.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "plan/plan.h"
#include "plan/views.h"

namespace foothill::ops {

class Fusion;

class PlanBuilder {
 public:
  using Inputs = std::initializer_list<View>;
  using Parameters = std::initializer_list<double>;

  explicit PlanBuilder(Plan& plan, DType dtype = DType::kF32) : plan_(&plan), dtype_(dtype) {}

  DType dtype() const { return dtype_; }
  PlanBuilder in(DType dtype) const { return PlanBuilder(*plan_, dtype); }

  // Any primitive, as Plan::add takes it. The reference lasts until the next step is added.
  template <class... Views>
  Step& add(const Primitive& primitive, const View& out, const Views&... inputs) const {
    return plan_->add(primitive, out, inputs...);
  }
  template <class... Views>
  View add_temporary(const Primitive& primitive, DType dtype, const Dims& shape,
                     const Views&... inputs) const {
    View out = empty(dtype, shape);
    add(primitive, out, inputs...);
    return out;
  }

  View constant(double value) const;
  View empty(DType dtype, const Dims& shape) const { return plan_->temporary(dtype, shape); }
  View empty(const Dims& shape) const { return empty(dtype_, shape); }
  // Its dimensions lie in memory in the same order as the model's.
  View empty_like(const View& model) const;
  View full(const Dims& shape, double value) const;
  // These two are i64. The first has each element's row-major position.
  View arange(const Dims& shape) const;
  View literal(std::vector<int64_t> values) const;

  View clone(const View& source, DType dtype) const;
  View clone(const View& source) const { return clone(source, dtype_); }
  // These copy the source only if they must.
  View cast(const View& source, DType dtype) const {
    return source.dtype == dtype ? source : clone(source, dtype);
  }
  View cast(const View& source) const { return cast(source, dtype_); }
  View reshape(const View& source, const Dims& shape) const;
  View flatten(const View& source) const { return reshape(source, {source.count()}); }

  // Has `write` fill `out`, or `update` change it, through a view of another shape.
  void write_reshaped(const View& out, const Dims& shape,
                      FunctionRef<void(const View&)> write) const;
  void update_reshaped(const View& out, const Dims& shape,
                       FunctionRef<void(const View&)> update) const;

  // Inputs broadcast.
  void store(const View& out, const View& source) const;
  void store(const View& out, Formula formula, Inputs inputs, Parameters parameters = {}) const;
  View map(Formula formula, Inputs inputs, Parameters parameters = {}) const;
  // In the Map's own dtype, and the shape of the first input.
  template <class... Views>
  View map(const Map& map, const View& first, const Views&... others) const {
    return add_temporary(map, map.dtype, first.shape(), first, broadcast(others, first.shape())...);
  }
  // One step for all the formulas that `describe` names.
  void fuse(FunctionRef<void(Fusion&)> describe) const;

  // The last `rank` dimensions become ones of size 1.
  View reduce(Reduce::Kind kind, const View& source, size_t rank = 1) const;
  View sum(const View& source, size_t rank = 1) const {
    return reduce(Reduce::Kind::kSum, source, rank);
  }
  // Along the last dimension, in i64.
  View cumsum(const View& source) const;
  // The operands have the same batch shape.
  View matmul(const View& a, const View& b) const;

  // An operand of a loop, and the dimension that has its items. Without one, it is used whole.
  struct Items {
    View view;
    std::optional<size_t> dim;
  };
  using Views = std::span<const View>;
  // Adds the steps for one range of items. It runs again at each launch, so it must own what it
  // captures, and may use no views but those that it is given.
  using Body = std::function<void(PlanBuilder, Views outputs, Views inputs)>;

  // The items are independent. The back end cuts them into ranges, so that the body's temporaries
  // stay small. The first output has their number.
  void for_each_range(const std::vector<Items>& outputs, const std::vector<Items>& inputs,
                      Body body) const;
  // One item at a time, in order. The outputs are temporaries, which the inputs may overlap.
  void for_each_in_order(const std::vector<Items>& outputs, const std::vector<Items>& inputs,
                         Body body) const;

 private:
  void loop(bool is_sequential, const std::vector<Items>& outputs, const std::vector<Items>& inputs,
            Body body) const;

  Plan* plan_;
  DType dtype_;
};

// The formulas of one FusedMap. Its outputs have one shape, to which its inputs broadcast.
class Fusion {
 public:
  struct Value {
    bool is_input;
    size_t number;
  };

  Value load(const View& input);
  Value map(Formula formula, std::initializer_list<Value> operands,
            PlanBuilder::Parameters parameters = {});
  void store(const View& out, Value value) { outputs_.emplace_back(out, value); }

 private:
  friend class PlanBuilder;

  explicit Fusion(DType dtype) : dtype_(dtype) {}

  DType dtype_;
  std::vector<View> inputs_;
  std::vector<std::pair<Map, SmallVector<Value, 4>>> operations_;
  std::vector<std::pair<View, Value>> outputs_;
};

// The longest of the first `rank` dimensions.
size_t longest_dim(const Dims& shape, size_t rank);

}  // namespace foothill::ops
