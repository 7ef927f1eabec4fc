// The plan dialect itself, and the classes from which its attributes are made.

#ifndef DAGPLAN_PLAN_BASE_TD
#define DAGPLAN_PLAN_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Plan_Dialect : Dialect {
  let name = "plan";
  let cppNamespace = "::dagplan::plan";
  let summary = "Buffers and the actions on them, as plan.json gives them";
  let description = [{
    A buffer is a dense, static `memref`. The ops of a `plan.rank` run in order,
    once for each step. A kernel is an attribute, so equal kernels are one
    kernel, whichever groups and ranks launch them.

    A finished module holds every decision of the planner. An op's attribute
    that has the name of a field of plan.json becomes that field. Only the
    compiled kernels, and the machine that they are for, are added on emission.

    The dialect puts these attributes on ops that are not its own:

    | attribute | on | holds |
    |---|---|---|
    | `plan.checkpoint` | the module | a `#plan.job_checkpoint` |
    | `plan.summary` | the module of a rank planned apart | a `#plan.summary` |
    | `plan.rank_checkpoint` | `dag.rank` | the `checkpoint` of its future `plan.rank` |
    | `plan.whole_shape` | a send or receive of an array of layout tiles | the shape of the untiled array |
  }];
  let dependentDialects = ["::dagplan::dag::DagDialect"];
  let discardableAttrs = (ins "JobCheckpointAttr":$checkpoint,
      "SummaryAttr":$summary, "RankCheckpointAttr":$rank_checkpoint,
      "::mlir::DenseI64ArrayAttr":$whole_shape);
  let hasOperationAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
}

class Plan_Attr<string name, string keyword> : AttrDef<Plan_Dialect, name> {
  let mnemonic = keyword;
  let assemblyFormat = "`<` struct(params) `>`";
}

// An attribute that holds a struct of the plan format as it is. It prints as a
// dictionary of the struct's fields, so a new field needs no edit here.
class Plan_RecordAttr<string name, string keyword, string struct>
    : Plan_Attr<name, keyword> {
  let parameters = (ins AttrParameter<"Hashed<" # struct # ">", "",
                                      "const Hashed<" # struct # "> &">:$hashed);
  let assemblyFormat = ?;
  let hasCustomAssemblyFormat = 1;
  let extraClassDefinition = [{
    ::mlir::Attribute $cppClass::parse(::mlir::AsmParser &parser, ::mlir::Type) {
      return parseRecord<$cppClass>(parser);
    }
    void $cppClass::print(::mlir::AsmPrinter &printer) const {
      printer << "<" << toAttribute(::mlir::Builder(getContext()), toRecord()) << ">";
    }
  }];
  let extraClassDeclaration =
      "const " # struct # " &toRecord() const { return getHashed().record; }";
}

#endif
