#include "device/adapters/onnxruntime/runtime.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <map>
#include <memory>
#include <ranges>

#include "refusal_table.h"

namespace ort_adapter {
namespace {

// The adapter needs nothing newer, except for provider libraries.
constexpr uint32_t kOldestApi = 16;
constexpr uint32_t kFirstApiWithProviderLibraries = 22;

std::array<char, 64> version_text{};

struct Settings {
  std::string library = "libonnxruntime.so.1";
  std::string provider;
  std::string provider_library;
  std::unordered_map<std::string, std::string> provider_options;
  std::map<std::string, std::string> config;
  std::vector<std::string> custom_ops;
  int threads = 1;
  GraphOptimizationLevel optimization = ORT_ENABLE_ALL;
};

int thread_count(const std::string& text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc() && *end == '\0' && count >= 1 && count <= 1024) return count;
  throw std::invalid_argument("option 'threads' takes a number from 1 to 1024, not '" + text + "'");
}

GraphOptimizationLevel optimization_level(const std::string& name) {
  const std::map<std::string, GraphOptimizationLevel> levels{{"none", ORT_DISABLE_ALL},
                                                             {"basic", ORT_ENABLE_BASIC},
                                                             {"extended", ORT_ENABLE_EXTENDED},
                                                             {"all", ORT_ENABLE_ALL}};
  if (levels.contains(name)) return levels.at(name);
  throw std::invalid_argument("option 'optimization' takes none, basic, extended or all, not '" + name + "'");
}

Settings parse_settings(std::span<const opcert_option> options) {
  Settings settings;
  for (const opcert_option& option : options) {
    const std::string key = option.key;
    const std::string after_dot = key.substr(key.find('.') + 1);
    if (key == "library")
      settings.library = option.value;
    else if (key == "provider")
      settings.provider = option.value;
    else if (key == "provider_library")
      settings.provider_library = option.value;
    else if (key == "custom_ops")
      settings.custom_ops.emplace_back(option.value);
    else if (key == "threads")
      settings.threads = thread_count(option.value);
    else if (key == "optimization")
      settings.optimization = optimization_level(option.value);
    else if (key.starts_with("provider."))
      settings.provider_options[after_dot] = option.value;
    else if (key.starts_with("config."))
      settings.config[after_dot] = option.value;
    else
      throw std::invalid_argument("there is no option '" + key +
                                  "', only provider, provider.KEY, provider_library, "
                                  "custom_ops, threads, optimization, config.KEY and library");
  }
  if (settings.provider == "CPU" || settings.provider == "CPUExecutionProvider") settings.provider.clear();
  if (settings.provider.empty() &&
      (!settings.provider_library.empty() || !settings.provider_options.empty())) {
    throw std::invalid_argument("provider_library and provider.KEY need provider=NAME");
  }
  return settings;
}

// Returns the version of the API that the library and this adapter have in common.
uint32_t load_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());
  const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
  std::snprintf(version_text.data(), version_text.size(), "%s", base->GetVersionString());
  for (uint32_t version = ORT_API_VERSION; version >= kOldestApi; --version) {
    const OrtApi* api = base->GetApi(version);
    if (api == nullptr) continue;
    Ort::InitApi(api);
    return version;
  }
  throw std::runtime_error(path + " is older than ONNX Runtime 1.16");
}

void append_plugin_provider(const Settings& settings, Ort::Env& env, Ort::SessionOptions& options) {
  env.RegisterExecutionProviderLibrary(settings.provider.c_str(), settings.provider_library);
  std::string offered;
  for (const Ort::ConstEpDevice& device : env.GetEpDevices()) {
    if (device.EpName() == settings.provider) {
      options.AppendExecutionProvider_V2(env, {device}, settings.provider_options);
      return;
    }
    offered += std::string(" ") + device.EpName();
  }
  throw std::runtime_error("no device has the provider '" + settings.provider + "'; there are:" + offered);
}

