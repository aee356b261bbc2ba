// echo CASE [INPUT OUTPUT]...: verifies each input, unpacks it, and builds it again.

#include <memory>

#include "cases.h"
#include "files.h"

template <typename Root>
void Echo(const std::string& input, const std::string& output) {
  const auto bytes = ReadFile(input);
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  Require(verifier.VerifyBuffer<Root>(nullptr), input + " passes the verifier");
  const std::unique_ptr<typename Root::NativeTableType> value(flatbuffers::GetRoot<Root>(bytes.data())->UnPack());
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(Root::Pack(builder, value.get()));
  WriteFile(output, builder.GetBufferPointer(), builder.GetSize());
}

int main(int count, char** arguments) {
  const std::string name = count > 1 ? arguments[1] : "";
  for (int at = 2; at + 1 < count; at += 2) {
#define ECHO_IF_NAMED(space) \
  if (name == #space) Echo<space::Root>(arguments[at], arguments[at + 1]);
    FOR_EACH_CASE(ECHO_IF_NAMED)
  }
}
