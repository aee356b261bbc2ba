// libprotobuf, with arenas.

#include <google/protobuf/arena.h>
#include <google/protobuf/descriptor.pb.h>

#include <memory>
#include <vector>

#include "job.h"
#include "message2.pb.h"
#include "onnx/onnx-ml.pb.h"
#include "opentelemetry/proto/trace/v1/trace.pb.h"
#include "profile.pb.h"
#include "sparse.pb.h"
#include "structs.pb.h"
#include "vector_tile.pb.h"

namespace {

using google::protobuf::Arena;

// More than any record needs, parsed or serialized. Only the part that is used is ever touched.
constexpr size_t kRoom = 32 << 20;

template <class Message>
class Serialize : public Job {
  bool Prepare(std::string_view record) override {
    messages_.push_back(Arena::Create<Message>(&arena_));
    return messages_.back()->ParseFromString(record);
  }

  bool Run(size_t index) override {
    if (messages_[index]->ByteSizeLong() > kRoom) return false;
    end_ = messages_[index]->SerializeWithCachedSizesToArray(buffer_.get());
    return true;
  }

  std::string Outcome() override { return {buffer_.get(), end_}; }

  Arena arena_;
  std::vector<Message*> messages_;
  std::unique_ptr<uint8_t[]> buffer_{new uint8_t[kRoom]};
  uint8_t* end_ = nullptr;
};

template <class Message>
class Parse : public Job {
  bool Prepare(std::string_view record) override {
    records_.emplace_back(record);
    return true;
  }

  bool Run(size_t index) override {
    arena_.Reset();
    message_ = Arena::Create<Message>(&arena_);
    return message_->ParseFromString(records_[index]);
  }

  std::string Outcome() override { return message_->SerializeAsString(); }

  std::vector<std::string> records_;
  std::unique_ptr<char[]> block_{new char[kRoom]};
  Arena arena_{block_.get(), kRoom};
  Message* message_ = nullptr;
};

template <class Message>
Job* Find(std::string_view operation) {
  if (operation == "protobuf encode") return new Serialize<Message>;
  if (operation == "protobuf decode") return new Parse<Message>;
  return nullptr;
}

}  // namespace

Job* FindProtobufJob(std::string_view set, std::string_view operation) {
  if (set == "traces") return Find<opentelemetry::proto::trace::v1::TracesData>(operation);
  if (set == "descriptors") return Find<google::protobuf::FileDescriptorSet>(operation);
  if (set == "onnx") return Find<onnx::ModelProto>(operation);
  if (set == "tiles") return Find<vector_tile::Tile>(operation);
  if (set == "structs") return Find<proto::structs::Mesh>(operation);
  if (set == "sparse") return Find<proto::sparse::Batch>(operation);
  if (set == "pprof") return Find<perftools::profiles::Profile>(operation);
  if (set == "message2") return Find<benchmarks::proto2::GoogleMessage2>(operation);
  return nullptr;
}
