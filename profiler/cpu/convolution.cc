#include "profiler/cpu/convolution.h"

#include <memory>

#include "core/base/status.h"
#include "core/problem/problem_edits.h"
#include "workloads/host/host_buffer.h"
#include "workloads/host/output_check.h"
#include "workloads/host/parallel.h"

namespace fftprof {
namespace {

template <typename Real>
class Product {
 public:
  Product(const Problem& problem, int threads)
      : filter_(FilterBytes(problem) / sizeof(Real)), batch_(problem.batch), team_(threads) {
    const Signal signal = MakeSignal(problem);
    for (int64_t i = 0; 2 * i < std::ssize(filter_); ++i) {
      const Complex value = FilterAt(signal, i);
      filter_[2 * i] = static_cast<Real>(value.re);
      filter_[2 * i + 1] = static_cast<Real>(value.im);
    }
  }

  void Apply(std::byte* spectra) {
    const int64_t bins = std::ssize(filter_) / 2;
    team_.Run([&](int member) {
      const int64_t end = bins * batch_ * (member + 1) / team_.size();
      for (int64_t i = bins * batch_ * member / team_.size(); i < end;) {
        const int64_t count = std::min(end - i, bins - i % bins);
        Multiply(reinterpret_cast<Real*>(spectra) + 2 * i, &filter_[2 * (i % bins)], count);
        i += count;
      }
    });
  }

 private:
  static void Multiply(Real* __restrict data, const Real* __restrict filter, int64_t count) {
    for (int64_t i = 0; i < 2 * count; i += 2) {
      const Real re = data[i] * filter[i] - data[i + 1] * filter[i + 1];
      data[i + 1] = data[i] * filter[i + 1] + data[i + 1] * filter[i];
      data[i] = re;
    }
  }

  std::vector<Real> filter_;
  int64_t batch_;
  ThreadTeam team_;
};

template <typename Real>
std::function<void(std::byte*)> ProductIn(const Problem& problem, int threads) {
  return [product = std::make_shared<Product<Real>>(problem, threads)](std::byte* spectra) {
    product->Apply(spectra);
  };
}

}  // namespace

// A complex spectrum fits the output, and a real one needs a buffer of its own.
absl::StatusOr<CpuPlan> PlanConvolution(const Problem& problem, std::byte* input, std::byte* output,
                                        int threads, PlanOfAPart plan) {
  const auto own = std::make_shared<HostBuffer>();
  if (problem.type == TransformType::kR2C) {
    ASSIGN_OR_RETURN(*own, HostBuffer::Allocate(SpanBytes(ForwardOf(problem), Side::kOutput)));
  }
  const auto spectra_for = [own](std::byte* to) {
    return own->data() != nullptr ? own->data() : to;
  };
  ASSIGN_OR_RETURN(const CpuPlan forward, plan(ForwardOf(problem), input, spectra_for(output)));
  ASSIGN_OR_RETURN(const CpuPlan inverse, plan(InverseOf(problem), spectra_for(output), output));
  const auto multiply = (problem.precision == Precision::kF64 ? ProductIn<double>
                                                              : ProductIn<float>)(problem, threads);
  return CpuPlan(
      [=](std::byte* from, std::byte* to) {
        forward.ExecuteOn(from, spectra_for(to));
        multiply(spectra_for(to));
        inverse.ExecuteOn(spectra_for(to), to);
      },
      input, output);
}

absl::StatusOr<CpuPlan> MakeCpuPlan(const Problem& problem, std::byte* input, std::byte* output,
                                    const PlanOptions& options) {
  if (!problem.convolves) return CpuPlan::Create(problem, input, output, options);
  return PlanConvolution(problem, input, output, options.threads,
                         [&](const Problem& part, std::byte* from, std::byte* to) {
                           return CpuPlan::Create(part, from, to, options);
                         });
}

}  // namespace fftprof
