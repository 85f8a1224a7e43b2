#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <span>
#include <type_traits>

namespace foothill {

// A vector of plain values that allocates only beyond N of them. Shapes are copied several times
// in each operator call, so a short one is copied as one fixed-size block.
template <class T, size_t N>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  // Not defaulted, so that `SmallVector{}` does not clear the storage.
  SmallVector() noexcept {}  // NOLINT(modernize-use-equals-default)
  SmallVector(size_t count, const T& value) { resize(count, value); }
  SmallVector(std::initializer_list<T> values) { append({values.begin(), values.size()}); }
  explicit SmallVector(std::span<const T> values) { append(values); }
  SmallVector(const SmallVector& other) { copy_from(other); }
  SmallVector(SmallVector&& other) noexcept { take_from(other); }
  ~SmallVector() { release(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) copy_from(other);
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      release();
      take_from(other);
    }
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  void push_back(T value) {
    reserve(size_ + 1);
    data_[size_++] = value;
  }
  void append(std::span<const T> values) {
    for (const T& value : values) push_back(value);
  }
  void resize(size_t count, T value = {}) {
    while (size_ < count) push_back(value);
    size_ = count;
  }
  // Removes element i and returns it.
  T extract(size_t i) {
    const T value = data_[i];
    std::copy(begin() + i + 1, end(), begin() + i);
    --size_;
    return value;
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const T& x, const T& y) { return x == y; });
  }

 private:
  T* local() { return reinterpret_cast<T*>(local_); }
  bool is_local() const { return capacity_ == N; }

  void reserve(size_t count) {
    if (count > capacity_) [[unlikely]] {
      grow(count * 2);
    }
  }
  [[gnu::noinline]] void grow(size_t capacity) {
    T* larger = new T[capacity];
    std::copy(begin(), end(), larger);
    release();
    data_ = larger;
    capacity_ = capacity;
  }
  void release() {
    if (!is_local()) delete[] data_;
  }
  // Copying the unused bytes too is harmless, and what makes this a few instructions.
#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
  void copy_local(const SmallVector& other) { std::memcpy(local_, other.local_, sizeof local_); }
#ifndef __clang__
#pragma GCC diagnostic pop
#endif
  void copy_from(const SmallVector& other) {
    if (is_local() && other.is_local()) {
      copy_local(other);
      size_ = other.size_;
    } else {
      size_ = 0;
      append({other.data_, other.size_});
    }
  }
  void take_from(SmallVector& other) {
    copy_local(other);
    data_ = other.is_local() ? local() : other.data_;
    size_ = other.size_;
    capacity_ = other.capacity_;
    other.data_ = other.local();
    other.size_ = 0;
    other.capacity_ = N;
  }

  alignas(T) std::byte local_[N * sizeof(T)];
  T* data_ = local();
  size_t size_ = 0;
  size_t capacity_ = N;
};

}  // namespace foothill
