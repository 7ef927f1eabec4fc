// The importer's compact form of JSON, for files of millions of nodes.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Allocator.h"

#include <string>

namespace dagplan::importer {

struct JsonMember;

/// A JSON value in 16 bytes. A node may refer to a later one, so the whole file
/// is held in memory, in an arena that is far cheaper than a general DOM. The
/// `as` accessors do not check the kind; Fields.h has checked ones.
struct Json {
  enum class Kind : uint8_t {
    Null,
    Bool,
    Integer,
    BigInteger, ///< It is outside int64, and is kept as a string of digits.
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
    int64_t integer = 0; ///< A Bool is stored here too.
    double real;
    const char *chars;
    const Json *items;
    const JsonMember *members;
  };
};

struct JsonMember {
  /// Comparing the first letters avoids most calls of memcmp.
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
