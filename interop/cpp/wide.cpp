// wide write|check FILE: builds the values of wide.json, or checks that a file holds them.

// The other setting needs the compiled library, and the headers alone will do.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0

#include "files.h"
#include "flatbuffers/flexbuffers.h"
#include "wide_generated.h"

#define REQUIRE(claim) Require(claim, #claim)

const std::vector<double> kFarNumbers = {0.5, -2.25};
const std::vector<uint8_t> kLongBytes = {1, 2, 3};
const std::vector<uint64_t> kLongNumbers = {7, UINT64_MAX};

std::vector<uint8_t> Loose() {
  flexbuffers::Builder flex;
  flex.Map([&] {
    flex.String("name", "flex");
    flex.Vector("list", [&] {
      flex.Int(-1);
      flex.Double(2.5);
      flex.String("three");
      flex.Bool(true);
      flex.Null();
    });
  });
  flex.Finish();
  return flex.GetBuffer();
}

void Write(const std::string& path) {
  flatbuffers::FlatBufferBuilder64 nested;
  nested.Finish(wide::CreateNoteDirect(nested, "nested", 1.5));

  // What has a 64-bit offset must be built first.
  flatbuffers::FlatBufferBuilder64 builder;
  const auto far_text = builder.CreateString<flatbuffers::Offset64>("far");
  const auto far_numbers = builder.CreateVector64<flatbuffers::Vector>(kFarNumbers);
  const auto long_bytes = builder.CreateVector64(kLongBytes);
  const auto long_numbers = builder.CreateVector64(kLongNumbers);
  builder.ForceVectorAlignment(nested.GetSize(), 1, nested.GetBufferMinAlignment());
  const auto inner = builder.CreateVector(nested.GetBufferPointer(), nested.GetSize());
  const auto loose = builder.CreateVector(Loose());
  const auto payload = wide::CreateNoteDirect(builder, "tagged").Union();
  const auto ranks = builder.CreateVector(
      std::vector{wide::CreateRank(builder, -3), wide::CreateRank(builder, 0), wide::CreateRank(builder, 4)});
  builder.Finish(wide::CreateRoot(builder, far_text, far_numbers, long_bytes, long_numbers, inner, loose,
                                  wide::Payload::Note, payload, ranks));
  WriteFile(path, builder.GetBufferPointer(), builder.GetSize());
}

template <typename Stored, typename Element>
bool Holds(const Stored* stored, const std::vector<Element>& expected) {
  return stored && std::vector<Element>(stored->begin(), stored->end()) == expected;
}

void Check(const std::string& path) {
  const auto bytes = ReadFile(path);
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  REQUIRE(wide::VerifyRootBuffer(verifier));
  const auto& root = *wide::GetRoot(bytes.data());
  REQUIRE(root.far_text()->str() == "far");
  REQUIRE(Holds(root.far_numbers(), kFarNumbers));
  REQUIRE(Holds(root.long_bytes(), kLongBytes));
  REQUIRE(Holds(root.long_numbers(), kLongNumbers));
  REQUIRE((root.far_numbers()->Data() - bytes.data()) % 8 == 0);
  REQUIRE((root.long_numbers()->Data() - bytes.data()) % 8 == 0);
  REQUIRE((root.inner()->Data() - bytes.data()) % 8 == 0);
  REQUIRE(root.inner_nested_root()->text()->str() == "nested");
  REQUIRE(root.inner_nested_root()->weight() == 1.5);
  REQUIRE(root.loose_flexbuffer_root().ToString() == flexbuffers::GetRoot(Loose()).ToString());
  REQUIRE(root.loose_flexbuffer_root().AsMap()["name"].AsString().str() == "flex");
  REQUIRE(root.payload_as_Note()->text()->str() == "tagged");
  for (const int level : {-3, 0, 4}) REQUIRE(root.ranks()->LookupByKey(level)->level() == level);
}

int main(int count, char** arguments) {
  Require(count == 3, "there is a command and a file");
  (std::string(arguments[1]) == "write" ? Write : Check)(arguments[2]);
}
