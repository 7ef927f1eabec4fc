// Hashes what a rank's graph computes. Checkpoints store this hash, so its
// value for a given graph must not change between releases.

#include "TraceStates.h"

#include "dagplan/Support/Hash.h"

using namespace mlir;

namespace dagplan::checkpoint {
namespace {

template <typename T>
Hash hashWords(const SmallVectorImpl<T> &words) {
  return hashBytes(
      {reinterpret_cast<const char *>(words.data()), words.size_in_bytes()});
}

/// An op's hash covers its inherent attributes, its types and its operands'
/// hashes. Ids, labels, layouts and the order of nodes therefore do not count.
class GraphHasher {
public:
  explicit GraphHasher(const SymbolTable &symbols) : symbols(symbols) {}

  Hash run(dag::RankOp rank) {
    // A sum does not depend on the order of its terms.
    Hash sum = 0;
    for (Operation &op : rank.getBody()->without_terminator()) {
      Hash hash = hashOp(&op);
      ops[&op] = hash;
      if (isa<dag::SendOp>(op))
        sum += hash;
    }
    dag::OutputsOp outputs = rank.getOutputs();
    for (auto [name, value] :
         llvm::zip(outputs.getNames(), outputs.getValues()))
      sum += hashWords(
          SmallVector<Hash, 2>{hashAttr(name), ops.at(value.getDefiningOp())});
    return sum;
  }

private:
  Hash hashOp(Operation *op) {
    SmallVector<Hash, 8> words{hashAttr(op->getName().getIdentifier())};
    NamedAttrList attrs;
    // Most ops are maps, for which this is quicker than listing attributes by
    // name.
    if (auto map = dyn_cast<dag::MapOp>(op))
      words.push_back(hashAttr(map.getExprAttr()));
    else
      op->getName().populateInherentAttrs(op, attrs);
    for (NamedAttribute attr : attrs)
      words.push_back(hashAttr(attr.getValue()));
    for (Value operand : op->getOperands())
      words.push_back(ops.at(operand.getDefiningOp()));
    for (Value result : op->getResults())
      if (isa<RankedTensorType>(result.getType())) {
        words.push_back(static_cast<Hash>(dag::dtypeOf(result)));
        llvm::append_range(words, dag::shapeOf(result));
      }
    return hashWords(words);
  }

  Hash hashAttr(Attribute attr) {
    if (auto known = attrHashes.find(attr); known != attrHashes.end())
      return known->second;
    Hash hash = computeHash(attr);
    return attrHashes[attr] = hash;
  }

  Hash computeHash(Attribute attr) {
    if (auto text = dyn_cast<StringAttr>(attr))
      return hashBytes(text.strref());
    if (auto data = dyn_cast<dag::DataAttr>(attr))
      return hashBytes(data.getBytes());
    SmallVector<int64_t, 64> words;
    auto append = [&](Attribute part) {
      Hash hash = hashAttr(part);
      words.append({int64_t(hash), int64_t(hash >> 64)});
    };
    if (auto expr = dyn_cast<dag::ExprAttr>(attr)) {
      for (const dag::Instr &instr : expr.getValue().instrs) {
        words.append({int64_t(instr.op), int64_t(instr.type), instr.imm,
                      instr.imag, int64_t(instr.args.size())});
        llvm::append_range(words, instr.args);
      }
    } else if (auto number = dyn_cast<IntegerAttr>(attr)) {
      words.push_back(number.getValue().getSExtValue());
    } else if (auto numbers = dyn_cast<DenseI64ArrayAttr>(attr)) {
      llvm::append_range(words, numbers.asArrayRef());
    } else if (auto list = dyn_cast<ArrayAttr>(attr)) {
      llvm::for_each(list, append);
    } else if (auto symbol = dyn_cast<FlatSymbolRefAttr>(attr)) {
      auto kernel = symbols.lookup<dag::KernelOp>(symbol.getAttr());
      append(kernel.getSourceAttr());
      append(kernel.getEntryAttr());
      if (dag::GpuVersionAttr onGpu = kernel.getGpuVersion();
          onGpu && onGpu.getSource())
        append(onGpu.getSource());
    }
    return hashWords(words);
  }

  const SymbolTable &symbols;
  DenseMap<Operation *, Hash> ops;
  DenseMap<Attribute, Hash> attrHashes;
};

} // namespace

std::string hashGraph(dag::RankOp rank, const SymbolTable &symbols) {
  return toHex(GraphHasher(symbols).run(rank));
}

} // namespace dagplan::checkpoint
