#include "reference/values/tensor.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "reference/values/errors.h"

namespace opcert {
namespace {

static_assert(std::endian::native == std::endian::little);

uint64_t load_bits(std::string_view raw) {
  uint64_t bits = 0;
  std::memcpy(&bits, raw.data(), raw.size());
  return bits;
}

Integer integer_value(ElementType type, std::string_view raw) {
  const Integer bits = load_bits(raw);
  const bool negative = is_signed_integer(type) && bits > highest_of(type);
  return negative ? bits - (Integer{1} << bits_of(type)) : bits;
}

ElementType part_type(ElementType complex) {
  return complex == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
}

uint64_t float_bits(ElementType type, Real value) {
  if (!std::isnan(value)) {
    if (type == ElementType::float32) return std::bit_cast<uint32_t>(static_cast<float>(value));
    if (type == ElementType::float64) return std::bit_cast<uint64_t>(static_cast<double>(value));
  }
  return float_format(type).encode(value);
}

}  // namespace

Tensor::Tensor(ElementType type, Shape shape)
    : type_(type), shape_(std::move(shape)), size_(element_count(shape_)), width_((bits_of(type) + 7) / 8) {
  if (rank() > kMaxRank) raise<NoExpectation>("rank {} is above the limit of {}", rank(), kMaxRank);
  check_element_count(size_);
  if (width_ == 0) strings_.resize(size_);
  bytes_.resize(size_ * width_);
}

Tensor Tensor::of(ElementType type, Shape shape, const std::vector<Real>& values) {
  Tensor tensor(type, std::move(shape));
  if (std::ssize(values) != tensor.size()) throw std::logic_error("values do not fit the shape");
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_real(i, values[i]);
  return tensor;
}

Tensor Tensor::list(ElementType type, const std::vector<int64_t>& values) {
  return of(type, {std::ssize(values)}, {values.begin(), values.end()});
}

Tensor Tensor::unpack(ElementType type, Shape shape, std::string_view packed) {
  const int bits = bits_of(type);
  const Integer needed = (Integer{element_count(shape)} * bits + 7) / 8;
  if (needed != std::ssize(packed)) {
    raise<InputError>("{} {} needs {} bytes of data, but there are {}", type, to_text(shape), needed,
                      packed.size());
  }
  Tensor tensor(type, std::move(shape));
  if (bits >= 8) {
    tensor.bytes_ = packed;
    return tensor;
  }
  for (int64_t i = 0; i < tensor.size(); ++i) {
    tensor.set_bits(i, static_cast<uint8_t>(packed[i * bits / 8]) >> (i * bits % 8));
  }
  return tensor;
}

std::string Tensor::pack() const {
  const int bits = bits_of(type_);
  if (bits >= 8) return bytes_;
  std::string packed((size_ * bits + 7) / 8, '\0');
  for (int64_t i = 0; i < size_ && bits > 0; ++i) {
    char& byte = packed[i * bits / 8];
    byte = static_cast<char>(byte | bytes_[i] << (i * bits % 8));
  }
  return packed;
}

void Tensor::set_raw(int64_t i, std::string_view raw) {
  if (width_ == 0) {
    strings_[i] = raw;
  } else {
    std::memmove(bytes_.data() + i * width_, raw.data(), width_);
  }
}

void Tensor::set_bits(int64_t i, uint64_t bits) {
  if (width_ == 1) bits &= (uint64_t{1} << bits_of(type_)) - 1;
  std::memcpy(bytes_.data() + i * width_, &bits, width_);
}

Real Tensor::real(int64_t i) const { return real_value(type_, raw(i)); }

void Tensor::set_real(int64_t i, Real value) {
  if (is_float(type_)) {
    set_bits(i, float_bits(type_, value));
  } else if (is_complex(type_)) {
    const uint64_t bits = float_bits(part_type(type_), value);
    std::memset(bytes_.data() + i * width_, 0, width_);
    std::memcpy(bytes_.data() + i * width_, &bits, width_ / 2);
  } else {
    set_integer(i, static_cast<Integer>(value));
  }
}

Integer Tensor::integer(int64_t i) const { return integer_value(type_, raw(i)); }

std::vector<Real> Tensor::reals() const {
  std::vector<Real> values(size_);
  for (int64_t i = 0; i < size_; ++i) values[i] = real(i);
  return values;
}

std::vector<int64_t> Tensor::integers() const {
  std::vector<int64_t> values(size_);
  for (int64_t i = 0; i < size_; ++i) values[i] = static_cast<int64_t>(integer(i));
  return values;
}

Tensor Tensor::reshaped(Shape shape) const {
  if (element_count(shape) != size_) throw std::logic_error("reshaped() changes the element count");
  Tensor result = *this;
  result.shape_ = std::move(shape);
  return result;
}

Real real_value(ElementType type, std::string_view raw) {
  if (type == ElementType::float32) return std::bit_cast<float>(static_cast<uint32_t>(load_bits(raw)));
  if (type == ElementType::float64) return std::bit_cast<double>(load_bits(raw));
  if (is_float(type)) return float_format(type).decode(load_bits(raw));
  if (!is_real(type)) throw std::logic_error(fmt::format("a {} is not a real number", type));
  return is_signed_integer(type) ? static_cast<Real>(static_cast<int64_t>(integer_value(type, raw)))
                                 : static_cast<Real>(load_bits(raw));
}

std::pair<Real, Real> complex_value(ElementType type, std::string_view raw) {
  const size_t half = raw.size() / 2;
  return {real_value(part_type(type), raw.substr(0, half)), real_value(part_type(type), raw.substr(half))};
}

bool same_element(ElementType type, std::string_view a, std::string_view b) {
  if (a == b) return true;
  if (is_complex(type)) {
    const size_t half = a.size() / 2;
    return same_element(part_type(type), a.substr(0, half), b.substr(0, half)) &&
           same_element(part_type(type), a.substr(half), b.substr(half));
  }
  return is_float(type) && std::isnan(real_value(type, a)) && std::isnan(real_value(type, b));
}

}  // namespace opcert
