#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Allocator.h"

#include <string>

namespace dagplan::importer {

struct JsonMember;

/// A JSON value in 16 bytes. Nodes may refer to what follows them in their
/// file, so a file is held whole, but in an arena and at a fraction of a DOM's
/// cost. Each `as` accessor is for its own kind; Fields.h has the checked ones.
struct Json {
  enum class Kind : uint8_t {
    Null,
    Bool,
    Integer,
    BigInteger, ///< Outside int64; its digits are kept as a string.
    Float,
    String,
    List,
    Object,
  };

  bool is(Kind other) const { return kind == other; }
  llvm::StringRef asString() const { return {chars, size}; }
  llvm::ArrayRef<Json> asList() const { return {items, size}; }
  llvm::ArrayRef<JsonMember> asObject() const { return {members, size}; }

  Kind kind = Kind::Null;
  uint32_t size = 0;
  union {
    int64_t integer = 0; ///< Of a Bool too.
    double real;
    const char *chars;
    const Json *items;
    const JsonMember *members;
  };
};

struct JsonMember {
  /// The first letters spare most calls of memcmp.
  bool hasKey(llvm::StringRef name) const {
    return key.size == name.size() &&
           (name.empty() || key.chars[0] == name[0]) && key.asString() == name;
  }

  Json key, value;
};

/// Throws an Error for bad syntax, a repeated key or a limit. Python's NaN,
/// Infinity and -Infinity become the strings "nan", "inf" and "-inf".
Json parseJson(std::string text, llvm::BumpPtrAllocator &arena);

} // namespace dagplan::importer
