#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "planner/expressions/spelling.h"
#include "planner/formats/role_file.h"
#include "planner/formats/yaml_reader.h"
#include "planner/roles/flat_name.h"

namespace surefoot {

// From a YAML tree to a Role message. CheckRole judges its meaning, and this leads each mistake
// back to its place. ReadRole is the way in.
class RoleReader {
 public:
  RoleFile Read(const YamlNode& node, std::string_view filename) &&;

 private:
  using Strings = google::protobuf::RepeatedPtrField<std::string>;

  // In role_reader.cc.
  void ReadParts(const YamlFields& fields);
  void Check();
  // Whether a mistake at `path` only follows from one in the form of the file.
  bool IsReported(std::string_view path) const;
  void ReadScalar(const YamlNode& node, std::string path, std::string_view what, std::string& out);
  void ReadText(const YamlFields& fields, const std::string& owner, const std::string& key,
                std::string& out);
  void ReadDescription(const YamlFields& fields, std::string& out);
  void ReadStrings(const YamlNode* node, const std::string& path, const std::string& what,
                   Strings& out);
  // Calls `place()` for the message to fill in, if the key is there and has a duration.
  void ReadDuration(const YamlFields& fields, const std::string& owner, const std::string& key,
                    absl::FunctionRef<google::protobuf::Duration*()> place);
  // In a message, blank means absent. In a file it is more likely text that went missing.
  void RefuseBlank(const YamlFields& fields, std::string_view key);
  // Reads what goals and actions share.
  template <typename Message>
  YamlFields ReadNamed(const YamlNode& node, const std::string& path, std::string_view what,
                       std::span<const std::string_view> keys, Message& message);
  void ReadDerived(const YamlEntry& entry);
  void ReadGoal(const YamlNode& node);
  void ReadAction(const YamlNode& node);
  void ReadParameters(const YamlFields& fields, const std::string& owner, const std::string& key,
                      google::protobuf::RepeatedPtrField<v1::Parameter>& out);

  // In role_reader_state.cc: types, variables and their entries.
  // If these cannot be read, every use of a name would be reported too.
  std::span<const YamlEntry> Declarations(const YamlNode* node, std::string_view what);
  void ReadType(const YamlEntry& entry);
  // `open[room]` declares a variable with keys, and `open[lab]` gives one of its entries. Where a
  // type and an object share a name, the first such key declares.
  void ReadState(std::span<const YamlEntry> entries);
  // An entry of no variable is a declaration with an unknown type, or has a misspelt name.
  void DeclareMisspelt(const YamlEntry& entry, const FlatName& name,
                       NameMap<const v1::Variable*>& variables);
  const v1::Variable& ReadVariable(const YamlEntry& entry, const FlatName& name);
  // Returns the initial value's node, if there is one.
  const YamlNode* ReadLongForm(const YamlNode& node, const std::string& path,
                               v1::Variable& variable);
  void ReadValueType(const YamlNode& node, v1::Variable& variable);
  // Where a string is wanted, `5` and `true` are strings.
  v1::Value ReadInitial(const YamlNode& node, const v1::Variable& variable);

  RoleFile file_;
  YamlReader reader_;
  Speller speller_;
  NameSet type_names_;
  NameSet object_names_;

  NameMap<const YamlNode*> scalars_;  // By field path.
  NameSet malformed_;                 // Field paths.
};

}  // namespace surefoot
