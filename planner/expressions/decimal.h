// Arithmetic in which doubles mean what they say: 0.1 + 0.2 is 0.3, and three thirds are 1.
//
// A double stands for the simplest number that rounds to it: a decimal, a fraction of small terms,
// or failing those itself. Each operation is exact on what its operands stand for, and gives the
// nearest double, denoised. So whole numbers behave as in IEEE 754, and a greater operand never
// gives a lesser sum, on which interval arithmetic relies. Infinities and NaN pass through.

#pragma once

#include <cmath>
#include <cstdint>

namespace surefoot::decimal {

inline bool IsWhole(double number) {
  return !(std::abs(number) < 0x1p52) ||
         static_cast<double>(static_cast<int64_t>(number)) == number;
}

// The decimal of up to 12 digits from which `number` differs only past its 15th digit, as
// 0.30000000000000004 does from 0.3; or else `number`. Nothing changes from a billion up, where a
// time in seconds needs every digit.
double Denoise(double number);

double Add(double a, double b);
inline double Subtract(double a, double b) { return Add(a, -b); }
double Multiply(double a, double b);
double Divide(double a, double b);
// It takes the sign of `b`, which must not be 0.
double Remainder(double a, double b);
// NaN for a negative number.
inline double SquareRoot(double number) { return Denoise(std::sqrt(number)); }

}  // namespace surefoot::decimal
