find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)

surefoot_library(surefoot_telemetry
  SOURCES log.cc metrics.cc observer.cc rpc_metrics.cc
  PUBLIC surefoot_runs prometheus-cpp::core absl::flat_hash_map
  PRIVATE spdlog::spdlog absl::str_format)
