#include "check/memory/masking_backend.h"

#include "plan/virtual_memory.h"

namespace foothill::check {
namespace {

// Translates for the back end and its queues.
class Translator {
 public:
  Translator(Blocks& blocks, Lock& lock) : blocks_(blocks), lock_(lock) {}

  Addresses operator()(const Plan& plan, const Addresses& arguments) const {
    const std::lock_guard guard(lock_);
    return unmasked(blocks_, plan, arguments);
  }

  Transfer operator()(Transfer transfer) const {
    transfer.target = (*this)(transfer.target);
    transfer.source = (*this)(transfer.source);
    return transfer;
  }

  Fill operator()(Fill fill) const {
    fill.target = (*this)(fill.target);
    return fill;
  }

  std::byte* operator()(const std::byte* pointer) const {
    const int64_t address = address_of(pointer);
    const std::lock_guard guard(lock_);
    const Block* block = blocks_.around(address);
    return block != nullptr ? block->backing_of(address) : pointer_to(address);
  }

  // What is wrong with the address as an operator's argument, if anything.
  Misuse::Kind flaw_of(const std::byte* pointer) const {
    const std::lock_guard guard(lock_);
    const Block* block = blocks_.around(address_of(pointer));
    if (block == nullptr || block->is_pinned()) return Misuse::Kind::kHostMemory;
    if (block->freer) return Misuse::Kind::kFreedMemory;
    return block->bytes.contains(address_of(pointer)) ? Misuse::Kind::kNone
                                                      : Misuse::Kind::kOutOfBounds;
  }

 private:
  Blocks& blocks_;
  Lock& lock_;
};

class MaskingQueue final : public Queue {
 public:
  MaskingQueue(std::unique_ptr<Queue> inner, Translator unmask)
      : inner_(std::move(inner)), unmask_(unmask) {}

  void require_reachable(const char* name, const std::byte* address) override {
    try {
      inner_->require_reachable(name, unmask_(address));
    } catch (const Error& error) {
      throw Error(error.status(), error.what(), {unmask_.flaw_of(address), address});
    }
  }
  void launch(const Plan& plan, const Addresses& arguments) override {
    inner_->launch(plan, unmask_(plan, arguments));
  }
  void copy(const Transfer& transfer, bool transient) override {
    inner_->copy(unmask_(transfer), transient);
  }
  void fill(const Fill& fill) override { inner_->fill(unmask_(fill)); }

  void call(std::function<void()> function) override { inner_->call(std::move(function)); }
  std::shared_ptr<Fence> record() override { return inner_->record(); }
  void wait_for(std::shared_ptr<Fence> fence) override { inner_->wait_for(std::move(fence)); }
  bool idle() override { return inner_->idle(); }
  bool drain(const Deadline& deadline) override { return inner_->drain(deadline); }
  std::optional<Error> take_fault() override { return inner_->take_fault(); }

 private:
  std::unique_ptr<Queue> inner_;
  Translator unmask_;
};

class MaskingVirtualMemory final : public VirtualMemory {
 public:
  MaskingVirtualMemory(VirtualMemory* inner, Blocks& blocks, Lock& lock)
      : inner_(inner), blocks_(blocks), lock_(lock) {}

  bool exists() const { return inner_ != nullptr; }

  std::byte* reserve(int64_t size) override {
    std::byte* backing = inner_->reserve(size);
    if (backing == nullptr) return nullptr;
    try {
      const std::lock_guard guard(lock_);
      if (std::byte* masked = blocks_.add_reserved({backing, size, 0})) return masked;
    } catch (...) {
      inner_->unreserve(backing, size);
      throw;
    }
    inner_->unreserve(backing, size);
    return nullptr;
  }
  void unreserve(std::byte* addresses, int64_t size) override {
    const std::lock_guard guard(lock_);
    blocks_.retire(addresses);
    if (const auto backing = blocks_.release(addresses)) inner_->unreserve(backing->data, size);
  }

  std::optional<PhysicalMemory> create(int64_t size, int device) override {
    return inner_->create(size, device);
  }
  void destroy(const PhysicalMemory& memory) override { inner_->destroy(memory); }
  void map(std::byte* address, const PhysicalMemory& memory) override {
    inner_->map(unmask_(address), memory);
  }
  void unmap(std::byte* address, const PhysicalMemory& memory) override {
    inner_->unmap(unmask_(address), memory);
  }
  void share(std::byte* address, const PhysicalMemory& memory, const SharedPages& pages) override {
    inner_->share(unmask_(address), memory, pages);
  }

