// A loaded PTX file, from which kernels are decoded on demand.

#pragma once

#include "Kernel.h"
#include "Tokens.h"

#include <functional>
#include <map>
#include <span>

namespace standin {

/// The declaration of a variable or a parameter, without its state space.
struct Variable {
  std::string_view name;
  Type type;
  size_t alignment = 0, bytes = 0;

  static Variable parse(Cursor &cursor);
  /// Appends the variable to a space of `size` bytes, and returns its offset.
  size_t appendTo(size_t &size) const;
};

struct Function {
  bool isEntry;
  std::vector<Variable> results, parameters;
  /// The position of the directives that precede the body.
  Cursor body;
};

/// The declarations of a PTX file. Bodies are read when a kernel is decoded.
class Module {
public:
  /// Puts a variable into global memory and returns its address.
  using Place =
      std::function<uint64_t(std::span<const std::byte>, bool isWritable)>;

  Module(std::string_view ptx, const Place &place);
  Module(const Module &) = delete;

  Kernel decode(std::string_view entry) const;
  /// Returns a text such as "line 12 (ret;)".
  std::string describeLine(int line) const;

  /// The number 80 stands for the target sm_80, and for version 8.0.
  int target = 0, version = 0;
  /// A target such as sm_90a runs on that architecture alone.
  bool isTargetExact = false;
  std::map<std::string_view, Function> functions;
  std::map<std::string_view, uint64_t> globals;
  /// A variable of no bytes stands for the dynamic shared memory.
  std::map<std::string_view, Variable> shared;

private:
  void parseDeclaration(Cursor &cursor, const Place &place);
  void parseFunction(Cursor &cursor, bool isEntry);

  std::string text;
  std::vector<Token> tokens;
};

} // namespace standin
