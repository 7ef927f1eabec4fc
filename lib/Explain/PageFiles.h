#pragma once

#include <string_view>

namespace dagplan::report {

/// The files of the folder Page as one document, which lacks only its data.
std::string_view pageWithoutData();

} // namespace dagplan::report
