#include "dagplan/Compiler/Emit/CheckpointAttrs.h"

#include "dagplan/Format/CheckpointFields.h"
#include "dagplan/Support/Fail.h"

using namespace mlir;

namespace dagplan::emit {
namespace {

constexpr StringLiteral attrName = "plan.checkpoint";

class Writer {
public:
  explicit Writer(MLIRContext *context) : builder(context) {}

  void operator()(StringRef key, const auto &value) {
    fields.append(key, write(value));
  }
  template <typename T>
  void unlessEmpty(StringRef key, const std::optional<T> &value) {
    if (value)
      (*this)(key, *value);
  }
  template <typename T>
  void unlessEmpty(StringRef key, const std::vector<T> &list) {
    if (!list.empty())
      (*this)(key, list);
  }

  Attribute write(const auto &record) {
    Writer inner(builder.getContext());
    format::mapFields(inner, record);
    return inner.fields.getDictionary(builder.getContext());
  }

private:
  Attribute write(int64_t number) { return builder.getI64IntegerAttr(number); }
  Attribute write(bool flag) { return builder.getBoolAttr(flag); }
  Attribute write(const std::string &text) {
    return builder.getStringAttr(text);
  }
  Attribute write(DType dtype) { return write(std::string(dtypeName(dtype))); }
  Attribute write(const format::Layout &layout) { return write(layout.tile); }
  template <typename T>
  Attribute write(const std::vector<T> &list) {
    SmallVector<Attribute> items;
    for (const T &item : list)
      items.push_back(write(item));
    return builder.getArrayAttr(items);
  }

  Builder builder;
  NamedAttrList fields;
};

class Reader {
public:
  void operator()(StringRef key, auto &value) {
    current = key;
    read(fields.get(key), value);
  }
  template <typename T>
  void unlessEmpty(StringRef key, std::optional<T> &value) {
    if (fields.contains(key))
      (*this)(key, value.emplace());
  }
  template <typename T>
  void unlessEmpty(StringRef key, std::vector<T> &list) {
    if (fields.contains(key))
      (*this)(key, list);
  }

  void read(Attribute attr, auto &record) const {
    Reader inner;
    inner.fields = expect<DictionaryAttr>(attr);
    format::mapFields(inner, record);
  }

private:
  [[noreturn]] void invalid() const {
    fail("invalid_record: '", current, "' of ", attrName,
         " is missing or of the wrong kind");
  }
  template <typename Attr>
  Attr expect(Attribute attr) const {
    if (!isa_and_present<Attr>(attr))
      invalid();
    return cast<Attr>(attr);
  }

  void read(Attribute attr, int64_t &number) const {
    if (!expect<IntegerAttr>(attr).getType().isSignlessInteger(64))
      invalid();
    number = cast<IntegerAttr>(attr).getInt();
  }
  void read(Attribute attr, bool &flag) const {
    flag = expect<BoolAttr>(attr).getValue();
  }
  void read(Attribute attr, std::string &text) const {
    text = expect<StringAttr>(attr).str();
  }
  void read(Attribute attr, DType &dtype) const {
    std::optional<DType> named = parseDType(expect<StringAttr>(attr).strref());
    if (!named)
      invalid();
    dtype = *named;
  }
  void read(Attribute attr, format::Layout &layout) const {
    read(attr, layout.tile);
  }
  template <typename T>
  void read(Attribute attr, std::vector<T> &list) const {
    for (Attribute item : expect<ArrayAttr>(attr))
      read(item, list.emplace_back());
  }

  DictionaryAttr fields;
  StringRef current = attrName;
};

template <typename T>
std::optional<T> readFrom(Operation *op) {
  std::optional<T> value;
  if (Attribute attr = op->getDiscardableAttr(attrName))
    Reader().read(attr, value.emplace());
  return value;
}

} // namespace

void setCheckpoint(Operation *rank, const format::RankCheckpoint &value) {
  rank->setDiscardableAttr(attrName, Writer(rank->getContext()).write(value));
}

void setCheckpoint(ModuleOp module, const format::JobCheckpoint &value) {
  module->setDiscardableAttr(attrName,
                             Writer(module.getContext()).write(value));
}

std::optional<format::RankCheckpoint> rankCheckpoint(Operation *rank) {
  return readFrom<format::RankCheckpoint>(rank);
}

std::optional<format::JobCheckpoint> jobCheckpoint(ModuleOp module) {
  return readFrom<format::JobCheckpoint>(module);
}

} // namespace dagplan::emit
