// Checks the version of bytecode, and stores constants as raw bytes, which is
// far quicker than their text.

#include "dagplan/Dialect/Dag/Bytecode.h"

#include "dagplan/Dialect/Dag/DagOps.h"

using namespace mlir;

namespace dagplan::dag {

void BytecodeInterface::writeVersion(DialectBytecodeWriter &writer) const {
  writer.writeVarInt(dialectVersion);
}

std::unique_ptr<DialectVersion>
BytecodeInterface::readVersion(DialectBytecodeReader &reader) const {
  uint64_t version = 0;
  if (failed(reader.readVarInt(version)))
    return nullptr;
  if (version < 1 || version > dialectVersion) {
    reader.emitError("the bytecode has version ")
        << version << " of the " << getDialect()->getNamespace()
        << " dialect, and this dagplan reads versions 1 to " << dialectVersion;
    return nullptr;
  }
  return std::make_unique<DialectVersion>();
}

LogicalResult
BytecodeInterface::writeAttribute(Attribute attr,
                                  DialectBytecodeWriter &writer) const {
  auto data = dyn_cast<DataAttr>(attr);
  if (!data)
    return failure();
  writer.writeType(elementType(getContext(), data.getDtype()));
  writer.writeOwnedBlob({data.getBytes().data(), data.getBytes().size()});
  return success();
}

Attribute
BytecodeInterface::readAttribute(DialectBytecodeReader &reader) const {
  Type element;
  ArrayRef<char> bytes;
  if (failed(reader.readType(element)) || failed(reader.readBlob(bytes)))
    return {};
  std::optional<DType> dtype = dtypeOfElement(element);
  if (!dtype || bytes.size() % itemSize(*dtype) != 0 ||
      (dtype == DType::Bool &&
       llvm::any_of(bytes, [](char byte) { return (byte & ~1) != 0; }))) {
    reader.emitError("a constant's bytes are no elements of ") << element;
    return {};
  }
  return DataAttr::get(getContext(), *dtype, {bytes.data(), bytes.size()});
}

} // namespace dagplan::dag
