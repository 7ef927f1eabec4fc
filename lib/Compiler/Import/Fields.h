#pragma once

#include "Json.h"

#include "dagplan/Support/DType.h"
#include "dagplan/Support/Fail.h"

#include "mlir/IR/Builders.h"

/// Checked reads of JSON. Each throws an Error that says what `what` should
/// have been, and what it was.
namespace dagplan::importer {

/// For messages: a scalar as it is written, or the kind of a container.
std::string describe(const Json &value);
[[noreturn]] void failExpected(llvm::StringRef what, llvm::StringRef expected,
                               const Json &found);

/// Takes 2.0 for 2.
int64_t toInteger(const Json &value, llvm::StringRef what);
bool toBool(const Json &value, llvm::StringRef what);
llvm::StringRef toString(const Json &value, llvm::StringRef what);
DType toDType(const Json &value, llvm::StringRef what);
llvm::ArrayRef<Json> toList(const Json &value, llvm::StringRef what);
llvm::SmallVector<int64_t> toIntegers(const Json &value, llvm::StringRef what);
/// For fields that are carried along. Members that are null are left out.
mlir::Attribute toAttribute(mlir::Builder &builder, const Json &value,
                            llvm::StringRef what);

/// An object, in which a member that is null counts as missing.
class Fields {
public:
  Fields(const Json &value, llvm::StringRef what);

  const Json *find(llvm::StringRef key) const;
  const Json &get(llvm::StringRef key) const;
  llvm::ArrayRef<JsonMember> members() const { return all; }
  /// Ends a message about `key`, if that is missing and another key is like it.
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
