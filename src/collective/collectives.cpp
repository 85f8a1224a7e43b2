#include "collective/collectives.h"

#include <algorithm>
#include <cstring>

#include "collective/agreement.h"
#include "collective/reduction.h"

namespace foothill::collective {
namespace {

using Buffer = work::Exchange::Buffer;

// Unlike a vector's, its bytes are not cleared.
class Scratch {
 public:
  explicit Scratch(size_t size) : data_(new std::byte[size]), size_(size) {}

  Bytes bytes() const { return {data_.get(), size_}; }

 private:
  std::unique_ptr<std::byte[]> data_;  // NOLINT(modernize-avoid-c-arrays)
  size_t size_;
};

void move_bytes(Bytes target, Bytes source) {
  if (!source.empty() && target.data() != source.data()) {
    std::memmove(target.data(), source.data(), source.size());
  }
}

bool overlap(Bytes a, Bytes b) {
  return a.data() < b.data() + b.size() && b.data() < a.data() + a.size();
}

std::vector<Bytes> equal_parts(Bytes whole, int count) {
  const size_t size = whole.size() / count;
  std::vector<Bytes> parts(count);
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = whole.subspan(i * size, size);
  return parts;
}

// Parts as Gloo wants them: one after the other. Where they do not lie so, it is a copy.
class Packed {
 public:
  explicit Packed(Buffers parts) : parts_(parts) {
    size_t total = 0;
    bool are_adjacent = true;
    std::byte* first = nullptr;
    for (const Bytes part : parts) {
      sizes_.push_back(std::ssize(part));
      if (part.empty()) continue;
      if (first == nullptr) first = part.data();
      are_adjacent = are_adjacent && part.data() == first + total;
      total += part.size();
    }
    bytes_ = are_adjacent ? Bytes(first, total) : copy_.emplace(total).bytes();
  }

  Bytes bytes() const { return bytes_; }
  const std::vector<int64_t>& sizes() const { return sizes_; }

  void keep_apart_from(const Packed& other) {
    if (overlap(bytes_, other.bytes_)) bytes_ = copy_.emplace(bytes_.size()).bytes();
  }
  void pack() const {
    for_each_part([](Bytes part, Bytes place) { move_bytes(place, part); });
  }
  void unpack() const { for_each_part(&move_bytes); }

 private:
  void for_each_part(FunctionRef<void(Bytes part, Bytes place)> visit) const {
    size_t offset = 0;
    for (const Bytes part : parts_) {
      visit(part, bytes_.subspan(offset, part.size()));
      offset += part.size();
    }
  }

