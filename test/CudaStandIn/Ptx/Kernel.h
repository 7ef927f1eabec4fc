// The decoded form of a PTX kernel, which the interpreter runs.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace standin {

constexpr int warpSize = 32;
/// A set of lanes, with one bit for each.
using Mask = uint32_t;
constexpr Mask allLanes = ~Mask(0);

/// A register of a warp. The bits above a value's width mean nothing. A
/// predicate is a Mask in the first word.
struct alignas(64) Lanes : std::array<uint64_t, warpSize> {};

/// The generic addresses at which the spaces other than global memory begin.
constexpr uint64_t sharedWindow = 1ULL << 56, localWindow = 2ULL << 56,
                   parameterWindow = 3ULL << 56;
enum class Space : uint8_t { Generic, Global, Shared, Local, Parameter };

struct Type {
  enum Kind : uint8_t { Unsigned, Signed, Float, Predicate };
  Kind kind = Unsigned;
  uint8_t bits = 64;

  /// Parses a name such as "u32".
  static std::optional<Type> parse(std::string_view name);
  int bytes() const { return bits / 8; }
  uint64_t truncate(uint64_t x) const { return x & (~0ULL >> (64 - bits)); }
  uint64_t extend(uint64_t x) const {
    uint64_t sign = uint64_t(kind == Signed) << (bits - 1);
    return (truncate(x) ^ sign) - sign;
  }
  /// Maps values to unsigned words of the same order.
  uint64_t rank(uint64_t x) const {
    return truncate(x) ^ (uint64_t(kind == Signed) << (bits - 1));
  }
};

/// A register or a constant. The default is the constant zero.
struct Operand {
  uint32_t isRegister : 1 = 0, index : 31 = 0;
};

/// The first registers of every kernel.
enum Special : uint8_t {
  ThreadIndex = 0,
  BlockExtent = 3,
  BlockIndex = 6,
  GridExtent = 9,
  LaneIndex = 12,
  Carry,
  SpecialCount
};

enum class Flow : uint8_t {
  Next,
  Branch,
  Exit,
  /// Waits for the lanes in the first source.
  WarpSync,
  Barrier
};

struct Warp;
struct Instruction;
using Handler = void (*)(Warp &, const Instruction &);

struct Instruction {
  Handler run = nullptr;
  Flow flow = Flow::Next;
  Space space = Space::Generic;
  /// `type` is the type of the result. `from` is that of a conversion's source,
  /// or of a memory address.
  Type type, from;
  uint8_t resultCount = 0, sourceCount = 0;
  bool guardNegated = false;
  Operand guard;
  /// A branch's target, an address's offset, or a variant of the operation.
  int64_t detail = 0;
  std::array<Operand, 4> results;
  std::array<Operand, 17> sources;
  /// The rounding mode as <cfenv> names it, unless it is to nearest.
  std::optional<int> rounding;
  /// These two apply only to loads and stores.
  bool isVolatile = false, isNonCoherent = false;
  int line = 0;
};

using Extents = std::array<uint32_t, 3>;

/// An entry of a module, decoded, with all its calls inlined.
struct Kernel {
  struct Parameter {
    size_t offset, bytes;
  };

  std::string name;
  std::vector<Instruction> code;
  std::vector<Lanes> constants;
  uint32_t registers = SpecialCount;
  std::vector<Parameter> parameters;
  size_t parameterBytes = 0, localBytes = 0, staticSharedBytes = 0;
  uint32_t maxThreads = 1024;
  std::optional<Extents> requiredBlock;
  /// The size of the narrowest store that may reach each space.
  int sharedStoreBytes = 8, globalStoreBytes = 8;
  /// With fences, blocks may pass data to each other.
  bool hasFences = false;
};

/// Lets short-lived values share registers, so that they stay in the cache.
void compactRegisters(Kernel &kernel);

} // namespace standin
