// An interpreter of expressions, which works on blocks of elements to amortize
// its dispatch.

#include "dagplan/Compiler/Scalar/Evaluate.h"

#include "dagplan/Compiler/Scalar/Arithmetic.h"
#include "dagplan/Compiler/Scalar/Scopes.h"

#include <bit>
#include <cstring>

using namespace dagplan::dag;

namespace dagplan::scalar {
namespace {

/// Calls `function` with a value of the C++ type that stores `dtype`.
template <typename Function>
auto withStorageType(DType dtype, Function function) {
  switch (dtype) {
  case DType::Int8:
    return function(int8_t{});
  case DType::Int16:
    return function(int16_t{});
  case DType::Int32:
    return function(int32_t{});
  case DType::Bool:
  case DType::UInt8:
    return function(uint8_t{});
  case DType::UInt16:
    return function(uint16_t{});
  case DType::UInt32:
    return function(uint32_t{});
  case DType::Float32:
    return function(float{});
  case DType::Float64:
    return function(double{});
  default:
    return function(int64_t{});
  }
}

template <typename T>
int64_t load(llvm::StringRef bytes, int64_t position) {
  T value;
  std::memcpy(&value, bytes.begin() + position * sizeof(T), sizeof(T));
  if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<int64_t>(static_cast<double>(value));
  else
    return value;
}

template <typename T>
void store(char *bytes, int64_t position, int64_t encoded) {
  auto value = static_cast<T>(encoded);
  if constexpr (std::is_floating_point_v<T>)
    value = static_cast<T>(std::bit_cast<double>(encoded));
  std::memcpy(bytes + position * sizeof(T), &value, sizeof(T));
}

/// Runs each instruction on a block of consecutive elements at a time.
class BlockEvaluator {
public:
  BlockEvaluator(const Expr &expr, llvm::ArrayRef<int64_t> shape,
                 llvm::ArrayRef<ConstantArray> operands, int64_t maxWork)
      : expr(expr), scopes(expr), shape(shape), operands(operands),
        size(llvm::product_of(shape)), block(std::min<int64_t>(size, 512)),
        workLeft(maxWork), values((expr.instrs.size() + shape.size()) * block) {
  }

  std::optional<std::string> run() {
    DType dtype = expr.root().type;
    std::string bytes(size * itemSize(dtype), '\0');
    for (int64_t first = 0; first < size; first += block) {
      count = std::min(block, size - first);
      setIndices(first);
      for (InstrId id = 0; id < expr.instrs.size(); ++id)
        if (scopes.levelOf(id) < 0 && !compute(id))
          return std::nullopt;
      const int64_t *results = row(expr.results.front()).data();
      withStorageType(dtype, [&]<typename T>(T) {
        for (int64_t k = 0; k < count; ++k)
          store<T>(bytes.data(), first + k, results[k]);
      });
    }
    return bytes;
  }

private:
  llvm::MutableArrayRef<int64_t> row(size_t id) {
    return {&values[id * block], static_cast<size_t>(count)};
  }
  llvm::MutableArrayRef<int64_t> indexRow(size_t axis) {
    return row(expr.instrs.size() + axis);
  }

  void setIndices(int64_t first) {
    for (auto [axis, extent] : llvm::enumerate(shape)) {
      int64_t stride = llvm::product_of(shape.drop_front(axis + 1));
      int64_t index = first / stride % extent;
      int64_t left = stride - first % stride;
      for (int64_t &value : indexRow(axis)) {
        value = index;
        if (--left == 0) {
          left = stride;
          index = index + 1 == extent ? 0 : index + 1;
        }
      }
    }
  }

  void read(const Instr &instr, llvm::MutableArrayRef<int64_t> results) {
    const ConstantArray &array = operands[instr.imm];
    llvm::fill(results, 0);
    if (array.bytes.empty())
      return;
    for (auto [axis, extent] : llvm::enumerate(array.shape)) {
      llvm::ArrayRef<int64_t> indices =
          instr.op == Opcode::At
              ? row(instr.args[axis])
              : indexRow(axis + shape.size() - array.shape.size());
      // Clamping broadcasts an axis of extent 1. It also keeps in bounds the
      // elements whose reduction has already ended.
      for (size_t k = 0; k < results.size(); ++k)
        results[k] = results[k] * extent +
                     std::clamp<int64_t>(indices[k], 0, extent - 1);
    }
    withStorageType(array.dtype, [&]<typename T>(T) {
      for (int64_t &result : results)
        result = load<T>(array.bytes, result);
    });
  }

