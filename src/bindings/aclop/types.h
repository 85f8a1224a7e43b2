// What types.toml is written with, apart from the aclnn operators.
#pragma once

#include "bindings/aclop/call.h"

namespace foothill::aclop {

struct Type {
  const char* name;
  void (*plan)(Call& call);
};

// In the order of their names.
std::span<const Type> types();

// arguments.cpp: conversions of one argument.

inline Value none() { return {}; }
inline Value shape(const Value& tensor) { return tensor.shape(); }
inline Value negated(const Value& flag) { return flag.flag() ? 0 : 1; }
inline Value one_minus(const Value& number) { return 1 - number.real(); }
// The position of a text among the choices.
Value choice(const Value& text, std::initializer_list<std::string_view> choices);
inline Value reduction(const Value& text) { return choice(text, {"none", "mean", "sum"}); }
// Of numbers for each of N, C and the spatial dimensions, the last.
Value spatial(const Value& numbers);
// Three numbers for a volume, which may follow two for N and C.
inline Value of_volume(const Value& numbers) {
  return numbers.integers().size() == 5 ? spatial(numbers) : numbers;
}
// Of numbers for each of N, H, W and C, the middle two.
Value middle(const Value& numbers);
// Of paddings before and after each dimension, which must be equal, one for each.
Value even(const Value& paddings);
Value last_of(const Value& numbers);
// torch-npu adds the longest target's length, times the number of classes, to CTC's blank.
Value blank_class(const Value& blank, const Value& log_probs);
// The tensor in another shape or dtype. An output is converted back at the end.
Value shaped(const Value& tensor, const Value& shape);
Value flat(const Value& tensor);
Value typed(const Value& tensor, DType dtype);
inline Value i64(const Value& tensor) { return typed(tensor, DType::kI64); }
// A tensor to update in place: it starts as the input, and ends in the output.
Value updated(const Value& input, const Value& output);
// An output in the shape that the two inputs broadcast to.
Value like(const Value& output, const Value& a, const Value& b);
// A gather's output. torch-npu describes one of a single element as a scalar.
Value gathered(const Value& output, const Value& table, const Value& index);
// A temporary of the model's shape, for an output that the type lacks.
Value scratch(const Value& model, DType dtype);

// Statements. Each takes the call first.

// Refuses any other value than this one, which is also the default.
void expect(Call& call, const Value& given, const Value& wanted);
template <class... Values>
void ignore(Call& /*call*/, const Values&... /*redundant*/) {}
inline void channels_first(Call& call) { call.require_channels_first(); }
void zero(Call& call, const Value& output);

// movement.cpp
void identity(Call& call);
void as_strided(Call& call);
void view_copy(Call& call);
void slice(Call& call);
void diag(Call& call);
void diag_part(Call& call);
void pad(Call& call, const Value& mode, const Value& value);
void pad_gradient(Call& call);
void index(Call& call);
void index_put(Call& call);
void scatter_nd_add(Call& call);
void nonzero(Call& call);
void concatenate(Call& call);
void repeat_interleave(Call& call);
void fill_ranges(Call& call);
void add_channel_blocks(Call& call);

// math.cpp
void logarithm(Call& call, bool is_of_sum);
void product(Call& call, const Value& transposes_a, const Value& transposes_b);
void reduce_product(Call& call);
void deviation(Call& call, const Value& takes_root);
void norm_powers(Call& call);
void norm_root(Call& call);
void renorm_factors(Call& call);
void distances(Call& call);
void distance_gradient(Call& call);
void triangular_solve(Call& call);
void bias_gradient(Call& call);
void arg_max_gradient(Call& call);
Value batch_reduction(const Value& text);
void finish_batch_mean(Call& call, const Value& batch);

// windows.cpp
void convolution(Call& call, const Value& filter, const Value& groups);
void transposed_convolution(Call& call);
void convolution_input_gradient(Call& call, const Value& filter, const Value& groups);
void convolution_filter_gradient(Call& call, const Value& grad_filter, const Value& groups);
// A depthwise filter has its output channels first or second.
Value depthwise(const Value& filter);
inline Value channels(const Value& images) {
  return images.shape().size() > 1 ? images.shape()[1] : 0;
}
Value columns(const Value& tensor);

// norms.cpp
void batch_norm_infer(Call& call);
void batch_norm_infer_gradient(Call& call);
void batch_norm_update(Call& call);
void batch_norm_parameter_gradients(Call& call);
void batch_norm_input_gradient(Call& call);
void layer_norm(Call& call, bool gives_variance);
void layer_norm_gradient(Call& call);
void group_norm(Call& call, bool gives_variance);

// recurrent.cpp
void lstm(Call& call, bool has_one_weight);
void lstm_gradient(Call& call, bool has_one_weight);
void gru(Call& call);
void gru_gradient(Call& call);

// detection.cpp
void roi_align(Call& call);
void roi_align_gradient(Call& call);
void suppress(Call& call);
void suppress_with_mask(Call& call);
void suppress_rotated(Call& call);
void suppress_by_class(Call& call);
void rotated_overlaps(Call& call, bool gives_ratio);

// boxes.cpp
enum class Overlap : uint8_t { kGeneralized, kDistance, kComplete };
void iou(Call& call);
void box_overlap(Call& call, Overlap kind);
void box_overlap_gradient(Call& call, Overlap kind);
void encode_boxes(Call& call);
void decode_boxes(Call& call);
void encode_rotated_boxes(Call& call);
void decode_rotated_boxes(Call& call);
void encode_yolo_boxes(Call& call);

// pooling.cpp
void max_pool(Call& call, int rank);
void max_pool_gradient(Call& call, int rank, const Value& gradient);

// resize.cpp
void resize(Call& call);
void resize_gradient(Call& call);

// deformable.cpp
void deformable_samples(Call& call);
void deformable_samples_gradient(Call& call);

// unique.cpp
void unique_consecutive(Call& call);
void unique_slices(Call& call);

// dropout.cpp
void apply_byte_mask(Call& call);
void softmax_dropout(Call& call);
void softmax_dropout_gradient(Call& call);

// bert_adam.cpp
void bert_adam(Call& call);

// calibration.cpp
void search_quantization(Call& call);

// anchors.cpp
void responsible_anchors(Call& call);
void assign_positives(Call& call);

}  // namespace foothill::aclop
