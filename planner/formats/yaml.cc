#include "planner/formats/yaml.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/formats/yaml_events.h"

namespace surefoot {
namespace {

std::string_view ViewOf(const yaml_char_t* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

// Builds the tree from events, by recursion that kMaxYamlDepth bounds.
class YamlLoader {
 public:
  YamlLoader(std::string_view text, DiagnosticList& diagnostics)
      : events_(text), cursor_(text), diagnostics_(diagnostics) {}

  std::vector<YamlNode> Documents() {
    std::vector<YamlNode> documents;
    while (Advance() && event_->type != YAML_STREAM_END_EVENT) {
      if (event_->type != YAML_DOCUMENT_START_EVENT || !Advance()) continue;
      anchors_.clear();
      YamlNode document = Node(0, 0);
      if (document.kind != YamlNode::Kind::kEmpty) documents.push_back(std::move(document));
    }
    if (failed_) documents.clear();
    return documents;
  }

 private:
  // Returns false once loading has failed.
  bool Advance() {
    if (failed_) return false;
    event_ = events_.Next();
    if (event_ != nullptr) return true;
    const v1::Diagnostic error = events_.Error();
    // An error just after a quote that spans lines is most likely that quote's fault.
    if (long_quote_ && error.line() == long_quote_end_) return Fail(OpenQuoteError(*long_quote_));
    if (error.line() != last_tag_line_) return Fail(error);
    failed_ = true;
    return false;
  }

  bool Fail(v1::Diagnostic error) {
    if (!failed_) diagnostics_.Add(std::move(error));
    failed_ = true;
    return false;
  }

  // The node that the current event begins. `indent` is the column of the block around it.
  YamlNode Node(size_t depth, int indent) {
    cursor_.SkipTo(PlaceOf(event_->start_mark));
    YamlNode node = {.place = cursor_.place(), .source = cursor_.rest()};
    if (++nodes_ > kMaxYamlNodes) {
      Fail(ErrorAt(node.place, absl::StrCat("the file has over ", kMaxYamlNodes, " values")));
    }
    if (!CheckDepth(depth, node.place)) return node;
    if (event_->type == YAML_ALIAS_EVENT) return Alias(depth, node.place);
    const auto [anchor, tag] = Properties();
    const bool refused = !tag.empty() && (tag != YAML_STR_TAG || event_->type != YAML_SCALAR_EVENT);
    if (refused) {
      diagnostics_.Add(TagError(node.source, node.place));
      last_tag_line_ = node.place.line;
    }
    if (event_->type == YAML_SCALAR_EVENT) {
      Scalar(!anchor.empty() || !tag.empty(), indent, node);
      node.plain = node.plain && tag.empty();
    } else if (event_->type == YAML_SEQUENCE_START_EVENT) {
      List(depth, indent, node);
    } else {
      Map(depth, indent, node);
    }
    if (refused) node = {.kind = YamlNode::Kind::kRefused, .place = node.place};
    if (!anchor.empty() && Charge(node, 0, node.place)) anchors_[anchor] = node;
    return node;
  }

  // The current event's anchor and tag.
  std::pair<std::string, std::string> Properties() const {
    const auto of = [](const auto& data) {
      return std::pair(std::string(ViewOf(data.anchor)), std::string(ViewOf(data.tag)));
    };
    if (event_->type == YAML_SCALAR_EVENT) return of(event_->data.scalar);
    if (event_->type == YAML_SEQUENCE_START_EVENT) return of(event_->data.sequence_start);
    return of(event_->data.mapping_start);
  }

  bool CheckDepth(size_t depth, const Place& place) {
    if (depth <= kMaxYamlDepth) return !failed_;
    return Fail(ErrorAt(place, absl::StrCat("the YAML is nested over ", kMaxYamlDepth, " deep")));
  }

  void Scalar(bool has_properties, int indent, YamlNode& node) {
    const auto& scalar = event_->data.scalar;
    node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    node.plain = scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (node.plain && node.text.empty()) return;
    node.kind = YamlNode::Kind::kScalar;
    if (has_properties) {
      SkipProperties();
      node.place = cursor_.place();
      node.source = cursor_.rest();
    }
    const Place end = PlaceOf(event_->end_mark);
    if (end.line == node.place.line) {
      node.place.length = end.column - node.place.column;
      return;
    }
    node.place.length = CountCharacters(node.source.substr(0, node.source.find_first_of("\r\n")));
    if (scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ||
        scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
      CheckLongQuote(node.place, end.line, indent);
    }
  }

  void SkipProperties() {
    while (cursor_.rest().starts_with('&') || cursor_.rest().starts_with('!')) {
      cursor_.Skip(cursor_.rest().find_first_of(" \t\r\n"));
      cursor_.Skip(cursor_.rest().find_first_not_of(" \t\r\n"));
    }
  }

  // YAML wants the further lines of a quote indented past its block, but libyaml lets that pass,
  // and with it an open quote that a later one happens to close.
  void CheckLongQuote(const Place& start, int last_line, int indent) {
    long_quote_ = start;
    long_quote_end_ = last_line;
    for (SourceCursor line = cursor_; line.place().line < last_line && !line.rest().empty();) {
      line.SkipLine();
      const size_t first = line.rest().find_first_not_of(" \t");
      if (first < static_cast<size_t>(indent) && !IsBlank(line.rest()[first])) {
        Fail(OpenQuoteError(start));
        return;
      }
    }
  }

  void List(size_t depth, int indent, YamlNode& node) {
    node.kind = YamlNode::Kind::kList;
    node.place.length = 1;
    const auto& start = event_->data.sequence_start;
    if (start.style == YAML_BLOCK_SEQUENCE_STYLE && start.anchor == nullptr) {
      indent = node.place.column;
    }
    while (Advance() && event_->type != YAML_SEQUENCE_END_EVENT) {
      node.items.push_back(Node(depth + 1, indent));
    }
  }

  void Map(size_t depth, int indent, YamlNode& node) {
    node.kind = YamlNode::Kind::kMap;
    node.place.length = 1;
    const bool is_block = event_->data.mapping_start.style == YAML_BLOCK_MAPPING_STYLE;
    NameMap<int> lines;  // By key.
    std::optional<YamlNode> merged;
    while (Advance() && event_->type != YAML_MAPPING_END_EVENT) {
      const int column = PlaceOf(event_->start_mark).column;
      YamlNode key = Node(depth + 1, indent);
      if (!Advance()) return;
      YamlNode value = Node(depth + 1, is_block ? column : indent);
      if (value.kind == YamlNode::Kind::kEmpty) value.place = key.place;
      if (!IsNewKey(key, lines)) continue;
      if (key.plain && key.text == "<<") {
        merged = std::move(value);
      } else {
        node.entries.push_back({std::move(key), std::move(value)});
      }
    }
    if (merged) Merge(*merged, lines, node);
  }

  bool IsNewKey(const YamlNode& key, NameMap<int>& lines) {
    if (key.kind == YamlNode::Kind::kRefused || failed_) return false;
    if (!key.is_scalar()) {
      diagnostics_.Add(ErrorAt(key.place, "a key must be text", "put it in quotes"));
      return false;
    }
    const auto [first, is_new] = lines.try_emplace(key.text, key.place.line);
    if (!is_new) {
      diagnostics_.Add(ErrorAt(key.place, Quoted(key.text) + " is given twice",
                               absl::StrCat("keep this one or the one on line ", first->second)));
    }
    return is_new;
  }

  // `<<` brings in the keys that the map does not have.
  void Merge(YamlNode& source, NameMap<int>& lines, YamlNode& node) {
    for (YamlNode& map : source.is_list() ? std::span(source.items) : std::span(&source, 1)) {
      if (!map.is_map() && map.kind != YamlNode::Kind::kRefused) {
        diagnostics_.Add(ErrorAt(map.place, "`<<` takes a map, or a list of maps"));
      }
      for (YamlEntry& entry : map.entries) {
        if (lines.try_emplace(entry.key.text, 0).second) node.entries.push_back(std::move(entry));
      }
    }
  }

  YamlNode Alias(size_t depth, Place place) {
    const std::string_view name = ViewOf(event_->data.alias.anchor);
    place.length = 1 + CountCharacters(name);
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      diagnostics_.Add(ErrorAt(place,
                               "no anchor " + Quoted(name) + " is complete before this alias",
                               "put text that begins with `*` in quotes"));
    } else if (Charge(found->second, depth, place)) {
      return found->second;
    }
    return {.kind = YamlNode::Kind::kRefused, .place = place};
  }

  // Counts a copy of `node`, to be put at `depth`, against the limits.
  bool Charge(const YamlNode& node, size_t depth, const Place& place) {
    copied_bytes_ += node.text.size();
    if (++copied_nodes_ > kMaxYamlAliasNodes || copied_bytes_ > kMaxRoleBytes) {
      return Fail(ErrorAt(place, absl::StrCat("aliases expand to over ", kMaxYamlAliasNodes,
                                              " values or ", kMaxRoleBytes >> 20, " MiB")));
    }
    const auto charge = [&](const YamlNode& child) { return Charge(child, depth + 1, place); };
    return CheckDepth(depth, place) && std::ranges::all_of(node.items, charge) &&
           std::ranges::all_of(node.entries, charge, &YamlEntry::key) &&
           std::ranges::all_of(node.entries, charge, &YamlEntry::value);
  }

  YamlEvents events_;
  const yaml_event_t* event_ = nullptr;
  SourceCursor cursor_;
  DiagnosticList& diagnostics_;
  NameMap<YamlNode> anchors_;
  size_t nodes_ = 0;
  size_t copied_nodes_ = 0;
  size_t copied_bytes_ = 0;
  std::optional<Place> long_quote_;  // The last one that spanned lines.
  int long_quote_end_ = 0;
  int last_tag_line_ = 0;  // A syntax error on this line only follows from the tag.
  bool failed_ = false;
};

}  // namespace

bool YamlNode::is_null() const {
  return kind == Kind::kEmpty || (plain && (text == "~" || EqualsIgnoringCase(text, "null")));
}

const YamlNode* YamlNode::Find(std::string_view key) const {
  for (const YamlEntry& entry : entries) {
    if (entry.key.text == key) return &entry.value;
  }
  return nullptr;
}

bool MayHaveYamlAliases(std::string_view text) {
  for (size_t at = text.find('&'); at < text.size() - 1; at = text.find('&', at + 1)) {
    const char next = text[at + 1];
    const bool begins_name = absl::ascii_isalnum(next) || next == '_' || next == '-';
    const bool follows_word = at > 0 && (text[at - 1] == '&' || absl::ascii_isalnum(text[at - 1]));
    if (begins_name && !follows_word) return true;
  }
  return false;
}

YamlFile LoadYaml(std::string_view text, std::string_view filename) {
  YamlFile file;
  DiagnosticList diagnostics;
  if (std::optional<v1::Diagnostic> error = PrepareSource(text)) {
    diagnostics.Add(*std::move(error));
  } else if (const size_t sound = Utf8Prefix(text); sound < text.size()) {
    diagnostics.Add(NotUtf8Error(PlaceAt(text, sound)));
  } else {
    file.text = std::make_shared<const std::string>(text);
    file.documents = YamlLoader(*file.text, diagnostics).Documents();
  }
  file.diagnostics = std::move(diagnostics).Take();
  Arrange(file.diagnostics, filename);
  return file;
}

}  // namespace surefoot
