#pragma once

#include <vector>

#include "server/services/routes.h"

namespace surefoot::server {

// Adds the routes of the reflection service, which lists all of `routes`. gRPC's own service would
// bypass the limits on requests, although anyone may call it.
void AddReflection(std::vector<Route>& routes);

}  // namespace surefoot::server
