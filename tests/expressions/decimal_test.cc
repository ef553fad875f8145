#include "planner/expressions/decimal.h"

#include <array>
#include <random>

#include "gtest/gtest.h"

namespace surefoot::decimal {
namespace {

TEST(DecimalTest, DoublesMeanWhatTheySay) {
  EXPECT_EQ(Add(0.1, 0.2), 0.3);
  EXPECT_EQ(Subtract(100, 99.9), 0.1);
  EXPECT_EQ(Multiply(1.1, 1.1), 1.21);
  EXPECT_EQ(Divide(0.3, 0.1), 3);
  EXPECT_EQ(Remainder(0.3, 0.1), 0);
  EXPECT_EQ(Remainder(-0.25, 0.1), 0.05);
  EXPECT_EQ(Multiply(Divide(1, 49), 49), 1);
  EXPECT_EQ(Subtract(99'999'999'999.99, 99'999'999'999.98), 0.01);
  EXPECT_EQ(Subtract(1700000000.123457, 1700000000.123456), 0.000001);
  EXPECT_EQ(Add(1e-13, 2e-13), 3e-13);
}

TEST(DecimalTest, OnlyNoiseIsTakenOff) {
  EXPECT_EQ(Denoise(0.1 + 0.2), 0.3);
  EXPECT_EQ(Denoise(0.9999999999999999), 1);
  for (const double kept : {1e-300, 5e-324, 1e-12, 0.999999999999999, 1.00000000000001, 1.0 / 3,
                            1700000000.250001, 0x1p53 - 1, 1e15 + 0.25, 1e300}) {
    EXPECT_EQ(Denoise(kept), kept);
  }
}

// IEEE 754 rounds a quotient of whole numbers correctly, so this is the double nearest to it.
double Nearest(int64_t numerator, int64_t denominator) {
  return static_cast<double>(numerator) / static_cast<double>(denominator);
}

TEST(DecimalTest, AgreesWithExactFractions) {
  constexpr std::array<int64_t, 9> kDenominators = {1, 10, 100, 1000, 100'000, 3, 7, 60, 365};
  std::mt19937_64 random(1);
  const auto numerator = [&] {
    const auto size = static_cast<int64_t>(1 + random() % (uint64_t{4} << random() % 16));
    return random() % 4 == 0 ? -size : size;
  };
  for (int trial = 0; trial < 50'000; ++trial) {
    const int64_t p = numerator();
    const int64_t q = kDenominators[random() % kDenominators.size()];
    const int64_t r = numerator();
    const int64_t s = kDenominators[random() % kDenominators.size()];
    const double a = Nearest(p, q);
    const double b = Nearest(r, s);
    const auto agrees = [&](double result, int64_t top, int64_t bottom) {
      return result == Denoise(Nearest(top, bottom));
    };
    const int64_t rest = (p * s % (r * q) + r * q) % (r * q);
    const bool remainder_is_small = std::abs(p * s) < 1'000'000 && std::abs(r * q) < 1'000'000;
    ASSERT_TRUE(agrees(Add(a, b), p * s + r * q, q * s) && agrees(Multiply(a, b), p * r, q * s) &&
                agrees(Divide(a, b), p * s, q * r) &&
                (!remainder_is_small || agrees(Remainder(a, b), rest, q * s)))
        << p << '/' << q << " and " << r << '/' << s;
  }
}

// Proofs by interval arithmetic rest on this.
TEST(DecimalTest, TheNextDoubleUpNeverGivesALesserResult) {
  std::mt19937_64 random(2);
  const auto number = [&] {
    const auto denominator = std::array{1, 3, 10, 1000, 999'983}[random() % 5];
    return Nearest(static_cast<int64_t>(1 + random() % (uint64_t{2} << random() % 44)),
                   denominator);
  };
  for (int trial = 0; trial < 4'000; ++trial) {
    const double other = number();
    double low = number() * (1 - 0x1p-49);
    for (int place = 0; place < 24; ++place) {
      const double high = std::nextafter(low, HUGE_VAL);
      ASSERT_TRUE(
          Add(low, other) <= Add(high, other) && Subtract(low, other) <= Subtract(high, other) &&
          Multiply(low, other) <= Multiply(high, other) &&
          Divide(low, other) <= Divide(high, other) && Divide(other, low) >= Divide(other, high))
          << std::hexfloat << low << " and " << other;
      low = high;
    }
  }
}

}  // namespace
}  // namespace surefoot::decimal
