// Embeds the files of the folder Page in the program, with the assembler.

#include "PageFiles.h"

// This avoids #embed, because a compiler cache misses changes to such files.
#define PAGE_FILE(name) ".incbin \"" DAGPLAN_PAGE name "\"\n"
#define PAGE_TEXT(text) ".ascii \"" text "\"\n"
// clang-format off
asm(".pushsection .rodata\n"
    "dagplanPageStart:\n"
    PAGE_FILE("page.html")
    PAGE_TEXT("<style>") PAGE_FILE("page.css") PAGE_TEXT("</style>")
    PAGE_TEXT("<script type=module>")
    PAGE_FILE("format.js") PAGE_FILE("elements.js") PAGE_FILE("data.js")
    PAGE_FILE("ranks.js") PAGE_FILE("kernels.js") PAGE_FILE("arena.js")
    PAGE_FILE("placement.js") PAGE_FILE("checkpoint.js") PAGE_FILE("details.js")
    PAGE_FILE("search.js") PAGE_FILE("main.js")
    PAGE_TEXT("</script>")
    "dagplanPageEnd:\n"
    ".popsection");
// clang-format on
extern "C" [[gnu::visibility("hidden")]] const char dagplanPageStart[],
    dagplanPageEnd[];

namespace dagplan::report {

std::string_view pageWithoutData() {
  return {dagplanPageStart, dagplanPageEnd};
}

} // namespace dagplan::report
