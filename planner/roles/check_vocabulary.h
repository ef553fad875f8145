// The part of CheckRole that reads declarations: types, variables and their initial values.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "planner/expressions/spelling.h"
#include "planner/roles/diagnostics.h"
#include "planner/roles/role.h"
#include "surefoot/v1/role.pb.h"

namespace surefoot {

// Fills in the role's vocabulary, objects, slots and initial values with all that is sound, and
// reports the rest. Returns the names of the variables that it left out; or nothing, if there are
// too many objects to go on.
std::optional<NameSet> CheckVocabulary(const v1::Role& definition, Role& role, Speller& speller,
                                       DiagnosticList& diagnostics);

// The type named `name`; or kNoObjectType, after reporting it at `field_path`.
ObjectTypeId FindObjectType(const std::string& name, const Vocabulary& vocabulary,
                            const std::string& field_path, Speller& speller,
                            DiagnosticList& diagnostics);

// `path` is that of the list. A parameter with a mistake gets the type kNoObjectType. Nothing if
// there are too many.
std::optional<std::vector<Parameter>> CheckParameters(
    const google::protobuf::RepeatedPtrField<v1::Parameter>& messages, const std::string& path,
    const Vocabulary& vocabulary, Speller& speller, DiagnosticList& diagnostics);

// The field path of an initial entry.
std::string EntryPath(const std::string& flat_name);

}  // namespace surefoot
