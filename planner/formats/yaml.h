// YAML, and so JSON, as a tree with places. Nothing is dropped silently: tags, repeated keys and
// quotes left open are errors. Aliases and `<<` are expanded. yaml_reader.h reads the tree.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "planner/formats/source.h"
#include "planner/roles/diagnostics.h"

namespace surefoot {

inline constexpr size_t kMaxYamlDepth = 64;
inline constexpr size_t kMaxYamlNodes = 2'000'000;
// What anchors and aliases may copy in all. Their text is held to kMaxRoleBytes.
inline constexpr size_t kMaxYamlAliasNodes = 500'000;

struct YamlEntry;

struct YamlNode {
  enum class Kind : uint8_t {
    kEmpty,  // Nothing was written.
    kScalar,
    kList,
    kMap,
    kRefused,  // The loader has reported it, so readers pass over it in silence.
  };

  Kind kind = Kind::kEmpty;
  bool plain = false;  // A scalar without quotes, which may be a number, a bool or null.
  Place place;
  std::string text;                // Of a scalar.
  std::vector<YamlNode> items;     // Of a list.
  std::vector<YamlEntry> entries;  // Of a map, as written. The keys are distinct scalars.
  std::string_view source;         // The rest of the file, from where the node begins.

  bool is_scalar() const { return kind == Kind::kScalar; }
  bool is_list() const { return kind == Kind::kList; }
  bool is_map() const { return kind == Kind::kMap; }
  // Empty, `~` or `null`.
  bool is_null() const;
  // A map's value for `key`, or null.
  const YamlNode* Find(std::string_view key) const;
};

struct YamlEntry {
  YamlNode key;
  YamlNode value;
};

struct YamlFile {
  std::vector<YamlNode> documents;  // Without the empty ones. None at all after a syntax error.
  Diagnostics diagnostics;          // If there are any, the file must be refused.
  std::shared_ptr<const std::string> text;  // The nodes point into this.
};

// `filename` only labels the diagnostics.
YamlFile LoadYaml(std::string_view text, std::string_view filename);

// A quick look for an anchor, such as `&name`. It may err toward true, but not for `&&`.
bool MayHaveYamlAliases(std::string_view text);

// Where `length` characters of a scalar's text, from character `offset`, are in the file.
// Follows quotes, escapes, folded lines and blocks. The place ends with its first line.
Place PlaceWithin(const YamlNode& scalar, int offset, int length);

}  // namespace surefoot
