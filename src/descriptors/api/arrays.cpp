// Entry points for arrays and lists.
#include <string>

#include "aclnn/aclnn_base.h"
#include "base/boundary.h"
#include "descriptors/tables.h"

using namespace foothill;

namespace {

constexpr uint64_t kMaxLength = uint64_t{1} << 28;

template <class T>
std::vector<T> read_array(const void* values, uint64_t size) {
  if (size > kMaxLength)
    fail(ACLNN_ERR_PARAM_INVALID, "size is {}, beyond the limit of {}", size, kMaxLength);
  if (size == 0) return {};
  const T* first = &required("value", static_cast<const T*>(values), ACLNN_ERR_PARAM_NULLPTR);
  return {first, first + size};
}

// A null member stands for an absent optional argument.
template <class Handle, class Table>
std::vector<const Handle*> read_members(Table& members, const Handle* const* values,
                                        uint64_t size) {
  std::vector<const Handle*> handles = read_array<const Handle*>(values, size);
  for (size_t i = 0; i < handles.size(); ++i) {
    if (handles[i] == nullptr || members.find(handles[i]) != nullptr) continue;
    find(members, ("value[" + std::to_string(i) + "]").c_str(), handles[i]);
  }
  return handles;
}

template <class Table>
aclnnStatus destroy_array(const char* function, Table& table, const void* handle) {
  return guarded(function, [&] {
    if (handle != nullptr) table.erase(handle, "array", ACLNN_ERR_PARAM_INVALID);
  });
}

template <class Lists, class Members>
aclnnStatus destroy_list(const char* function, Lists& lists, Members& members, const void* handle) {
  return guarded(function, [&] {
    if (handle == nullptr) return;
    // Members that are gone already are no error: one may be in two lists, or twice in one.
    for (const void* member : find(lists, "array", handle)) {
      if (member != nullptr && !members.erase(member))
        notify(&CallObserver::handle_destroyed_again, member);
    }
    lists.erase(handle);
  });
}

template <class Table>
aclnnStatus get_size(const char* function, Table& table, const char* argument, const void* handle,
                     uint64_t* size) {
  return guarded(function, [&] {
    required("size", size, ACLNN_ERR_PARAM_NULLPTR) = find(table, argument, handle).size();
  });
}

}  // namespace

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return guarded_create<aclIntArray>(
      __func__, [&] { return int_arrays.emplace(read_array<int64_t>(value, size)); });
}

aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return guarded_create<aclFloatArray>(
      __func__, [&] { return float_arrays.emplace(read_array<float>(value, size)); });
}

aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return guarded_create<aclBoolArray>(
      __func__, [&] { return bool_arrays.emplace(read_array<Bool>(value, size)); });
}

aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return guarded_create<aclTensorList>(
      __func__, [&] { return tensor_lists.emplace(read_members(tensors, value, size)); });
}

aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return guarded_create<aclScalarList>(
      __func__, [&] { return scalar_lists.emplace(read_members(scalars, value, size)); });
}

aclnnStatus aclDestroyIntArray(const aclIntArray* array) {
  return destroy_array(__func__, int_arrays, array);
}

aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) {
  return destroy_array(__func__, float_arrays, array);
}

aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) {
  return destroy_array(__func__, bool_arrays, array);
}

aclnnStatus aclDestroyTensorList(const aclTensorList* array) {
  return destroy_list(__func__, tensor_lists, tensors, array);
}

aclnnStatus aclDestroyScalarList(const aclScalarList* array) {
  return destroy_list(__func__, scalar_lists, scalars, array);
}

aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) {
  return get_size(__func__, int_arrays, "array", array, size);
}

aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size) {
  return get_size(__func__, float_arrays, "array", array, size);
}

aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size) {
  return get_size(__func__, bool_arrays, "array", array, size);
}

aclnnStatus aclGetTensorListSize(const aclTensorList* tensorList, uint64_t* size) {
  return get_size(__func__, tensor_lists, "tensorList", tensorList, size);
}

aclnnStatus aclGetScalarListSize(const aclScalarList* scalarList, uint64_t* size) {
  return get_size(__func__, scalar_lists, "scalarList", scalarList, size);
}
