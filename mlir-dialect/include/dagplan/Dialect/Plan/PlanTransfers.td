// The attributes and ops of planned transfers. PlanOps.td includes this.

def Plan_StagingAttr : AttrDef<Plan_Dialect, "Staging"> {
  let mnemonic = "staging";
  let summary = "The layout of the bytes that travel, and who puts them there";
  let description = [{
    Both halves are always written. With `copy` the sender fills the staging
    buffer, and with `staged` it is filled already.

    ```mlir
    #plan.staging<dense, copy>
    #plan.staging<tile [4, 4], staged>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$tile,
                        "::dagplan::format::Fill":$fill);
  let hasCustomAssemblyFormat = 1;
}

def Plan_TransferAttr : Plan_Attr<"Transfer", "transfer"> {
  let summary = "The record of one array's way from one rank to another";
  let description = [{
    Both ranks name the same attribute.

    ```mlir
    #plan.transfer<id = 7, src = 0, dst = 1, tag = "u", array = memref<8x8xf32>,
                   staging = <dense, staged>, message = 2, offset = 0, bytes = 256>
    ```
  }];
  let parameters = (ins "int64_t":$id, "int64_t":$src, "int64_t":$dst,
      "::mlir::Attribute":$tag, "::mlir::Type":$array, "StagingAttr":$staging,
      "int64_t":$message, "int64_t":$offset, "int64_t":$bytes);
  let builders = [AttrBuilder<(ins "const ::dagplan::format::Transfer &":$record)>];
  let extraClassDeclaration = "::dagplan::format::Transfer toRecord() const;";
  let genVerifyDecl = 1;
}

def Plan_MessageOp
    : Plan_Op<"message", [HasParent<"RankOp">, SameVariadicOperandSize]> {
  let summary = "Declares one end of a message";
  let description = [{
    For each record it has the buffer with the value, and after `via` the arena
    buffer whose bytes travel. It does nothing until it is started.

    ```mlir
    %m = plan.message "send" channel 0 [#transfer](%u) via (%bytes)
        : (memref<8x8xf32>) via (memref<256xui8>)
    plan.start %m
    plan.wait %m
    ```
  }];
  let arguments = (ins StrAttr:$direction, I64Attr:$channel,
      TypedArrayAttrBase<Plan_TransferAttr, "transfer records">:$records,
      Variadic<Plan_Buffer>:$arrays, Variadic<Plan_Buffer>:$staged,
      OptionalAttr<StrArrayAttr>:$reasons);
  let results = (outs NoneType:$result);
  let assemblyFormat = [{
    $direction `channel` $channel $records `` `(` $arrays `)` `via` ` ` `(` $staged `)`
    attr-dict `:` `(` type($arrays) `)` `via` ` ` `(` type($staged) `)`
  }];
  let extraClassDeclaration = [{
    bool sends() { return getDirection() == "send"; }
  }];
  let hasVerifier = 1;
}

class Plan_MessageActionOp<string mnemonic> : Plan_Op<mnemonic> {
  let arguments = (ins NoneType:$message);
  let assemblyFormat = "$message attr-dict";
}

def Plan_StartOp : Plan_MessageActionOp<"start"> {
  let summary = "Posts a receive, or fills a send's staging buffers and sends";
}

def Plan_WaitOp : Plan_MessageActionOp<"wait"> {
  let summary = "Waits until a message has gone, or has come and is unpacked";
}