 private:
  VirtualMemory* inner_;
  Blocks& blocks_;
  Lock& lock_;
  Translator unmask_{blocks_, lock_};
};

class MaskingBackend final : public Backend {
 public:
  MaskingBackend(Backend& inner, bool mirrors_pinned, Blocks& blocks, Lock& lock)
      : inner_(inner), mirrors_pinned_(mirrors_pinned), blocks_(blocks), lock_(lock) {}

  const DeviceList& devices() override { return inner_.devices(); }
  bool can_access_peer(int device, int peer) override {
    return inner_.can_access_peer(device, peer);
  }
  std::string describe(int device) override { return inner_.describe(device); }
  int64_t capacity(int device) override { return inner_.capacity(device); }
  int64_t available(int device) override { return inner_.available(device); }

  std::unique_ptr<Queue> make_queue(int device) override {
    return std::make_unique<MaskingQueue>(inner_.make_queue(device), unmask_);
  }

  std::byte* allocate(int64_t size, int device) override {
    if (mirrors_pinned_ && device == Allocation::kHost) {
      const std::lock_guard guard(lock_);
      if (std::byte* mirrored = blocks_.add_mirrored(size)) return mirrored;
    }
    const Allocation backing{inner_.allocate(size, device), size, device};
    if (backing.data == nullptr) return nullptr;
    try {
      const std::lock_guard guard(lock_);
      return blocks_.add(backing);
    } catch (...) {
      inner_.release(backing);
      throw;
    }
  }

  int64_t retire(const Allocation& allocation) override {
    const std::optional<Allocation> backing = locked(&Blocks::retire, allocation);
    return backing ? inner_.retire(*backing) : 0;
  }

  void release(const Allocation& allocation) override {
    if (const auto backing = locked(&Blocks::release, allocation)) inner_.release(*backing);
  }

  VirtualMemory* virtual_memory() override {
    return virtual_memory_.exists() ? &virtual_memory_ : nullptr;
  }

  std::byte* host_address(std::byte* address) override {
    return inner_.host_address(unmask_(address));
  }
  void share(const Allocation& allocation, const SharedPages& pages) override {
    inner_.share({unmask_(allocation.data), allocation.size, allocation.device}, pages);
  }
  void pin(std::byte* start, int64_t size) override { inner_.pin(start, size); }
  void unpin(std::byte* start) override { inner_.unpin(start); }

  void copy(const Transfer& transfer) override { inner_.copy(unmask_(transfer)); }
  void fill(const Fill& fill) override { inner_.fill(unmask_(fill)); }

 private:
  std::optional<Allocation> locked(std::optional<Allocation> (Blocks::*step)(const std::byte*),
                                   const Allocation& allocation) {
    const std::lock_guard guard(lock_);
    return (blocks_.*step)(allocation.data);
  }

  Backend& inner_;
  bool mirrors_pinned_;
  Blocks& blocks_;
  Lock& lock_;
  Translator unmask_{blocks_, lock_};
  MaskingVirtualMemory virtual_memory_{inner_.virtual_memory(), blocks_, lock_};
};

}  // namespace

std::unique_ptr<Backend> make_masking_backend(Backend& inner, bool mirrors_pinned, Blocks& blocks,
                                              Lock& lock) {
  return std::make_unique<MaskingBackend>(inner, mirrors_pinned, blocks, lock);
}

// An argument's own address may lie outside its block, if its offset leads back in.
Addresses unmasked(Blocks& blocks, const Plan& plan, const Addresses& arguments) {
  Addresses result = arguments;
  const auto translate = [&](const View& view) {
    if (view.storage != View::Storage::kArgument || view.count() == 0) return;
    const int64_t address = address_of(arguments[view.slot]);
    if (const Block* block = blocks.around(address + view.offset * size_of(view.dtype))) {
      result[view.slot] = block->backing_of(address);
    }
  };
  for (const Step& step : plan.steps) {
    for (size_t i = 0; i < step.output_count(); ++i) translate(step.output_at(i));
    for (const View& input : step.inputs) translate(input);
  }
  return result;
}

}  // namespace foothill::check
