// audit bare|size-prefixed SCHEMA.bfbs ROOT FILE...: checks what no verifier does, by walking flatc's own
// description of the schema. Every value must be aligned, force_align included, and every key stored.
// Prints how many keys equal their default.

#include <algorithm>

#include "files.h"
#include "flatbuffers/reflection.h"

using flatbuffers::ReadScalar;
using reflection::BaseType;

class Audit {
 public:
  Audit(const reflection::Schema& schema, const std::string& path)
      : schema_(schema), path_(path), bytes_(ReadFile(path)) {}

  size_t Run(const reflection::Object& root, bool size_prefixed) {
    const uint8_t* start = bytes_.data() + (size_prefixed ? 4 : 0);
    if (size_prefixed) Require(ReadScalar<uint32_t>(bytes_.data()) == bytes_.size() - 4, path_ + " has its size");
    if (const auto* id = schema_.file_ident(); id && id->size() > 0) {
      Require(flatbuffers::BufferHasIdentifier(start, id->c_str()), path_ + " has its identifier");
    }
    Object(root, Follow(start));
    // Or the next buffer of a stream would start out of line.
    Require(bytes_.size() % widest_ == 0, path_ + " is padded to its widest alignment");
    return default_keys_;
  }

 private:
  void Aligned(const uint8_t* at, size_t alignment) {
    const size_t offset = at - bytes_.data();
    widest_ = std::max(widest_, alignment);
    Require(offset <= bytes_.size() && offset % alignment == 0,
            path_ + ": byte " + std::to_string(offset) + " is aligned to " + std::to_string(alignment));
  }

  const uint8_t* Follow(const uint8_t* offset) {
    Aligned(offset, 4);
    return offset + ReadScalar<uint32_t>(offset);
  }

  const reflection::Object& ObjectAt(int index) { return *schema_.objects()->Get(index); }

  void Object(const reflection::Object& object, const uint8_t* at) {
    if (object.is_struct()) return Aligned(at, object.minalign());
    Aligned(at, 4);
    const auto& table = *reinterpret_cast<const flatbuffers::Table*>(at);
    Aligned(table.GetVTable(), 2);
    for (const auto* field : *object.fields()) {
      const uint8_t* slot = table.GetAddressOf(field->offset());
      if (field->key()) Key(*field, slot);
      if (slot) Field(*field, table, slot);
    }
  }

  // The random schemas give no key a default other than 0.
  void Key(const reflection::Field& field, const uint8_t* slot) {
    Require(slot, path_ + " stores the key " + field.name()->str());
    const uint8_t* end = slot + flatbuffers::GetTypeSize(field.type()->base_type());
    default_keys_ += std::all_of(slot, end, [](uint8_t byte) { return byte == 0; });
  }

  void Field(const reflection::Field& field, const flatbuffers::Table& table, const uint8_t* slot) {
    const auto& type = *field.type();
    const bool is_vector = type.base_type() == BaseType::Vector;
    const BaseType base = is_vector ? type.element() : type.base_type();
    // A union's tags are in the slot before it.
    const uint8_t* tags = base == BaseType::Union ? table.GetAddressOf(field.offset() - 2) : nullptr;
    if (!is_vector) return Value(base, type.index(), slot, tags);

    const uint8_t* vector = Follow(slot);
    Aligned(vector, 4);
    if (const auto* forced = field.attributes() ? field.attributes()->LookupByKey("force_align") : nullptr) {
      Aligned(vector + 4, std::stoul(forced->value()->str()));
    }
    const size_t size = Size(base, type.index());
    for (size_t index = 0; index < ReadScalar<uint32_t>(vector); ++index) {
      const uint8_t* tag = tags ? Follow(tags) + 4 + index : nullptr;
      Value(base, type.index(), vector + 4 + index * size, tag);
    }
  }

  size_t Size(BaseType base, int index) { return flatbuffers::GetTypeSizeInline(base, index, schema_); }

  void Value(BaseType base, int index, const uint8_t* at, const uint8_t* tag) {
    switch (base) {
      case BaseType::String:
        return Aligned(Follow(at), 4);
      case BaseType::Obj:
        return Object(ObjectAt(index), ObjectAt(index).is_struct() ? at : Follow(at));
      case BaseType::Union: {
        const auto& member = *schema_.enums()->Get(index)->values()->LookupByKey(int64_t{*tag})->union_type();
        if (member.base_type() == BaseType::String) return Aligned(Follow(at), 4);
        return Object(ObjectAt(member.index()), Follow(at));
      }
      default:
        return Aligned(at, Size(base, index));
    }
  }

  const reflection::Schema& schema_;
  const std::string path_;
  const std::vector<uint8_t> bytes_;
  size_t widest_ = 1;
  size_t default_keys_ = 0;
};

int main(int count, char** arguments) {
  Require(count > 4, "there are files to audit");
  const auto description = ReadFile(arguments[2]);
  const auto& schema = *reflection::GetSchema(description.data());
  const auto* root = schema.objects()->LookupByKey(std::string(arguments[3]));
  Require(root, "the schema has that root");
  size_t default_keys = 0;
  for (int at = 4; at < count; ++at) {
    default_keys += Audit(schema, arguments[at]).Run(*root, std::string(arguments[1]) == "size-prefixed");
  }
  std::cout << default_keys << "\n";
}
