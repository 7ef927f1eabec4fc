// Converts between attributes and the structs of the plan format, following the
// lists of fields by which plan.json is read and written.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Format/PlanFields.h"

namespace dagplan::plan {

template <typename T>
concept IsVector = std::same_as<T, std::vector<typename T::value_type>>;

/// Adapts a function of a key and a value to a list of fields. The function's
/// third argument says whether the field may be absent.
template <typename Function>
struct FieldVisitor {
  void operator()(llvm::StringRef key, auto &value) {
    visit(key, value, false);
  }
  void unlessEmpty(llvm::StringRef key, auto &value) {
    visit(key, value, true);
  }

  Function visit;
};

void visitFields(auto &record, auto visit) {
  FieldVisitor visitor{visit};
  mapFields(visitor, record);
}

/// Returns a struct as a dictionary, and an empty optional as null.
template <typename T>
mlir::Attribute toAttribute(mlir::Builder builder, const T &value) {
  if constexpr (std::same_as<T, bool>) {
    return builder.getBoolAttr(value);
  } else if constexpr (std::integral<T>) {
    return builder.getI64IntegerAttr(value);
  } else if constexpr (std::same_as<T, std::string>) {
    return builder.getStringAttr(value);
  } else if constexpr (std::same_as<T, DType>) {
    return builder.getStringAttr(dtypeName(value));
  } else if constexpr (std::same_as<T, format::Layout>) {
    return toAttribute(builder, value.tile);
  } else if constexpr (std::same_as<T, Tag>) {
    return std::visit([&](auto &tag) { return toAttribute(builder, tag); },
                      value);
  } else if constexpr (IsOptional<T>) {
    return value ? toAttribute(builder, *value) : nullptr;
  } else if constexpr (IsVector<T>) {
    return builder.getArrayAttr(llvm::map_to_vector(
        value, [&](auto &item) { return toAttribute(builder, item); }));
  } else {
    mlir::NamedAttrList fields;
    visitFields(value, [&](llvm::StringRef key, auto &field, bool isOptional) {
      mlir::Attribute attr = toAttribute(builder, field);
      if (attr && !(isOptional && attr == builder.getArrayAttr({})))
        fields.append(key, attr);
    });
    return fields.getDictionary(builder.getContext());
  }
}

/// Reads what `toAttribute` gives, and the dialect's attributes for structs.
class AttributeReader {
public:
  /// Returns false if `attr`, which may be null, does not stand for a `T`.
  template <typename T>
  bool read(mlir::Attribute attr, T &value) {
    if constexpr (IsOptional<T>)
      return !attr || read(attr, value.emplace());
    else
      return attr && readPresent(attr, value);
  }

  /// The innermost field that could not be read, if it has a name.
  llvm::StringRef badField;

private:
  template <typename T>
  bool readPresent(mlir::Attribute attr, T &value) {
    if constexpr (std::same_as<T, bool>) {
      return take<mlir::BoolAttr>(attr, value, &mlir::BoolAttr::getValue);
    } else if constexpr (std::integral<T>) {
      auto number = llvm::dyn_cast<mlir::IntegerAttr>(attr);
      return number && number.getType().isSignlessInteger(64) &&
             take<mlir::IntegerAttr>(attr, value, &mlir::IntegerAttr::getInt);
    } else if constexpr (std::same_as<T, std::string>) {
      return take<mlir::StringAttr>(attr, value, &mlir::StringAttr::str);
    } else if constexpr (std::same_as<T, DType>) {
      std::string name;
      auto dtype = read(attr, name) ? parseDType(name) : std::nullopt;
      value = dtype.value_or(value);
      return dtype.has_value();
    } else if constexpr (std::same_as<T, format::Layout>) {
      return read(attr, value.tile);
    } else if constexpr (std::same_as<T, Tag>) {
      return read(attr, value.template emplace<int64_t>()) ||
             read(attr, value.template emplace<std::string>());
    } else if constexpr (std::same_as<T, format::PageRun>) {
      return take<PagesAttr>(attr, value, &PagesAttr::toRecord);
    } else if constexpr (std::same_as<T, format::Footprint>) {
      return take<FootprintAttr>(attr, value, &FootprintAttr::toRecord);
    } else if constexpr (std::same_as<T, format::Placement>) {
      return take<PlacementAttr>(attr, value, &PlacementAttr::toRecord);
    } else if constexpr (std::same_as<T, format::RankCheckpoint>) {
      return take<RankCheckpointAttr>(attr, value,
                                      &RankCheckpointAttr::toRecord) ||
             readDictionary(attr, value);
    } else if constexpr (IsVector<T>) {
      return readList(attr, value);
    } else if constexpr (std::is_aggregate_v<T>) {
      return readDictionary(attr, value);
    } else {
      return false;
    }
  }

  template <typename Attr>
  static bool take(mlir::Attribute attr, auto &value, auto getter) {
    auto typed = llvm::dyn_cast<Attr>(attr);
    if (typed)
      value = std::invoke(getter, typed);
    return static_cast<bool>(typed);
  }

  template <typename T>
  bool readList(mlir::Attribute attr, std::vector<T> &list) {
    if constexpr (std::integral<T>)
      if (auto numbers = llvm::dyn_cast<mlir::DenseI64ArrayAttr>(attr)) {
        llvm::append_range(list, numbers.asArrayRef());
        return true;
      }
    if constexpr (std::default_initializable<T>)
      if (auto items = llvm::dyn_cast<mlir::ArrayAttr>(attr))
        return llvm::all_of(items, [&](mlir::Attribute item) {
          return read(item, list.emplace_back());
        });
    return false;
  }

  bool readDictionary(mlir::Attribute attr, auto &record) {
    auto fields = llvm::dyn_cast<mlir::DictionaryAttr>(attr);
    if (!fields)
      return false;
    visitFields(record, [&](llvm::StringRef key, auto &field, bool isOptional) {
      mlir::Attribute given = fields.get(key);
      if ((given || !isOptional) && !read(given, field) && badField.empty())
        badField = key;
    });
    return badField.empty();
  }
};

/// Reads a struct, or reports the field that is at fault.
mlir::LogicalResult
readRecord(mlir::Attribute attr, auto &record,
           llvm::function_ref<mlir::InFlightDiagnostic()> emitError) {
  AttributeReader reader;
  if (reader.read(attr, record))
    return mlir::success();
  if (reader.badField.empty())
    return emitError() << "invalid_record: expected a dictionary of fields";
  return emitError() << "invalid_record: '" << reader.badField
                     << "' is missing or of the wrong kind";
}

} // namespace dagplan::plan
