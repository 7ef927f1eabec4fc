// Reads and writes whole files. Each fault is an Error that names the file.

#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace dagplan {

/// Refuses folders, and pipes and devices, on which a read could block.
void requireRegularFile(const std::filesystem::path &path);

std::string readFile(const std::filesystem::path &path);
/// Fills `bytes`, which must be of the file's size.
void readFileInto(const std::filesystem::path &path, std::span<char> bytes);
void writeFile(const std::filesystem::path &path, std::string_view bytes);

/// Makes a file's bytes, or a folder's entries, survive a loss of power.
void syncToDisk(const std::filesystem::path &path);

} // namespace dagplan
