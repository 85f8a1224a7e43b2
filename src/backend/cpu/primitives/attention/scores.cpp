#include "backend/cpu/primitives/attention/scores.h"

#include <algorithm>
#include <array>

#include "backend/cpu/staging.h"
#include "math/lanes.h"

namespace foothill::cpu {
namespace {

constexpr float kMasked = -math::kInfinity<float>;

// The bits of each byte as numbers, the lowest first.
constexpr auto kBitsOf = [] {
  std::array<std::array<float, 8>, 256> table{};
  for (size_t byte = 0; byte < table.size(); ++byte) {
    for (size_t bit = 0; bit < 8; ++bit) table[byte][bit] = static_cast<float>((byte >> bit) & 1U);
  }
  return table;
}();

// numbers[i] = change(numbers[i], bytes[i * step])
template <class Change>
void change_by_bytes(float* numbers, const std::byte* data, int64_t step, int64_t count,
                     Change change) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(data);
  if (step == 1) {
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) numbers[i] = change(numbers[i], bytes[i]);
  } else {
    for (int64_t i = 0; i < count; ++i) numbers[i] = change(numbers[i], bytes[i * step]);
  }
}

}  // namespace

Range Scores::keys_of(Query query) const {
  const int64_t keys = shape[3];
  if (!form.band) return {0, keys};
  const int64_t own = query.position + (form.band->counts_from_end ? keys - shape[2] : 0);
  const int64_t first = std::clamp<int64_t>(own + form.band->distances.begin, 0, keys);
  return {first, std::clamp(std::max(own + form.band->distances.end, place.prefix), first, keys)};
}

bool Scores::share_terms(Query a, Query b) const {
  const auto is_shared = [&](const Operand& terms) {
    return !terms || a.row_of(terms).data == b.row_of(terms).data;
  };
  return is_shared(bias) && is_shared(mask);
}

void Scores::stage_bias(float* to, int64_t room, Query query, Range keys, Range seen) const {
  const int64_t first = std::clamp(seen.begin, keys.begin, keys.end);
  const int64_t count = std::clamp(seen.end, first, keys.end) - first;
  float* own = to + (first - keys.begin);
  std::fill(to, own, kMasked);
  std::fill(own + count, to + room, kMasked);
  if (count == 0) return;
  if (bias) {
    copy_block(kernels, dense_block(own), query.row_of(bias).at(0, first), {1, count});
    if (form.bias_scale != 1) {
      const auto factor = static_cast<float>(form.bias_scale);
      // A masked key stays so, whatever the factor.
#pragma omp simd
      for (int64_t i = 0; i < count; ++i) own[i] = own[i] == kMasked ? kMasked : own[i] * factor;
    }
  } else {
    std::fill_n(own, count, 0.0F);
  }
  if (!mask) return;
  change_by_bytes(own, query.row_of(mask).at(0, first).data, mask.stride(3), count,
                  [](float term, uint8_t hides) { return hides != 0 ? kMasked : term; });
}

// As on an NPU, score i has bit i % 8 of byte i / 8.
void Scores::stage_dropout(float* to, Query query, Range keys) const {
  const auto factor = static_cast<float>(1 / form.keep_probability);
  const int64_t row =
      place.first_score +
      ((query.batch * shape[1] + query.head) * shape[2] + query.position) * shape[3];
  const auto* bytes = reinterpret_cast<const uint8_t*>(dropout.data);
  const int64_t step = dropout.stride(0);
  const int64_t end = row + keys.end;
  int64_t score = row + keys.begin;
  const auto stage_singly = [&](int64_t until) {
    for (; score < until; ++score) *to++ = kBitsOf[bytes[score / 8 * step]][score % 8] * factor;
  };
  stage_singly(std::min(end, round_up(score, 8)));
  for (; score + 8 <= end; score += 8, to += 8) {
    const float* bits = kBitsOf[bytes[score / 8 * step]].data();
#pragma omp simd
    for (int bit = 0; bit < 8; ++bit) to[bit] = bits[bit] * factor;
  }
  stage_singly(end);
}

}  // namespace foothill::cpu
