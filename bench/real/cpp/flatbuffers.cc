// The official FlatBuffers library. The checksum finds the fields through flatc's static reflection.

#include <bit>
#include <type_traits>
#include <utility>
#include <vector>

#include "job.h"
#include "schema_generated.h"
#include "sparse_generated.h"
#include "structs_generated.h"

namespace {

// The sum of rust-peers/src/checksum.rs.
class Checksum {
 public:
  template <class T>
  void Add(const T& value) {
    if constexpr (std::is_same_v<T, float>) {
      sum_ += std::bit_cast<uint32_t>(value);
    } else if constexpr (std::is_same_v<T, double>) {
      sum_ += std::bit_cast<uint64_t>(value);
    } else if constexpr (std::is_pointer_v<T>) {
      if (value) Add(*value);
    } else if constexpr (std::is_scalar_v<T>) {
      sum_ += static_cast<uint64_t>(value);
    } else if constexpr (std::is_same_v<T, flatbuffers::String> || std::is_same_v<T, flatbuffers::Vector<uint8_t>>) {
      if (value.size()) sum_ += value.size() + value.Data()[0];
    } else if constexpr (requires { value.begin(); }) {
      for (auto item : value) Add(item);
    } else if constexpr (T::Traits::fields_number > 0) {
      [&]<size_t... I>(std::index_sequence<I...>) {
        (AddField<I>(value), ...);
      }(std::make_index_sequence<T::Traits::fields_number>());
    }
  }

  uint64_t sum() const { return sum_; }

 private:
  template <size_t I, class T>
  void AddField(const T& owner) {
    if constexpr (std::is_same_v<decltype(owner.template get_field<I>()), const void*>) {
      AddMember(owner.template get_field<I - 1>(), owner.template get_field<I>());
    } else {
      Add(owner.template get_field<I>());
    }
  }

  template <class Tag>
  void AddMember(Tag tag, const void* member) {
#define MEMBER(Union, Table) \
  if constexpr (std::is_same_v<Tag, Union>) { \
    if (tag == Union##Traits<Table>::enum_value) return Add(static_cast<const Table*>(member)); \
  }
#include "members.inc"
  }

  uint64_t sum_ = 0;
};

// The root of a verified buffer, or null.
template <class Root>
const Root* Verify(const std::vector<uint8_t>& buffer) {
  flatbuffers::Verifier verifier(buffer.data(), buffer.size());
  return verifier.VerifyBuffer<Root>(nullptr) ? flatbuffers::GetRoot<Root>(buffer.data()) : nullptr;
}

template <class Root>
class Pack : public Job {
  bool Prepare(std::string_view record) override {
    std::vector<uint8_t> buffer(record.begin(), record.end());
    const Root* root = Verify<Root>(buffer);
    if (root) root->UnPackTo(&values_.emplace_back());
    return root;
  }

  bool Run(size_t index) override {
    builder_.Clear();
    builder_.Finish(Root::Pack(builder_, &values_[index]));
    return true;
  }

  std::string Outcome() override {
    auto buffer = builder_.GetBufferSpan();
    return {buffer.begin(), buffer.end()};
  }

  std::vector<typename Root::NativeTableType> values_;
  flatbuffers::FlatBufferBuilder builder_;
};

template <class Root>
class VerifyAndRead : public Job {
  bool Prepare(std::string_view record) override {
    buffers_.emplace_back(record.begin(), record.end());
    return true;
  }

  bool Run(size_t index) override {
    const Root* root = Verify<Root>(buffers_[index]);
    Checksum checksum;
    checksum.Add(root);
    sum_ = checksum.sum();
    return root;
  }

  std::string Outcome() override { return std::to_string(sum_); }

  std::vector<std::vector<uint8_t>> buffers_;
  uint64_t sum_ = 0;
};

template <class Root>
Job* Find(std::string_view operation) {
  if (operation == "flatbuffers encode") return new Pack<Root>;
  if (operation == "flatbuffers verify read") return new VerifyAndRead<Root>;
  return nullptr;
}

}  // namespace

Job* FindFlatBuffersJob(std::string_view set, std::string_view operation) {
  if (set == "tflite") return Find<tflite::Model>(operation);
  if (set == "structs") return Find<structs::Mesh>(operation);
  if (set == "sparse") return Find<sparse::Batch>(operation);
  return nullptr;
}
