#include "dagplan/Support/JsonText.h"

#include <nlohmann/json.hpp>

namespace dagplan {

std::string quoteJson(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false,
                                   nlohmann::json::error_handler_t::replace);
}

} // namespace dagplan
