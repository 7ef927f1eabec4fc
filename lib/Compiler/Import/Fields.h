// Checked reads of JSON values. Each throws an Error that names the value as
// `what`, and says what was expected and what was found.

#pragma once

#include "JsonTree.h"

#include "dagplan/Rules/PythonScalar.h"
#include "dagplan/Support/Fail.h"

#include "mlir/IR/Builders.h"

namespace dagplan::importer {

/// Describes a value for a message: a scalar as it is written, and a container
/// by its kind.
std::string describe(const Json &value);
[[noreturn]] void failExpected(llvm::StringRef what, llvm::StringRef expected,
                               const Json &found);

/// Also accepts a whole float, such as 2.0.
int64_t toInteger(const Json &value, llvm::StringRef what);
bool toBool(const Json &value, llvm::StringRef what);
llvm::StringRef toString(const Json &value, llvm::StringRef what);
DType toDType(const Json &value, llvm::StringRef what);
llvm::ArrayRef<Json> toList(const Json &value, llvm::StringRef what);
llvm::SmallVector<int64_t> toIntegers(const Json &value, llvm::StringRef what);
/// Reads a number, a bool, "nan", "inf" or "-inf", and gives nothing otherwise.
std::optional<rules::PythonScalar> parseScalar(const Json &value);
/// Converts a value that the importer passes on without reading it. Members
/// that are null are left out.
mlir::Attribute toAttribute(mlir::Builder &builder, const Json &value,
                            llvm::StringRef what);

/// An object, in which a member that is null counts as missing.
class Fields {
public:
  Fields(const Json &value, llvm::StringRef what);

  const Json *find(llvm::StringRef key) const;
  const Json &get(llvm::StringRef key) const;
  llvm::ArrayRef<JsonMember> members() const { return all; }
  /// If `key` is missing and another key resembles it, this returns a hint to
  /// append to the message.
  std::string misspellingOf(llvm::StringRef key) const;

  int64_t integer(llvm::StringRef key) const;
  int64_t integer(llvm::StringRef key, int64_t fallback) const;
  llvm::StringRef string(llvm::StringRef key) const;
  llvm::StringRef string(llvm::StringRef key, llvm::StringRef fallback) const;
  llvm::ArrayRef<Json> list(llvm::StringRef key) const;
  llvm::ArrayRef<Json> listOrEmpty(llvm::StringRef key) const;
  llvm::ArrayRef<JsonMember> membersOrEmpty(llvm::StringRef key) const;

private:
  llvm::ArrayRef<JsonMember> all;
};

} // namespace dagplan::importer
