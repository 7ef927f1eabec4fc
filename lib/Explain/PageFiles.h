// Gives access to the HTML, style and scripts of the report's page.

#pragma once

#include <string_view>

namespace dagplan::report {

/// Returns the page as one document, which lacks only its data.
std::string_view pageWithoutData();

} // namespace dagplan::report
