#include "reference/ops/random/draws.h"

#include <array>
#include <bit>

// Every test here adds up n terms in [0, 1], each of which has a mean of at most p whatever came before it.
// By Hoeffding's inequality their average reaches q > p with a probability of at most exp(-n * KL(q, p)),
// and likewise from below.
namespace opcert {
namespace {

constexpr Rule kDistributed{
    "Random values follow the distribution that the attributes and the inputs define."};
constexpr Rule kIndependent{"The elements of a random tensor are drawn independently of each other."};

// exp(-35) is 6.3e-16, and a case has fewer than 1000 one-sided tests.
constexpr double kLeastSurprise = 35;
constexpr int64_t kFewestDraws = 1024;
constexpr double kMostSlack = 1.0 / 16;

constexpr std::array kCuts{0.0,   0.002, 0.02, 0.05, 0.1,  0.25,  0.375, 0.5,
                           0.625, 0.75,  0.9,  0.95, 0.98, 0.998, 1.0};

// The part of a draw that lies below a cut. Over right draws, its mean is the cut.
double share_below(const Quantile& draw, double cut) {
  if (cut == 0 || cut == 1) return cut;
  if (draw.through <= cut) return 1;
  return draw.below >= cut ? 0 : (cut - draw.below) / (draw.through - draw.below);
}

bool is_too_high(double average, double mean, int64_t count) {
  if (average <= mean || mean >= 1) return false;
  const auto term = [](double q, double p) { return q > 0 ? q * std::log(q / p) : 0; };
  return count * (term(average, mean) + term(1 - average, 1 - mean)) > kLeastSurprise;
}

bool is_implausible(double average, double mean, double slack, int64_t count) {
  return is_too_high(average, mean + slack, count) || is_too_high(1 - average, 1 - mean + slack, count);
}

std::optional<Objection> inspect_distribution(const std::vector<Quantile>& draws, double slack) {
  const int64_t count = std::ssize(draws);
  std::array<double, kCuts.size()> totals{};
  for (const Quantile& draw : draws) {
    for (size_t k = 0; k < kCuts.size(); ++k) totals[k] += share_below(draw, kCuts[k]);
  }
  for (size_t from = 0; from < kCuts.size(); ++from) {
    for (size_t to = from + 1; to < kCuts.size(); ++to) {
      const double share = (totals[to] - totals[from]) / count;
      const double due = kCuts[to] - kCuts[from];
      const int moving_ends = (from > 0 ? 1 : 0) + (to + 1 < kCuts.size() ? 1 : 0);
      if (!is_implausible(share, due, moving_ends * slack, count)) continue;
      return Objection{fmt::format("{:.1f}% of {} draws between the quantiles {} and {}", 100 * share, count,
                                   kCuts[from], kCuts[to]),
                       fmt::format("about {:.1f}%", 100 * due), &kDistributed};
    }
  }
  return std::nullopt;
}

// The distances at which a port may repeat itself: neighbours, vectors, rows, and the shares of threads.
std::set<int64_t> suspect_distances(const Shape& shape, int64_t count) {
  std::set<int64_t> distances{3};
  for (int64_t width = 1; width < count; width *= 2) distances.insert(width);
  for (auto axis = shape.begin(); axis != shape.end(); ++axis)
    distances.insert(element_count({axis, shape.end()}));
  for (const int64_t threads : {2, 3, 4, 8})
    distances.insert({count / threads, (count + threads - 1) / threads});
  std::erase_if(distances, [&](int64_t distance) { return distance < 1 || distance >= count; });
  return distances;
}

// Each draw is in a given half of its distribution with probability 1/2, so it agrees with an earlier one
// that often.
std::optional<Objection> inspect_pairs(const std::vector<Quantile>& draws, const std::set<int64_t>& distances,
                                       double from, double slack) {
  std::vector<double> inside(draws.size());
  std::ranges::transform(draws, inside.begin(), [&](const Quantile& draw) {
    return share_below(draw, from + 0.5) - share_below(draw, from);
  });
  for (const int64_t distance : distances) {
    const int64_t pairs = std::ssize(draws) - distance;
    double agreeing = 0;
    for (int64_t i = 0; i < pairs; ++i)
      agreeing += 0.5 + 2 * (inside[i] - 0.5) * (inside[i + distance] - 0.5);
    if (!is_implausible(agreeing / pairs, 0.5, slack, pairs)) continue;
    return Objection{
        fmt::format(
            "{:.1f}% of the elements {} apart agreeing on whether they lie between the quantiles {} and {}",
            100 * agreeing / pairs, distance, from, from + 0.5),
        "about 50%", &kIndependent};
  }
  return std::nullopt;
}

uint64_t seed_of(const Node& node) {
  if (!node.has("seed")) return std::mt19937_64::default_seed;
  if (node.schema().attribute("seed")->type == AttributeType::integer) return node.attr<int64_t>("seed");
  return std::bit_cast<uint32_t>(node.attr<float>("seed"));
}

}  // namespace

SeededUniform::SeededUniform(const Node& node) : engine_(seed_of(node)) {}

double drawing_precision(ElementType type) {
  return static_cast<double>(
      float_format(type == ElementType::float64 ? ElementType::float32 : type).epsilon());
}

std::optional<Objection> inspect_draws(const std::vector<Quantile>& draws, const Shape& shape, double slack) {
  if (draws.empty()) return std::nullopt;
  if (auto objection = inspect_distribution(draws, slack)) return objection;
  const std::set<int64_t> distances = suspect_distances(shape, std::ssize(draws));
  if (auto objection = inspect_pairs(draws, distances, 0, slack)) return objection;
  // The middle half shows values that share their size and not their sign.
  return inspect_pairs(draws, distances, 0.25, 2 * slack);
}

bool are_enough_draws(int64_t count, double slack) { return count >= kFewestDraws && slack <= kMostSlack; }

}  // namespace opcert
