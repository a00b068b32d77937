// The random input of every workload, and single output bins computed directly from it.
//
// The input is a pure function of the address. So it can be restored without keeping a copy, and
// the reference never reads a buffer that a faulty transform may have overwritten. This header
// compiles for the host and for the device.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define FFTPROF_ANYWHERE __host__ __device__ inline
#else
#define FFTPROF_ANYWHERE inline
#endif

namespace fftprof {

struct Complex {
  double re;
  double im;
};

// Always three axes, z fastest; a shorter shape is padded with axes of length 1 in front.
struct Axes {
  int64_t x;
  int64_t y;
  int64_t z;
};

// One element of one transform of the batch.
struct Bin {
  int64_t batch;
  Axes at;
};

// One side of a batch, counted in its elements.
struct StridedArray {
  Axes shape;
  Axes pitch;
  int64_t dist;
  int64_t batch;
  int element_bytes;
};

struct Signal {
  Axes logical;
  Axes stored;  // The input's elements: z is n/2 + 1 for a half spectrum.
  Axes pitch;
  int64_t dist;
  int64_t batch;
  int64_t scalars;  // Real numbers in the input's span.
  double amplitude;
  int sign;  // Of the exponent.
  bool real;
  bool half_spectrum;
  bool convolves;
};

// Elements that one twiddle recurrence covers. Short runs keep its rounding near 1e-15.
constexpr int64_t kRunLength = 64;

// The SplitMix64 finalizer.
FFTPROF_ANYWHERE uint64_t Scramble(uint64_t value) {
  value = (value + 1) * 0x9E3779B97F4A7C15ULL;
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9ULL;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EBULL;
  return value ^ (value >> 31);
}

// The real number at `index` of the buffer, uniform within the amplitude.
FFTPROF_ANYWHERE double Noise(const Signal& signal, int64_t index) {
  return signal.amplitude * 0x1p-63 * static_cast<double>(static_cast<int64_t>(Scramble(index)));
}

FFTPROF_ANYWHERE int64_t OffsetOf(const Bin& bin, const Axes& pitch, int64_t dist) {
  return bin.batch * dist + bin.at.x * pitch.x + bin.at.y * pitch.y + bin.at.z * pitch.z;
}

// Whether a half spectrum holds both an element at this z and its conjugate partner.
FFTPROF_ANYWHERE bool IsSelfMirrored(const Signal& signal, int64_t z) {
  return signal.half_spectrum && (z == 0 || 2 * z == signal.logical.z);
}

FFTPROF_ANYWHERE Complex InputAt(const Signal& signal, const Bin& bin) {
  const int64_t offset = OffsetOf(bin, signal.pitch, signal.dist);
  if (signal.real) return {Noise(signal, offset), 0};
  const Complex value{Noise(signal, 2 * offset), Noise(signal, 2 * offset + 1)};
  if (!IsSelfMirrored(signal, bin.at.z)) return value;
  // c2r is defined only for Hermitian input.
  const Axes& n = signal.logical;
  const Bin partner{bin.batch, {(n.x - bin.at.x) % n.x, (n.y - bin.at.y) % n.y, bin.at.z}};
  const int64_t mirror = OffsetOf(partner, signal.pitch, signal.dist);
  return {(value.re + Noise(signal, 2 * mirror)) / 2,
          (value.im - Noise(signal, 2 * mirror + 1)) / 2};
}

FFTPROF_ANYWHERE int64_t RowCount(const Signal& signal) {
  return signal.batch * signal.stored.x * signal.stored.y;
}

// Makes one row of a half spectrum Hermitian, in a buffer already filled with Noise.
template <typename Real>
FFTPROF_ANYWHERE void MirrorRow(const Signal& signal, int64_t row, Real* buffer) {
  const Axes& n = signal.stored;
  for (int end = 0; end < 2; ++end) {
    const Bin bin{row / n.y / n.x, {row / n.y % n.x, row % n.y, end * (n.z - 1)}};
    const Complex value = InputAt(signal, bin);
    const int64_t offset = OffsetOf(bin, signal.pitch, signal.dist);
    buffer[2 * offset] = static_cast<Real>(value.re);
    buffer[2 * offset + 1] = static_cast<Real>(value.im);
  }
}

// The fraction of a turn in j*k/n, reduced exactly before it is rounded.
FFTPROF_ANYWHERE double Turns(int64_t j, int64_t k, int64_t n) {
  const auto reduced = static_cast<int64_t>(static_cast<__uint128_t>(j) * k % n);
  return static_cast<double>(reduced) / static_cast<double>(n);
}

FFTPROF_ANYWHERE Complex Twiddle(double turns) {
  const double angle = 6.283185307179586476925 * turns;
  return {cos(angle), sin(angle)};
}

FFTPROF_ANYWHERE Complex Multiply(const Complex& a, const Complex& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

FFTPROF_ANYWHERE void Accumulate(const Complex& term, Complex& sum) {
  sum.re += term.re;
  sum.im += term.im;
}

// A convolution adds this much of the element that lies one before on every axis.
constexpr double kEcho = 0.5;

// The spectrum of that filter, with the scale of the inverse. Real data has only half of each row.
FFTPROF_ANYWHERE Complex FilterAt(const Signal& signal, int64_t index) {
  const Axes& n = signal.logical;
  const int64_t row = signal.real ? n.z / 2 + 1 : n.z;
  const Complex echo = Twiddle(-Turns(1, index / row / n.y, n.x) -
                               Turns(1, index / row % n.y, n.y) - Turns(1, index % row, n.z));
  const auto points = static_cast<double>(n.x * n.y * n.z);
  return {(1 + kEcho * echo.re) / points, kEcho * echo.im / points};
}

FFTPROF_ANYWHERE Complex ConvolvedAt(const Signal& signal, const Bin& bin) {
  const Axes& n = signal.logical;
  const Complex own = InputAt(signal, bin);
  const Complex before = InputAt(signal, {bin.batch,
                                          {(bin.at.x + n.x - 1) % n.x, (bin.at.y + n.y - 1) % n.y,
                                           (bin.at.z + n.z - 1) % n.z}});
  return {own.re + kEcho * before.re, own.im + kEcho * before.im};
}

FFTPROF_ANYWHERE int64_t RunsPerRow(const Signal& signal) {
  return (signal.stored.z + kRunLength - 1) / kRunLength;
}

FFTPROF_ANYWHERE int64_t RunCount(const Signal& signal) {
  return signal.convolves ? 1 : signal.stored.x * signal.stored.y * RunsPerRow(signal);
}

// One run's term of the DFT sum for `bin`. The runs below RunCount add up to the bin.
FFTPROF_ANYWHERE Complex PartialBin(const Signal& signal, const Bin& bin, int64_t run) {
  if (signal.convolves) return ConvolvedAt(signal, bin);
  const Axes& n = signal.logical;
  const int64_t row = run / RunsPerRow(signal);
  Bin source{bin.batch, {row / n.y, row % n.y, run % RunsPerRow(signal) * kRunLength}};
  Complex twiddle =
      Twiddle(signal.sign * (Turns(source.at.x, bin.at.x, n.x) + Turns(source.at.y, bin.at.y, n.y) +
                             Turns(source.at.z, bin.at.z, n.z)));
  const Complex step = Twiddle(signal.sign * Turns(1, bin.at.z, n.z));
  Complex sum{0, 0};
  for (int i = 0; i < kRunLength && source.at.z < signal.stored.z; ++i, ++source.at.z) {
    const Complex term = Multiply(InputAt(signal, source), twiddle);
    // An element whose partner is not stored stands for both.
    const bool doubled = signal.half_spectrum && !IsSelfMirrored(signal, source.at.z);
    sum.re += doubled ? 2 * term.re : term.re;
    sum.im += signal.half_spectrum ? 0 : term.im;
    twiddle = Multiply(twiddle, step);
  }
  return sum;
}

}  // namespace fftprof
