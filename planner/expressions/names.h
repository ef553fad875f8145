// What may be a name.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace surefoot {

enum class NameKind : uint8_t {
  kLabel,       // Of a role, goal or action: any printable text.
  kObject,      // The same, without the characters that delimit a flat name.
  kIdentifier,  // Of a variable, type or parameter: letters, digits, `_`, `-` and `.`.
};

// Why `name` will not do, as a phrase that follows it ("is too long…"); or empty if it will.
std::string NameFault(std::string_view name, NameKind kind);

// `and`, `or`, `not`, `true` or `false`, in any case.
bool IsReservedWord(std::string_view word);
// The length in bytes of the run of letters and digits that starts `text`.
size_t WordLength(std::string_view text);
// Whether an expression can use the name without backquotes.
bool IsPlainName(std::string_view name);
// The name as an expression must write it.
std::string Spelled(std::string_view name);

}  // namespace surefoot
