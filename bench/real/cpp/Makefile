# Builds references.so in the current folder. bench/run sets PROTOC, FLATC, SIMDJSON and TRIWIRE_CORPUS.

here := $(dir $(lastword $(MAKEFILE_LIST)))
own := $(here)../schemas
prefixes := $(SIMDJSON) $(dir $(PROTOC)).. $(dir $(FLATC))..
proto_folders := $(own) $(addprefix $(TRIWIRE_CORPUS)/proto/,opentelemetry onnx vector-tile) \
  $(addprefix $(TRIWIRE_CORPUS)/speed/,pprof google-message2)
protos := $(addprefix opentelemetry/proto/,common/v1/common resource/v1/resource trace/v1/trace) \
  onnx/onnx-ml vector_tile structs sparse profile message2

vpath %.cc $(here)
vpath %.h $(here)
vpath %.proto $(proto_folders)
vpath %.fbs $(own) $(TRIWIRE_CORPUS)/fbs/tflite

CPPFLAGS := -DNDEBUG -isystem . $(prefixes:%=-isystem %/include)
CXXFLAGS := -std=c++20 -O3 -fPIC -fvisibility=hidden -Wall -Wno-deprecated-declarations
objects := interface.o protobuf.o flatbuffers.o json.o

references.so: $(objects) $(protos:=.pb.o)
	$(CXX) -shared -o $@ $^ $(foreach prefix,$(prefixes),-L$(prefix)/lib -Wl,-rpath,$(prefix)/lib) -lprotobuf -lsimdjson

$(objects): job.h
protobuf.o $(protos:=.pb.o): $(protos:=.pb.cc)
flatbuffers.o: members.inc structs_generated.h sparse_generated.h

%.pb.cc: %.proto
	$(PROTOC) $(proto_folders:%=-I%) --cpp_out=. $*.proto

%_generated.h: %.fbs
	$(FLATC) --cpp --gen-object-api --cpp-std c++17 --cpp-static-reflection --no-warnings $<

# flatc gives the tag of a union's member, but not the member of a tag.
members.inc: schema_generated.h
	sed -n '/UnionTraits/d; s/^template<> struct \(.*\)Traits<\(.*\)> {$$/MEMBER(tflite::\1, \2)/p' $< >$@

.DELETE_ON_ERROR:
