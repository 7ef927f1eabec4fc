// The pass that turns each rank into a function on tensors, and the pipeline
// that prepares a graph for it.

#include "MapExporter.h"
#include "dagplan/Compiler/Conversion/Linalg/Passes.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"
#include "dagplan/Compiler/Transforms/Graph/Passes.h"
#include "dagplan/Support/Fail.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::upstream {
#define GEN_PASS_DEF_CONVERTTOLINALG
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Conversion/Linalg/Passes.h.inc"

namespace {

LogicalResult checkExportable(dag::MapOp map) {
  const Expr &expr = exprOf(map);
  for (const Instr &instr : expr.instrs) {
    Opcode op = instr.op == Opcode::Reduce ? Opcode(instr.imm) : instr.op;
    if (hasTrait(op, rules::Structural))
      continue;
    if (DType type = expr[instr.args.back()].type; !canExport(op, type))
      return map.emitError("MLIR's ")
             << (isComplex(type) ? "complex" : "math")
             << " dialect has no op for " << opcodeName(op);
  }
  return success();
}

class RankExporter {
public:
  explicit RankExporter(dag::RankOp rank)
      : rank(rank), builder(rank.getLoc(), rank) {}

  LogicalResult run() {
    function = func::FuncOp::create(builder, concat("rank", rank.getRank()),
                                    builder.getFunctionType({}, {}));
    builder.setInsertionPointToStart(function.addEntryBlock());
    for (Operation &node : *rank.getBody()) {
      builder.setLoc(node.getLoc());
      auto map = dyn_cast<dag::MapOp>(node);
      if (map && failed(checkExportable(map)))
        return failure();
      if (!llvm::TypeSwitch<Operation *, bool>(&node)
               .Case<dag::InputOp, dag::StepOp, dag::ConstantOp, dag::MapOp,
                     dag::UpdateOp, dag::CheckOp, dag::OutputsOp>(
                   [&](auto known) {
                     add(known);
                     return true;
                   })
               .Default(false))
        return node.emitOpError("has no form in linalg");
    }
    return success();
  }

private:
  DictionaryAttr named(Attribute name) {
    return builder.getDictionaryAttr({{dag::nameMark.name, name}});
  }

  void addArgument(Value array, DictionaryAttr marks) {
    tensors.map(array, function.front().addArgument(tensorTypeOf(array),
                                                    array.getLoc()));
    argumentNames.push_back(marks);
  }
  void add(dag::InputOp op) { addArgument(op, named(op.getNameAttr())); }
  void add(dag::StepOp op) {
    NamedAttrList marks(named(builder.getStringAttr(dag::stepMark.name)));
    marks.set(dag::stepMark.name, builder.getUnitAttr());
    addArgument(op, marks.getDictionary(op.getContext()));
  }
  void add(dag::MapOp op) {
    tensors.map(op.getResult(), exportMap(builder, op, tensors));
  }

  void add(dag::ConstantOp op) {
    StringRef bytes = op.getData().getBytes();
    RankedTensorType type = tensorTypeOf(op);
    // MLIR does not store booleans as one byte each.
    auto values =
        dag::dtypeOf(op) == DType::Bool
            ? DenseElementsAttr::get(
                  type, ArrayRef(SmallVector<bool>(bytes.begin(), bytes.end())))
            : DenseElementsAttr::getFromRawBuffer(type,
                                                  {bytes.data(), bytes.size()});
    tensors.map(op.getResult(), arith::ConstantOp::create(builder, values));
  }

  void add(dag::UpdateOp op) {
    ArrayRef<int64_t> rows = dag::shapeOf(op.getRows());
    auto axis = int64_t(op.getAxis());
    Value zero = arith::ConstantIndexOp::create(builder, 0);
    Value start = exportOperation(
        builder, Opcode::Cast, DType::Int64, dag::dtypeOf(op.getStart()),
        tensor::ExtractOp::create(
            builder, tensors.lookup(op.getStart()),
            SmallVector<Value>(dag::shapeOf(op.getStart()).size(), zero))
            .getResult());
    Value last = arith::ConstantIntOp::create(
        builder, dag::shapeOf(op)[axis] - rows[axis], 64);
    cf::AssertOp::create(
        builder,
        arith::CmpIOp::create(builder, arith::CmpIPredicate::ule, start, last),
        dag::describeNode(op.getLoc()) + ": the start is out of range");
    SmallVector<OpFoldResult> offsets(rows.size(), builder.getIndexAttr(0));
    offsets[axis] =
        arith::IndexCastOp::create(builder, builder.getIndexType(), start)
            .getResult();
    tensors.map(
        op.getResult(),
        tensor::InsertSliceOp::create(
            builder, tensors.lookup(op.getRows()),
            tensors.lookup(op.getInput()), offsets,
            getAsIndexOpFoldResult(builder.getContext(), rows),
            SmallVector<OpFoldResult>(rows.size(), builder.getIndexAttr(1))));
  }

  void add(dag::CheckOp op) {
    Value yes = arith::ConstantIntOp::create(builder, 1, 1);
    Value holds = tensor::FromElementsOp::create(
        builder, RankedTensorType::get({}, builder.getI1Type()), yes);
    auto all = linalg::ReduceOp::create(
        builder, tensors.lookup(op.getFailed()), holds,
        llvm::to_vector(llvm::seq(std::ssize(dag::shapeOf(op.getFailed())))),
        [&](OpBuilder &, Location, ValueRange args) {
          Value passes = arith::XOrIOp::create(builder, args[0], yes);
          linalg::YieldOp::create(
              builder,
              arith::AndIOp::create(builder, args[1], passes).getResult());
        });
    cf::AssertOp::create(
        builder,
        tensor::ExtractOp::create(builder, all.getResult(0), ValueRange()),
        concat(dag::describeNode(op.getLoc()), ": ", op.getMessage()));
  }

  void add(dag::OutputsOp op) {
    auto results = llvm::map_to_vector(
        op.getValues(), [&](Value array) { return tensors.lookup(array); });
    func::ReturnOp::create(builder, results);
    function.setType(builder.getFunctionType(
        function.front().getArgumentTypes(), TypeRange(ValueRange(results))));
    function.setAllArgAttrs(argumentNames);
    function.setAllResultAttrs(llvm::map_to_vector(
        op.getNames(), [&](Attribute name) { return named(name); }));
  }

  dag::RankOp rank;
  ImplicitLocOpBuilder builder;
  func::FuncOp function;
  IRMapping tensors;
  SmallVector<DictionaryAttr> argumentNames;
};

struct ConvertToLinalgPass : impl::ConvertToLinalgBase<ConvertToLinalgPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registerDialects(registry);
  }

  void runOnOperation() override {
    for (auto rank : getOperation().getOps<dag::RankOp>())
      if (failed(RankExporter(rank).run()))
        return signalPassFailure();
    for (Operation &op : llvm::make_early_inc_range(getOperation()))
      if (isa<dag::RankOp, dag::FunctionOp, dag::KernelOp>(op))
        op.erase();
  }
};

} // namespace

void registerDialects(DialectRegistry &registry) {
  registry
      .insert<arith::ArithDialect, cf::ControlFlowDialect,
              complex::ComplexDialect, func::FuncDialect, linalg::LinalgDialect,
              math::MathDialect, scf::SCFDialect, tensor::TensorDialect>();
}

void registerPasses() {
  registerLinalgPasses();
  PassPipelineRegistration<>(
      "dagplan-to-linalg", "From a graph to linalg, tensor, arith and math",
      [](OpPassManager &passes) {
        passes.addPass(createInlineCallsPass());
        OpPassManager &ranks = passes.nest<dag::RankOp>();
        ranks.addPass(createLowerEinsums());
        ranks.addPass(createLowerToMaps());
        ranks.addPass(createSimplify());
        passes.addPass(createConvertToLinalg());
      });
}

} // namespace dagplan::upstream