  bool reduce(const Instr &instr, llvm::MutableArrayRef<int64_t> results) {
    InstrId var = instr.args[0];
    Scopes::Body body = scopes.bodyOf(var, instr.args[1]);
    llvm::MutableArrayRef<int64_t> counters = row(var);
    llvm::ArrayRef<int64_t> ends = row(expr[var].args[1]);
    llvm::copy(row(expr[var].args[0]), counters.begin());
    llvm::fill(results, reductionIdentity(Opcode(instr.imm), instr.type).imm);
    // A kernel spreads a long sum over many accumulators, and a single float32
    // would lose far more precision, so this one is a double. Both float types
    // have the same encoding.
    DType running =
        isFloat(instr.type) && mayReorder(instr) ? DType::Float64 : instr.type;
    std::vector<int64_t> combined(count);
    while (!std::ranges::equal(counters, ends, std::greater_equal<>())) {
      workLeft -= count;
      if (workLeft < 0 ||
          !llvm::all_of(
              body.inside, [&](InstrId id) { return compute(id); }) ||
          !apply(Opcode(instr.imm), running, running,
                 {results.data(), row(instr.args[1]).data()}, combined))
        return false;
      for (int64_t k = 0; k < count; ++k)
        if (counters[k] < ends[k]) {
          results[k] = combined[k];
          ++counters[k];
        }
    }
    return running == instr.type ||
           apply(Opcode::Cast, instr.type, running, {results.data()}, results);
  }

  bool compute(InstrId id) {
    const Instr &instr = expr[id];
    workLeft -= count;
    if (workLeft < 0 || isComplex(instr.type))
      return false;
    switch (instr.op) {
    case Opcode::Const:
      llvm::fill(row(id), instr.imm);
      return true;
    case Opcode::Index:
      llvm::copy(indexRow(instr.imm), row(id).begin());
      return true;
    case Opcode::Operand:
    case Opcode::At:
      read(instr, row(id));
      return true;
    case Opcode::Reduce:
      return reduce(instr, row(id));
    default:
      llvm::SmallVector<const int64_t *, 3> args;
      for (InstrId arg : instr.args)
        args.push_back(row(arg).data());
      return apply(instr.op, instr.type, expr[instr.args.back()].type, args,
                   row(id));
    }
  }

  const Expr &expr;
  Scopes scopes;
  llvm::ArrayRef<int64_t> shape;
  llvm::ArrayRef<ConstantArray> operands;
  int64_t size, block, workLeft, count = 0;
  /// This has a row of `block` values for each instruction, and then one for
  /// the index of each axis.
  std::vector<int64_t> values;
};

/// Returns how many instructions one element takes. If the bounds of a loop are
/// not constants, each instruction counts once.
double knownWork(const Expr &expr) {
  auto work = static_cast<double>(expr.instrs.size());
  for (auto [id, instr] : llvm::enumerate(expr.instrs))
    if (instr.op == Opcode::Var && !constantExtent(expr, id))
      return work;
  Scopes scopes(expr);
  for (auto [id, instr] : llvm::enumerate(expr.instrs))
    if (instr.op == Opcode::Reduce)
      work +=
          scopes.tripsOf(id) * double(*constantExtent(expr, instr.args[0])) *
          double(1 + scopes.bodyOf(instr.args[0], instr.args[1]).inside.size());
  return work;
}

} // namespace

int64_t ConstantArray::element(int64_t position) const {
  assert(!isComplex(dtype));
  return withStorageType(
      dtype, [&]<typename T>(T) { return load<T>(bytes, position); });
}

std::optional<std::string> evaluate(const Expr &expr,
                                    llvm::ArrayRef<int64_t> shape,
                                    llvm::ArrayRef<ConstantArray> operands,
                                    int64_t maxWork) {
  if (double(llvm::product_of(shape)) * knownWork(expr) > double(maxWork))
    return std::nullopt;
  return BlockEvaluator(expr, shape, operands, maxWork).run();
}

} // namespace dagplan::scalar
