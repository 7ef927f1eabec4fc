// Uses the rules in a program that links no LLVM. The importer's tests compare
// them with NumPy in full.

#include "dagplan/Rules/ArrayOps.h"
#include "dagplan/Rules/EinsumSpec.h"
#include "dagplan/Rules/Indexing.h"
#include "dagplan/Rules/Ufuncs.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Error.h"

#include <gtest/gtest.h>

#include <sstream>

namespace dagplan::rules {
namespace {

using Extents = std::vector<int64_t>;

std::string describeResult(const ArrayType &type) {
  return describeArray(type.dtype, type.shape);
}

TEST(Rules, OpcodesKeepTheNumbersThatCheckpointsHash) {
  std::istringstream released(
      "const index operand at var reduce cast select add sub mul div floordiv "
      "mod pow min max atan2 shl shr and or xor eq ne lt le neg not abs isnan "
      "real imag conj sqrt sin cos tan asin acos atan sinh cosh tanh exp log "
      "log10 muladd bitcast floor ceil trunc round sign copysign nextafter "
      "signbit isinf isfinite log1p expm1 log2 exp2 cbrt hypot erf asinh acosh "
      "atanh fmod complex");
  int number = 0;
  for (std::string name; released >> name; ++number)
    EXPECT_EQ(findOpcode(&OpcodeInfo::name, name), Opcode(number)) << name;
}

TEST(Rules, NoTwoOpcodesShareAName) {
  for (auto column :
       {&OpcodeInfo::name, &OpcodeInfo::graphName, &OpcodeInfo::ufunc})
    for (const OpcodeInfo &row : opcodeTable)
      EXPECT_EQ(findOpcode(column, row.*column),
                (row.*column).empty() ? std::nullopt : std::optional(row.op));
}

TEST(Rules, APythonScalarTakesTheArraysDType) {
  EXPECT_EQ(chooseLoop(Opcode::Mul, DType::Float32, 0.5).resultType,
            DType::Float32);
  EXPECT_EQ(chooseLoop(Opcode::Mul, DType::Int8, 0.5).resultType,
            DType::Float64);
  EXPECT_THROW(chooseLoop(Opcode::Shl, DType::Int8, 0.5), Error);
}

TEST(Rules, AnEllipsisBroadcasts) {
  Extents a{5, 1, 2, 3}, b{7, 3, 4};
  std::array<TypeRef, 2> inputs{{{DType::Int16, a}, {DType::Float32, b}}};
  std::string spec = normaliseEinsumSpec("...ij, ...jk", inputs);
  EXPECT_EQ(spec, "ABij,Bjk->ABik");
  EXPECT_EQ(describeResult(inferEinsum(inputs, spec)), "float32[5, 7, 2, 4]");
}

TEST(Rules, AResultWithTooManyAxesIsRefused) {
  Extents ones(maxAxes, 1);
  std::array<TypeRef, 2> operands{{{DType::Bool, ones}, {DType::Int8, ones}}};
  std::vector<IndexEntry> index(maxAxes, Slice{0, 1, 1});
  EXPECT_EQ(inferIndex(operands, index).shape.size(), ones.size());
  index.back() = IndexArray{1};
  EXPECT_THROW(inferIndex(operands, index), Error);
  EXPECT_THROW(inferStack(operands, 0), Error);
}

} // namespace
} // namespace dagplan::rules
