opcert_library(opcert_json FOLDERS . PUBLIC nlohmann_json::nlohmann_json fmt::fmt)
