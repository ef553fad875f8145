#include "planner/expressions/decimal.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace surefoot::decimal {
namespace {

// All that a double holds exactly.
constexpr std::array kPowersOfTen = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// Limits on the digits of a decimal, read as a whole number. No two long ones share a double.
constexpr double kShort = 1e12;
constexpr double kLong = 0x1p51;
// The limit on a fraction's numerator times its denominator.
constexpr double kSmallTerms = 1e12;

constexpr double kNoise = 0x1p-50;  // Less than the 15th digit of any number.
constexpr double kLargestDenoised = 1e9;

struct Fraction {
  double Rounded() const { return numerator / denominator; }

  double numerator;
  double denominator;
};

// Requires a number of less than 2^52.
double NearestWhole(double number) {
  return static_cast<double>(static_cast<int64_t>(number + std::copysign(0.5, number)));
}

// The number to as many places as keep its digits under `limit`. Requires one that is not whole.
Fraction NearestDecimal(double number, double limit) {
  const auto fits = [&](double power) { return std::abs(number) * power < limit; };
  const double power =
      *(std::partition_point(kPowersOfTen.begin() + 1, kPowersOfTen.end(), fits) - 1);
  return {NearestWhole(number * power), power};
}

// The fraction of small terms that rounds to the number, from its continued fraction.
std::optional<Fraction> SmallFraction(double number) {
  const double size = std::abs(number);
  Fraction last = {1, 0};
  Fraction next = {std::floor(size), 1};
  double rest = size - next.numerator;
  while (next.Rounded() != size) {
    if (rest == 0) return std::nullopt;
    const double term = std::floor(1 / rest);
    rest = 1 / rest - term;
    last = std::exchange(
        next, {term * next.numerator + last.numerator, term * next.denominator + last.denominator});
    if (!(next.numerator * next.denominator < kSmallTerms)) return std::nullopt;
  }
  return Fraction{std::copysign(next.numerator, number), next.denominator};
}

// What the double stands for, less the double: at most half of its last place.
double Shortfall(double number) {
  if (IsWhole(number)) return 0;
  Fraction meant = NearestDecimal(number, kShort);
  if (meant.Rounded() != number) {
    meant = SmallFraction(number).value_or(NearestDecimal(number, kLong));
    if (meant.Rounded() != number) return 0;
  }
  return std::fma(-number, meant.denominator, meant.numerator) / meant.denominator;
}

// The commonest decimals are whole numbers of millionths, which add up with no more ado.
constexpr double kMillion = 1e6;
std::optional<double> AsMillionths(double number) {
  if (!(std::abs(number) < kMillion)) return std::nullopt;
  const double millionths = NearestWhole(number * kMillion);
  if (millionths / kMillion != number) return std::nullopt;
  return millionths;
}

}  // namespace

double Denoise(double number) {
  if (IsWhole(number) || std::abs(number) >= kLargestDenoised) return number;
  const double near = NearestDecimal(number, kShort).Rounded();
  return std::abs(near - number) <= kNoise * std::abs(near) ? near : number;
}

double Add(double a, double b) {
  const double sum = a + b;
  if ((IsWhole(a) && IsWhole(b)) || !std::isfinite(sum)) return sum;
  if (const auto x = AsMillionths(a), y = AsMillionths(b); x && y) return (*x + *y) / kMillion;
  // Knuth's two-sum: what the addition rounded off.
  const double share_of_b = sum - a;
  const double lost = (a - (sum - share_of_b)) + (b - share_of_b);
  return Denoise(sum + (lost + (Shortfall(a) + Shortfall(b))));
}

double Multiply(double a, double b) {
  const double product = a * b;
  if ((IsWhole(a) && IsWhole(b)) || !std::isfinite(product)) return product;
  const double lost = std::fma(a, b, -product);
  return Denoise(product + (lost + (a * Shortfall(b) + b * Shortfall(a))));
}

double Divide(double a, double b) {
  const double quotient = a / b;
  if ((IsWhole(a) && IsWhole(b)) || !std::isnormal(quotient)) return Denoise(quotient);
  const double left_over = std::fma(-quotient, b, a);
  return Denoise(quotient + (left_over + (Shortfall(a) - quotient * Shortfall(b))) / b);
}

double Remainder(double a, double b) {
  const bool binary_will_do = (IsWhole(a) && IsWhole(b)) || !(std::abs(a / b) < kLong);
  const double rest = binary_will_do ? Denoise(std::fmod(a, b))
                                     : Subtract(a, Multiply(std::trunc(Divide(a, b)), b));
  const double remainder = rest != 0 && (rest < 0) != (b < 0) ? Add(rest, b) : rest;
  return std::clamp(remainder, std::min(b, 0.0), std::max(b, 0.0));
}

}  // namespace surefoot::decimal
