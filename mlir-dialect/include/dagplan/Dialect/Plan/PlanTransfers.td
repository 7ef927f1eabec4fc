// The attributes and ops of communication between ranks. PlanOps.td includes this.

def Plan_SummaryAttr
    : Plan_RecordAttr<"Summary", "summary", "::dagplan::MessageSummary"> {
  let summary = "The sends and receives of a rank planned apart";
  let description = "Its fields are those of `summary` in plan.json.";
}

def Plan_SendOp : Plan_AttributedOp<"send", inRank # acts> {
  let summary = "Marks the point from which `buffer` is ready to go to `peer`";
  let description = "`dagplan-plan-transfers` replaces it.";
  let arguments = (ins Plan_Buffer:$buffer, I64Attr:$peer, Plan_Tag:$tag);
  let assemblyFormat =
      "$buffer `:` type($buffer) `to` $peer `tag` $tag attr-dict";
}

def Plan_RecvOp : Plan_AttributedOp<"recv", inRank # acts> {
  let summary = "Marks the point by which `buffer` must have come from `peer`";
  let description = "`dagplan-plan-transfers` replaces it.";
  let arguments = (ins Plan_Buffer:$buffer, I64Attr:$peer, Plan_Tag:$tag);
  let assemblyFormat =
      "$buffer `:` type($buffer) `from` $peer `tag` $tag attr-dict";
}

def Plan_StagingAttr : Plan_Attr<"Staging", "staging"> {
  let summary = "The layout of the bytes that travel, and whether they need a copy";
  let description = [{
    With `copy` the sender fills the staging buffer, and with `staged` the bytes
    are there already. Neither the layout nor this choice has a default.

    ```mlir
    #plan.staging<dense, copy>
    #plan.staging<tile [4, 4], staged>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$tile,
                        "::dagplan::format::Fill":$fill);
  let assemblyFormat = ?;
  let hasCustomAssemblyFormat = 1;
}

def Plan_TransferAttr : Plan_Attr<"Transfer", "transfer"> {
  let summary = "The record of one array that goes from one rank to another";
  let description = [{
    The sender and the receiver refer to the same attribute.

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
    : Plan_AttributedOp<"message", inRank # [SameVariadicOperandSize]> {
  let summary = "Declares one end of a message";
  let description = [{
    Each record has two operands: the buffer that holds the array, and after
    `via` the arena buffer whose bytes travel. `reasons` says why each record has
    its staging. The op does nothing until it is started.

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
  let members = [{
    bool sends() { return getDirection() == "send"; }
  }];
  let hasVerifier = 1;
}

class Plan_MessageActionOp<string mnemonic> : Plan_Op<mnemonic, inRank # acts> {
  let arguments = (ins NoneType:$message);
  let assemblyFormat = "$message attr-dict";
  let hasVerifier = 1;
}

def Plan_StartOp : Plan_MessageActionOp<"start"> {
  let summary = "Posts a receive, or fills a send's staging buffers and sends";
}

def Plan_WaitOp : Plan_MessageActionOp<"wait"> {
  let summary = "Waits until a message has been sent, or has arrived and is unpacked";
}
