# frozen_string_literal: true

require_relative "../helper"
require "json"

# Real messages, which must come through a Hash as they come through the engine alone.
class CorpusTest < Minitest::Test
  CORPUS = ENV.fetch("TRIWIRE_CORPUS")
  ENTRIES = JSON.parse(File.read(File.join(CORPUS, "manifest.json"), encoding: "UTF-8"))

  def test_binary_samples_lose_nothing
    formats = []
    each_sample do |type, bytes, name|
      known = type.with(ignore_unknown: true)
      [known, known.with(keys: :string)].product(%i[protobuf flatbuffers]) do |reader, format|
        expected = plain(known, bytes, format)
        writer = type.with(format:)
        assert_equal expected, plain(writer, writer.encode(reader.decode(bytes)), format), name
      end
      if type.format == :protobuf
        assert_equal type.convert(bytes, to: :protobuf),
                     type.encode(type.decode(bytes))
      end
      formats << type.format
    end
    assert_operator formats.size, :>=, 60
    assert_equal %i[flatbuffers protobuf], formats.uniq.sort
  end

  def test_a_descriptor_set_has_the_files_that_protoc_finds
    type = Triwire::Schema.from_proto('import "google/protobuf/descriptor.proto";').type("FileDescriptorSet")
    path = File.join(CORPUS, "proto/protobuf/testdata/testprotos.pb")
    raw = IO.popen([ENV.fetch("PROTOC"), "--decode_raw", { in: path }], "rb", &:read)
    files = type.decode(File.binread(path))[:file]
    refute_empty files
    assert_equal(raw.scan(/^1 \{\n  1: "(.*)"/).flatten, files.map { _1[:name] })
  end

  private

  # By way of `format`, since a FlatBuffer sorts its keyed vectors.
  def plain(type, bytes, format)
    json = type.convert(bytes, to: :json)
    type.convert(type.convert(json, from: :json, to: format), from: format, to: :json)
  end

  def each_sample
    ENTRIES.each do |entry|
      samples = entry.fetch("samples", []).select { %w[protobuf flatbuffers].include?(_1["format"]) }
      samples.each { |sample| yield type_of(entry, sample), bytes_of(sample), sample["file"] }
    end
  end

  def type_of(entry, sample)
    include = entry["include"].map { File.join(CORPUS, _1) }
    Triwire::Schema.load(File.join(CORPUS, entry["schema"]), include:).type(sample["type"],
                                                                            json_style: :plain)
  end

  def bytes_of(sample)
    bytes = File.binread(File.join(CORPUS, sample["file"]))
    sample["size_prefixed"] ? bytes[4..] : bytes
  end
end
