// Turns NumPy's elementwise functions into instructions, with every conversion
// made explicit.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"
#include "dagplan/Rules/Ufuncs.h"

namespace dagplan::importer {

using rules::PythonScalar;

/// A subexpression: an instruction, or a literal that has no dtype yet.
using Term = std::variant<dag::InstrId, PythonScalar>;

/// Builds the loop that Rules/Ufuncs.h chooses for each operation. The methods
/// throw an Error where NumPy raises.
class UfuncBuilder {
public:
  explicit UfuncBuilder(dag::ExprBuilder &builder) : builder(builder) {}

  /// Gives a literal the dtype that `numpy.asarray` would.
  dag::InstrId asArray(const Term &term);
  dag::InstrId astype(const Term &term, DType dtype);
  dag::InstrId truth(const Term &term) { return convert(term, DType::Bool); }
  /// Converts as a ufunc does, which refuses a literal that does not fit.
  dag::InstrId convert(const Term &term, DType dtype);

  Term apply(dag::Opcode op, const Term &a);
  Term apply(dag::Opcode op, const Term &a, const Term &b);
  dag::InstrId where(const Term &condition, const Term &a, const Term &b);

private:
  rules::Argument argumentOf(const Term &term) const;
  DType typeOf(const Term &term) const {
    return rules::typeOf(argumentOf(term));
  }
  dag::InstrId compareIntegers(dag::Opcode op, DType type, const Term &a,
                               const Term &b);
  dag::InstrId power(const Term &base, const Term &exponent, DType type);
  dag::InstrId build(dag::Opcode op, DType type, const Term &a, const Term &b);

  dag::ExprBuilder &builder;
};

} // namespace dagplan::importer
