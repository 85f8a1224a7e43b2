// Arithmetic on the values of one fused step, written as expressions, and its derivatives.
#pragma once

#include <optional>
#include <vector>

#include "math/formula_list.h"
#include "ops/common/plan_builder.h"

namespace foothill::aclop {

class Tape {
 public:
  struct Term {
    Tape* tape;
    size_t number;
  };

  Tape(ops::PlanBuilder builder, ops::Fusion& fusion) : builder_(builder), fusion_(fusion) {}

  Term load(const View& view) { return add({fusion_.load(view), std::nullopt, {}}); }
  Term number(double value) { return load(builder_.constant(value)); }
  Term map(Formula formula, Term a) {
    return add({fusion_.map(formula, {value_of(a)}), formula, {a.number, a.number}});
  }
  Term map(Formula formula, Term a, Term b) {
    return add({fusion_.map(formula, {value_of(a), value_of(b)}), formula, {a.number, b.number}});
  }
  // No derivative passes through it.
  Term select(Term condition, Term a, Term b) {
    return add({fusion_.map(Formula::kWhere, {value_of(condition), value_of(a), value_of(b)}),
                std::nullopt,
                {}});
  }
  // The same value, through which no derivative passes.
  Term detached(Term term) { return add({value_of(term), std::nullopt, {}}); }
  void store(const View& out, Term term) { fusion_.store(out, value_of(term)); }

  // The gradient of each term so far, by its number, given that of `result`.
  std::vector<Term> gradients(Term result, Term gradient);

 private:
  struct Node {
    ops::Fusion::Value value;
    std::optional<Formula> formula;
    std::array<size_t, 2> operands;
  };

  Term add(const Node& node) {
    nodes_.push_back(node);
    return {this, nodes_.size() - 1};
  }
  ops::Fusion::Value value_of(Term term) const { return nodes_[term.number].value; }

  ops::PlanBuilder builder_;
  ops::Fusion& fusion_;
  std::vector<Node> nodes_;
};

using Term = Tape::Term;

inline Term operator+(Term a, Term b) { return a.tape->map(Formula::kAdd, a, b); }
inline Term operator-(Term a, Term b) { return a.tape->map(Formula::kSub, a, b); }
inline Term operator*(Term a, Term b) { return a.tape->map(Formula::kMul, a, b); }
inline Term operator/(Term a, Term b) { return a.tape->map(Formula::kDiv, a, b); }
inline Term operator+(Term a, double b) { return a + a.tape->number(b); }
inline Term operator*(Term a, double b) { return a * a.tape->number(b); }
inline Term larger(Term a, Term b) { return a.tape->map(Formula::kMaximum, a, b); }
inline Term smaller(Term a, Term b) { return a.tape->map(Formula::kMinimum, a, b); }

inline std::vector<Term> Tape::gradients(Term result, Term gradient) {
  std::vector<std::optional<Term>> sums(nodes_.size());
  sums[result.number] = gradient;
  const auto pass = [&](Term to, Term share) {
    std::optional<Term>& sum = sums[to.number];
    sum = sum ? *sum + share : share;
  };
  for (size_t i = result.number + 1; i-- > 0;) {
    const Node node = nodes_[i];
    const std::optional<Term> sum = sums[i];
    if (!sum || !node.formula) continue;
    const Term own{this, i};
    const Term a{this, node.operands[0]};
    const Term b{this, node.operands[1]};
    switch (*node.formula) {
      case Formula::kAdd: pass(a, *sum), pass(b, *sum); break;
      case Formula::kSub: pass(a, *sum), pass(b, map(Formula::kNeg, *sum)); break;
      case Formula::kMul: pass(a, *sum * b), pass(b, *sum * a); break;
      case Formula::kDiv: pass(a, *sum / b), pass(b, map(Formula::kNeg, *sum * own / b)); break;
      case Formula::kAtan: pass(a, *sum / (a * a + 1)); break;
      default: {  // The maximum or the minimum.
        const Term share = *sum * map(Formula::kEq, own, a);
        pass(a, share);
        pass(b, *sum - share);
      }
    }
  }
  const Term zero = number(0);
  std::vector<Term> all;
  all.reserve(sums.size());
  for (const std::optional<Term>& sum : sums) all.push_back(sum.value_or(zero));
  return all;
}

}  // namespace foothill::aclop
