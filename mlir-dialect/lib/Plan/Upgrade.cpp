// Knows how version 1 of the dialect, which release 0.1 wrote, differs from the
// present one. Text has no version, so its old forms are told by their shape.

#include "Upgrade.h"

#include "FieldAttrs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace dagplan::plan {
namespace {

constexpr uint64_t currentVersion = 2;

struct Version : DialectVersion {
  uint64_t number = 0;
};

/// Version 1 stored an op's attributes in this order, and without their names.
/// A question mark follows those that are optional.
StringRef attributesOfVersion1(OperationName op) {
  return llvm::StringSwitch<StringRef>(op.stripDialect())
      .Case("arena", "offset? tile?")
      .Case("check", "message")
      .Case("constant", "data")
      .Case("group", "flops tiles")
      .Case("input", "name role?")
      .Case("launch", "kernel parameters")
      .Case("message", "channel direction reasons? records")
      .Case("outputs", "names")
      .Case("rank", "arena_bytes? max_live_bytes? rank scratch_bytes? states")
      .Cases({"recv", "send"}, "peer tag")
      .Case("tile", "offset?")
      .Case("update", "axis")
      .Default("");
}

LogicalResult readVersion1(DialectBytecodeReader &reader, OperationName op,
                           Attribute &dictionary) {
  NamedAttrList attrs;
  for (StringRef name : llvm::split(attributesOfVersion1(op), ' ')) {
    Attribute attr;
    if (failed(name.consume_back("?") ? reader.readOptionalAttribute(attr)
                                      : reader.readAttribute(attr)))
      return failure();
    if (attr)
      attrs.append(name, attr);
  }
  if (op.hasTrait<OpTrait::AttrSizedOperandSegments>()) {
    std::array<int32_t, 2> sizes{};
    if (failed(reader.readSparseArray(MutableArrayRef<int32_t>(sizes))))
      return failure();
    attrs.append(LaunchOp::getOperandSegmentSizeAttr(),
                 DenseI32ArrayAttr::get(reader.getContext(), sizes));
  }
  dictionary = attrs.getDictionary(reader.getContext());
  return success();
}

/// Returns null unless `value` was valid as `plan.<name>` in version 1.
Attribute upgradeValue(StringRef name, Attribute value) {
  if (format::RankCheckpoint record;
      name == "checkpoint" && AttributeReader().read(value, record))
    return RankCheckpointAttr::get(value.getContext(), std::move(record));
  return llvm::StringSwitch<Attribute>(name)
      .Case("arena_pages", dyn_cast<ArrayAttr>(value))
      .Case("asked", dyn_cast<DictionaryAttr>(value))
      .Case("devices", dyn_cast<DevicesAttr>(value))
      .Case("placement", dyn_cast<PlacementAttr>(value))
      .Case("shares", dyn_cast<SharesAttr>(value))
      .Default({});
}

} // namespace

void VersionInterface::writeVersion(DialectBytecodeWriter &writer) const {
  writer.writeVarInt(currentVersion);
}

std::unique_ptr<DialectVersion>
VersionInterface::readVersion(DialectBytecodeReader &reader) const {
  auto version = std::make_unique<Version>();
  if (failed(reader.readVarInt(version->number)))
    return nullptr;
  if (version->number == 0 || version->number > currentVersion) {
    reader.emitError("the bytecode has version ")
        << version->number << " of the plan dialect, and this dagplan reads "
        << "versions up to " << currentVersion;
    return nullptr;
  }
  return version;
}

LogicalResult readPropertiesByName(DialectBytecodeReader &reader,
                                   OperationName op,
                                   OpaqueProperties properties) {
  FailureOr<const DialectVersion *> version =
      reader.getDialectVersion<PlanDialect>();
  if (failed(version))
    return reader.emitError("the bytecode has no version of the plan dialect");
  Attribute attrs;
  if (failed(static_cast<const Version *>(*version)->number == 1
                 ? readVersion1(reader, op, attrs)
                 : reader.readOptionalAttribute(attrs)))
    return failure();
  return attrs ? op.setOpPropertiesFromAttribute(
                     op, properties, attrs, [&] { return reader.emitError(); })
               : success();
}

void upgradeAttributes(OperationName op, NamedAttrList &attrs) {
  for (NamedAttribute old : llvm::to_vector(attrs)) {
    StringRef name = old.getName();
    if (!name.consume_front("plan.") ||
        !llvm::is_contained(op.getAttributeNames(), name))
      continue;
    Attribute value = upgradeValue(name, old.getValue());
    if (value)
      attrs.set(name, value);
    // Only the process that made `plan.computes` ever read it.
    if (value || name == "computes")
      attrs.erase(old.getName());
  }
}

} // namespace dagplan::plan