  Buffers parts_;
  std::vector<int64_t> sizes_;
  std::optional<Scratch> copy_;
  Bytes bytes_;
};

void all_to_all(Mesh& mesh, Buffers sent, Buffers received) {
  Packed in(sent);
  const Packed out(received);
  in.keep_apart_from(out);
  in.pack();
  mesh.all_to_all(in.bytes(), in.sizes(), out.bytes(), out.sizes());
  out.unpack();
}

void reduce(Mesh& mesh, const Call& call, bool is_root, Bytes in, Bytes out) {
  const Scratch spoiled(is_root ? 0 : in.size());
  const Bytes data = is_root ? out : spoiled.bytes();
  move_bytes(data, in);
  mesh.reduce(data, reduction_of(call.dtype, call.reducer), call.root);
}

// Gloo's own is a template for bound buffers. An all-to-all moves as few bytes.
void reduce_scatter(Mesh& mesh, const Call& call, Buffers sent, Bytes out) {
  const Scratch gathered(sent.size() * out.size());
  const std::vector<Bytes> parts = equal_parts(gathered.bytes(), static_cast<int>(sent.size()));
  all_to_all(mesh, sent, parts);
  const Reduction reduction = reduction_of(call.dtype, call.reducer);
  move_bytes(out, parts.front());
  for (const Bytes part : std::span(parts).subspan(1)) {
    reduction.combine(out.data(), out.data(), part.data(), out.size() / size_of(call.dtype));
  }
}

void move_data(Mesh& mesh, const Call& call, int rank, int size, Bytes in, Bytes out) {
  switch (call.kind) {
    case Kind::kAllReduce:
      move_bytes(out, in);
      return mesh.all_reduce(out, reduction_of(call.dtype, call.reducer));
    case Kind::kReduce: return reduce(mesh, call, rank == call.root, in, out);
    case Kind::kReduceScatter: return reduce_scatter(mesh, call, equal_parts(in, size), out);
    case Kind::kBroadcast: return mesh.broadcast(rank == call.root ? in : out, call.root);
    case Kind::kAllGather:
      move_bytes(equal_parts(out, size)[rank], in);
      return mesh.all_gather(out);
    case Kind::kScatter: {
      std::vector<Bytes> received(size);
      received[call.root] = out;
      return all_to_all(mesh, equal_parts(in, size), received);
    }
    default: return all_to_all(mesh, equal_parts(in, size), equal_parts(out, size));
  }
}

// How many times `count` elements a rank reads, and writes.
std::pair<int64_t, int64_t> shares_of(Kind kind, bool is_root, int size) {
  const int64_t as_root = is_root ? 1 : 0;
  switch (kind) {
    case Kind::kReduce: return {1, as_root};
    case Kind::kReduceScatter: return {size, 1};
    case Kind::kBroadcast: return {as_root, 1 - as_root};
    case Kind::kAllGather: return {1, size};
    case Kind::kScatter: return {as_root * size, 1};
    case Kind::kAllToAll: return {size, size};
    default: return {1, 1};
  }
}

void add_parts(std::vector<Buffer>& buffers, const char* name, const Parts& parts, DType dtype,
               bool is_written) {
  for (size_t i = 0; i < parts.counts.size(); ++i) {
    const int64_t begin = parts.displacements[i] * size_of(dtype);
    buffers.push_back(
        {name, parts.base, {begin, begin + parts.counts[i] * size_of(dtype)}, is_written});
  }
}

}  // namespace

Job collective_job(const Call& call, const Group& group, const void* send, const void* receive) {
  const auto [read, written] = shares_of(call.kind, group.rank() == call.root, group.size());
  const bool has_one = call.kind == Kind::kBroadcast;
  const Buffer in{has_one ? "buf" : "sendBuf", send, {0, read * call.bytes()}, false};
  const Buffer out{has_one ? "buf" : "recvBuf", receive, {0, written * call.bytes()}, true};
  return {{call.function(), call.arguments(), {in, out}, call.reduces()},
          {kCollectiveLane},
          [call](Group& ranks, Buffers buffers, uint64_t number, Witness* witness) {
            agree(ranks, call, {}, number, witness);
            if (call.count == 0) return;
            ranks.move_data([&](Mesh& mesh) {
              move_data(mesh, call, ranks.rank(), ranks.size(), buffers[0], buffers[1]);
            });
          }};
}

Job parts_job(const Call& call, const Parts& send, const Parts& receive) {
  std::vector<Buffer> parts;
  add_parts(parts, "sendBuf", send, call.dtype, false);
  add_parts(parts, "recvBuf", receive, call.dtype, true);
  if (call.reduces()) parts.resize(send.counts.size() + 1);
  std::vector<int64_t> counts = send.counts;
  counts.insert(counts.end(), receive.counts.begin(), receive.counts.end());
  return {{call.function(), call.arguments(), std::move(parts), call.reduces()},
          {kCollectiveLane},
          [call, counts](Group& ranks, Buffers buffers, uint64_t number, Witness* witness) {
            agree(ranks, call, counts, number, witness);
            ranks.move_data([&](Mesh& mesh) {
              const Buffers sent = buffers.first(ranks.size());
              if (call.reduces()) return reduce_scatter(mesh, call, sent, buffers.back());
              all_to_all(mesh, sent, buffers.last(ranks.size()));
            });
          }};
}

}  // namespace foothill::collective
