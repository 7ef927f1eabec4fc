// Widens stored elements to the 64 bits of a Const, and narrows them again.

#include "dagplan/Dialect/Dag/Elements.h"

#include "dagplan/Rules/Promotion.h"

#include <bit>
#include <cstring>

namespace dagplan::dag {
namespace {

static_assert(std::endian::native == std::endian::little);

int64_t loadPart(DType type, const char *address) {
  int64_t bits = 0;
  std::memcpy(&bits, address, itemSize(type));
  if (type == DType::Float32)
    return std::bit_cast<int64_t>(
        static_cast<double>(std::bit_cast<float>(static_cast<int32_t>(bits))));
  return type == DType::Float64 ? bits : rules::wrapInteger(bits, type);
}

void appendPart(std::string &bytes, DType type, int64_t bits) {
  if (type == DType::Float32)
    bits =
        std::bit_cast<int32_t>(static_cast<float>(std::bit_cast<double>(bits)));
  bytes.append(reinterpret_cast<const char *>(&bits), itemSize(type));
}

} // namespace

Instr elementAt(DType dtype, llvm::StringRef bytes, int64_t position) {
  assert(position >= 0 && position < std::ssize(bytes) / itemSize(dtype));
  DType part = realType(dtype);
  const char *address = bytes.data() + (position * itemSize(dtype));
  return {.op = Opcode::Const,
          .type = dtype,
          .imm = loadPart(part, address),
          .imag =
              isComplex(dtype) ? loadPart(part, address + itemSize(part)) : 0};
}

void appendElement(std::string &bytes, const Instr &constant) {
  assert(constant.op == Opcode::Const);
  appendPart(bytes, realType(constant.type), constant.imm);
  if (isComplex(constant.type))
    appendPart(bytes, realType(constant.type), constant.imag);
}

} // namespace dagplan::dag
