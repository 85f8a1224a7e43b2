// non-finite: an operator makes a NaN or an infinity out of finite inputs.
#pragma once

#include <memory>
#include <optional>

#include "check/region.h"
#include "check/rules/values.h"

namespace foothill::check {

// Tells deliberate overflows by the launches around them. Under the checker's lock.
class LossScaling {
 public:
  // Whether the calling thread's launch may overflow on purpose. Call it for every launch.
  bool excuses_launch();

 private:
  bool is_in_use_ = false;
};

// Reads one launch's floats, in its stream's order and without the checker's lock.
class FiniteCheck {
 public:
  // Null if the launch computes no float. `backend` takes the program's addresses.
  static std::shared_ptr<FiniteCheck> of(const work::Launch& launch, const Caller& launcher,
                                         Backend& backend);

  // Inputs are read only after a bad output has been found, but for those that it replaces.
  bool overwrites_inputs() const { return !overwritten_.empty(); }
  void before_launch();
  std::optional<Observation> after_launch();
  bool wrote_non_finite() const { return wrote_non_finite_; }

 private:
  struct Tensor {
    const char* name;
    DType dtype;
    std::byte* data;  // Of the first element.
    Layout layout;
    Region region() const;
  };

  struct Contents {
    bool has_non_finite = false;
    bool has_lowest = false;  // The lowest finite value of its type, with which masks are filled.

    void add(const Contents& other);
  };

  FiniteCheck(const Caller& launcher, Backend& backend) : launcher_(launcher), backend_(backend) {}

  void add_parameters(const Step& step);
  void add_constant(const Scalar& value);
  Contents scan(const Tensor& tensor) const;
  std::optional<Observation> find_first(const Tensor& output) const;
  // Calls `read` with the address at which the host can read the tensor's first element.
  void with_readable(const Tensor& tensor, FunctionRef<void(const std::byte*)> read) const;

  Caller launcher_;
  Backend& backend_;
  std::vector<Tensor> outputs_;
  std::vector<Tensor> overwritten_;
  std::vector<Tensor> kept_;
  Contents inputs_;
  bool wrote_non_finite_ = false;
};

}  // namespace foothill::check