template <class Own, class Update, class Append, class Release>
void append_with_own_functions(const Settings& settings, Ort::SessionOptions& options,
                               OrtStatus* (*create)(Own**), Update update, Append append, Release release) {
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : settings.provider_options) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  Own* created = nullptr;
  Ort::ThrowOnError(create(&created));
  const std::unique_ptr<Own, Release> own(created, release);
  Ort::ThrowOnError(update(own.get(), keys.data(), values.data(), keys.size()));
  Ort::ThrowOnError(append(options, own.get()));
}

void append_provider(const Settings& settings, Ort::Env& env, Ort::SessionOptions& options) {
  const OrtApi& api = Ort::GetApi();
  const auto is = [&](const std::string& name) {
    return settings.provider == name || settings.provider == name + "ExecutionProvider";
  };
  // The call that takes a name does not know the providers that have functions of their own.
  if (!settings.provider_library.empty()) {
    append_plugin_provider(settings, env, options);
  } else if (is("CUDA")) {
    append_with_own_functions(settings, options, api.CreateCUDAProviderOptions, api.UpdateCUDAProviderOptions,
                              api.SessionOptionsAppendExecutionProvider_CUDA_V2,
                              api.ReleaseCUDAProviderOptions);
  } else if (is("TensorRT") || is("Tensorrt")) {
    append_with_own_functions(
        settings, options, api.CreateTensorRTProviderOptions, api.UpdateTensorRTProviderOptions,
        api.SessionOptionsAppendExecutionProvider_TensorRT_V2, api.ReleaseTensorRTProviderOptions);
  } else if (is("CANN")) {
    append_with_own_functions(settings, options, api.CreateCANNProviderOptions, api.UpdateCANNProviderOptions,
                              api.SessionOptionsAppendExecutionProvider_CANN, api.ReleaseCANNProviderOptions);
  } else if (is("ROCM")) {
    append_with_own_functions(settings, options, api.CreateROCMProviderOptions, api.UpdateROCMProviderOptions,
                              api.SessionOptionsAppendExecutionProvider_ROCM, api.ReleaseROCMProviderOptions);
  } else if (is("Dnnl")) {
    append_with_own_functions(settings, options, api.CreateDnnlProviderOptions, api.UpdateDnnlProviderOptions,
                              api.SessionOptionsAppendExecutionProvider_Dnnl, api.ReleaseDnnlProviderOptions);
  } else {
    options.AppendExecutionProvider(settings.provider, settings.provider_options);
  }
  // Otherwise the CPU's kernels would be certified in the provider's name.
  options.AddConfigEntry("session.disable_cpu_ep_fallback", "1");
}

}  // namespace

Runtime::Runtime(std::span<const opcert_option> options) {
  const Settings settings = parse_settings(options);
  if (load_library(settings.library) < kFirstApiWithProviderLibraries && !settings.provider_library.empty()) {
    throw std::runtime_error("provider_library needs ONNX Runtime 1.22 or later");
  }
  Ort::Env& env = env_.emplace(ORT_LOGGING_LEVEL_FATAL, "opcert");
  env.DisableTelemetryEvents();
  Ort::SessionOptions& session = session_options_.emplace();
  session.SetIntraOpNumThreads(settings.threads).SetGraphOptimizationLevel(settings.optimization);
  if (!settings.provider.empty()) append_provider(settings, env, session);
  for (const auto& [key, value] : settings.config) session.AddConfigEntry(key.c_str(), value.c_str());
  for (const std::string& path : settings.custom_ops) session.RegisterCustomOpsLibrary(path.c_str());
}

const char* Runtime::version() { return version_text.data(); }

bool means_unsupported(const Ort::Exception& error) {
  constexpr std::string_view kRow = "onnxruntime\t";
  const std::string_view message = error.what();
  for (const auto range : std::views::split(std::string_view(kRefusalTable), '\n')) {
    const std::string_view line(range.begin(), range.end());
    if (!line.starts_with(kRow)) continue;
    const std::string_view columns = line.substr(kRow.size());
    if (message.find(columns.substr(0, columns.find('\t'))) != std::string_view::npos) return true;
  }
  return error.GetOrtErrorCode() == ORT_NOT_IMPLEMENTED;
}

}  // namespace ort_adapter
