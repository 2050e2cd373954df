#include "conformance/cases/choices.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace opcert {

uint64_t Random::next() {
  uint64_t z = state_ += 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

uint64_t mix(uint64_t seed, uint64_t number) { return Random(Random(seed).next() ^ number).next(); }

uint64_t mix(uint64_t seed, std::string_view text) {
  for (const unsigned char byte : text) seed = mix(seed, byte);
  return mix(seed, text.size());
}

uint64_t Choices::seeded_answer(uint64_t question, uint64_t count) const {
  std::array<uint8_t, 64> order{};
  if (count > order.size()) return mix(question, ordinal_) % count;
  // Each run of `count` cases goes through all the answers, in an order of its own.
  Random random(mix(question, ordinal_ / count));
  std::iota(order.begin(), order.end(), 0);
  const uint64_t place = ordinal_ % count;
  for (uint64_t i = 0; i <= place; ++i) std::swap(order[i], order[i + random.below(count - i)]);
  return order[place];
}

uint64_t Choices::below(std::string_view label, uint64_t count) {
  std::vector<uint64_t>& answers = tape_[std::string(label)];
  uint64_t answer = 0;
  if (!script_) {
    answer = seeded_answer(mix(mix(mix(series_, label), answers.size()), count), count);
  } else if (const auto found = script_->find(label);
             found != script_->end() && answers.size() < found->second.size()) {
    answer = std::min(found->second[answers.size()], count - 1);
  }
  answers.push_back(answer);
  return answer;
}

}  // namespace opcert
