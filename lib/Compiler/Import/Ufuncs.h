#pragma once

#include "PythonScalar.h"

namespace dagplan::importer {

/// A subexpression: an instruction, or a weak literal that has no dtype yet.
using Term = std::variant<dag::InstrId, PythonScalar>;

/// Picks the loop that NumPy 2 would run for each operation, and builds it with
/// explicit conversions. Throws an Error where NumPy raises.
class Ufuncs {
public:
  explicit Ufuncs(dag::ExprBuilder &builder) : builder(builder) {}

  /// `numpy.asarray`: a weak literal takes its default dtype.
  dag::InstrId asArray(const Term &term);
  dag::InstrId astype(const Term &term, DType dtype);
  dag::InstrId truth(const Term &term) { return convert(term, DType::Bool); }

  /// What Python spells as an operator, which it applies itself to two
  /// literals.
  Term applyOperator(dag::Opcode op, const Term &a, const Term &b);
  dag::InstrId applyBinary(dag::Opcode op, const Term &a, const Term &b);
  Term applyUnary(dag::Opcode op, const Term &a);
  dag::InstrId where(const Term &condition, const Term &a, const Term &b);

private:
  dag::InstrId convert(const Term &term, DType dtype);
  DType typeOf(const Term &term) const;
  DType commonType(const Term &a, const Term &b) const;
  DType atan2Type(const Term &a, const Term &b) const;
  dag::InstrId compare(dag::Opcode op, const Term &a, const Term &b);
  dag::InstrId compareAcrossSigns(dag::Opcode op, const Term &a, const Term &b);
  dag::InstrId power(const Term &base, const Term &exponent, DType type);
  dag::InstrId build(dag::Opcode op, DType type, const Term &a, const Term &b);

  dag::ExprBuilder &builder;
};

} // namespace dagplan::importer
