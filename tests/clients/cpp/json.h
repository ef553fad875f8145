#pragma once

#include <string>
#include <vector>

#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"
#include "surefoot/value.h"

namespace surefoot::client::puppet {

// Just enough JSON for the puppet, over protobuf's.
struct Json {
  using Item = google::protobuf::Value;

  google::protobuf::Struct object;

  bool Has(const std::string& key) const { return object.fields().contains(key); }
  const Item& operator[](const std::string& key) const {
    return Has(key) ? object.fields().at(key) : Item::default_instance();
  }

  Json& With(const std::string& key, const std::string& text) {
    At(key).set_string_value(text);
    return *this;
  }
  Json& With(const std::string& key, const Json& inner) {
    *At(key).mutable_struct_value() = inner.object;
    return *this;
  }
  Json& WithFlag(const std::string& key, bool flag) {
    At(key).set_bool_value(flag);
    return *this;
  }
  template <typename Texts>
  Json& WithList(const std::string& key, const Texts& texts) {
    google::protobuf::ListValue& list = *At(key).mutable_list_value();
    for (const std::string& text : texts) list.add_values()->set_string_value(text);
    return *this;
  }

  Item& At(const std::string& key) { return (*object.mutable_fields())[key]; }
};

inline std::vector<std::string> Texts(const Json::Item& list) {
  std::vector<std::string> texts;
  for (const Json::Item& item : list.list_value().values()) texts.push_back(item.string_value());
  return texts;
}

inline v1::Value ValueOf(const Json::Item& item) {
  if (item.has_bool_value()) return ToValue(item.bool_value());
  if (item.has_number_value()) return ToValue(item.number_value());
  if (item.struct_value().fields().contains("int")) {
    return ToValue(std::stoll(item.struct_value().fields().at("int").string_value()));
  }
  if (item.has_struct_value() || item.has_list_value()) {
    client::Json data;
    (void)google::protobuf::util::MessageToJsonString(item, &data.text);
    return ToValue(data);
  }
  return item.has_string_value() ? ToValue(item.string_value()) : v1::Value();
}

inline void Assign(const Json::Item& object, State& state) {
  for (const auto& [name, item] : object.struct_value().fields()) state[name] = ValueOf(item);
}

inline Json Show(const State& state, bool with_unknown = true) {
  constexpr int64_t kMostExact = int64_t{1} << 53;
  Json json;
  for (const auto& [name, value] : state) {
    if (const auto number = FromValue<double>(value)) json.At(name).set_number_value(*number);
    if (const int64_t whole = value.int_value(); whole > kMostExact || whole < -kMostExact) {
      json.With(name, Json().With("int", std::to_string(whole)));
    }
    if (value.has_bool_value()) json.WithFlag(name, value.bool_value());
    if (value.has_string_value()) json.With(name, value.string_value());
    if (value.has_json_value()) {
      (void)google::protobuf::util::JsonStringToMessage(value.json_value(), &json.At(name));
    }
    if (IsUnknown(value) && with_unknown) json.At(name).set_null_value({});
  }
  return json;
}

}  // namespace surefoot::client::puppet
