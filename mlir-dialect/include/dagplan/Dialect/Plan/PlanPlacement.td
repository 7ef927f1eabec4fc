// The attributes of a plan for several devices. PlanOps.td includes this.

def Plan_DevicesAttr : Plan_Attr<"Devices", "devices"> {
  let summary = "The grid of a rank's GPUs, and the size of their pages";
  let description = [{
    ```mlir
    #plan.devices<[2, 2], page_bytes 2097152>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$grid, "int64_t":$pageBytes);
  let assemblyFormat = "`<` `[` $grid `]` `,` `page_bytes` $pageBytes `>`";
  let genVerifyDecl = 1;
}

def Plan_PagesAttr : Plan_Attr<"Pages", "pages"> {
  let summary = "A run of consecutive pages on one device";
  let description = [{
    These are two pages on device 1, of which the first is page 4:

    ```mlir
    #plan.pages<4 + 2 on 1>
    ```
  }];
  let parameters = (ins "int64_t":$first, "int64_t":$count, "int64_t":$device);
  let assemblyFormat = "`<` $first `+` $count `on` $device `>`";
  let builders = [AttrBuilder<(ins "const ::dagplan::format::PageRun &":$run),
      "return $_get($_ctxt, run.first, run.count, run.device);">];
  let extraClassDeclaration = [{
    ::dagplan::format::PageRun toRecord() const {
      return {getFirst(), getCount(), getDevice()};
    }
  }];
}

def Plan_PageRuns : TypedArrayAttrBase<Plan_PagesAttr, "list of #plan.pages">;

def Plan_PlacementAttr : Plan_Attr<"Placement", "placement"> {
  let summary = "How a buffer is divided among devices, and where its pages lie";
  let description = [{
    The spec is empty if one device owns the whole buffer. `local` counts the
    bytes that lie on the device that the spec gives their element.

    ```mlir
    #plan.placement<"blocked(0),whole" over [2], [<0 + 4 on 0>, <4 + 4 on 1>], local 32768>
    ```
  }];
  let parameters = (ins StringRefParameter<>:$spec,
      ArrayRefParameter<"int64_t">:$grid, ArrayRefParameter<"PagesAttr">:$runs,
      "int64_t":$localBytes);
  let assemblyFormat = [{
    `<` $spec `over` ` ` `[` $grid `]` `,` `[` $runs `]` `,` `local` $localBytes `>`
  }];
  let builders = [AttrBuilder<(ins "const ::dagplan::format::Placement &":$from), [{
    return $_get($_ctxt, from.spec, from.grid, toAttrs<PagesAttr>($_ctxt, from.runs),
                 from.localBytes);
  }]>];
  let extraClassDeclaration = [{
    ::dagplan::format::Placement toRecord() const {
      return {getSpec().str(), getGrid().vec(), toRecords(getRuns()), getLocalBytes()};
    }
  }];
}

def Plan_AskedSpecs : ConfinedAttr<DictionaryAttr, [AttrConstraint<CPred<[{
    ::llvm::all_of(::llvm::cast<::mlir::DictionaryAttr>($_self), [](auto entry) {
      return ::llvm::isa<::mlir::StringAttr>(entry.getValue());
    })}]>, "that gives each node's id a spec as a string">]>;

def Plan_ShareAttr : Plan_Attr<"Share", "share"> {
  let summary = "A range of a group's tiles that one device computes";
  let parameters = (ins "int64_t":$first, "int64_t":$end, "int64_t":$device,
                        "int64_t":$firstRow, "int64_t":$endRow);
  let assemblyFormat = [{
    `<` `tiles` $first `to` $end `on` $device `,` `rows` $firstRow `to` $endRow `>`
  }];
  let builders = [AttrBuilder<(ins "const ::dagplan::format::TileShare &":$from), [{
    return $_get($_ctxt, from.first, from.end, from.device, from.firstRow, from.endRow);
  }]>];
  let extraClassDeclaration = [{
    ::dagplan::format::TileShare toRecord() const {
      return {getFirst(), getEnd(), getDevice(), getFirstRow(), getEndRow()};
    }
  }];
}

def Plan_SharesAttr : Plan_Attr<"Shares", "shares"> {
  let summary = "The device that computes each tile of a group";
  let description = [{
    `remote` estimates the bytes that the tiles read or write on another device
    than their own.

    ```mlir
    #plan.shares<[<tiles 0 to 4 on 0, rows 0 to 64>, <tiles 4 to 8 on 1, rows 64 to 125>], remote 512>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"ShareAttr">:$shares,
                        "int64_t":$remoteBytes);
  let assemblyFormat = "`<` `[` $shares `]` `,` `remote` $remoteBytes `>`";
}
