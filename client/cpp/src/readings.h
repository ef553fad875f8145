#pragma once

#include "surefoot/v1/role.pb.h"
#include "surefoot/v1/value.pb.h"

namespace surefoot::client {

// Whether a sensor's reading is of its variable's type. One that is not would spoil a whole report.
bool CanHold(const v1::Variable& variable, const v1::Value& value);

}  // namespace surefoot::client
