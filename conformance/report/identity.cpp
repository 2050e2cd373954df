#include "conformance/report/identity.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <sys/utsname.h>

#include <array>
#include <fstream>
#include <memory>

#include "reference/values/errors.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

class Sha256 {
 public:
  Sha256() { EVP_DigestInit(context_.get(), EVP_sha256()); }
  Sha256& add(std::string_view bytes) {
    EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
    return *this;
  }
  std::string text() {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    EVP_DigestFinal(context_.get(), digest.data(), nullptr);
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

std::string sha256_of_text(std::string_view text) { return Sha256().add(text).text(); }

std::string sha256_of_file(const std::filesystem::path& path) {
  Sha256 digest;
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> block;
  while (file.read(block.data(), block.size()).gcount() > 0)
    digest.add({block.data(), static_cast<size_t>(file.gcount())});
  if (!file.eof())
    raise<InputError>("{}: cannot read it: {}", path.string(), std::generic_category().message(errno));
  return digest.text();
}

std::string machine_text() {
  utsname system{};
  uname(&system);
  std::string text = fmt::format("{} {} on {}", system.sysname, system.release, system.machine);
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name"))
      return fmt::format("{}, {}", text, trimmed(line.substr(line.find(':') + 1)));
  }
  return text;
}

std::string time_now_text() {
  return fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

}  // namespace opcert
