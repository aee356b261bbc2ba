# frozen_string_literal: true

require_relative "../helper"
require "google/protobuf"
require "google/protobuf/descriptor_pb"

# The official library's bytes, for seeded random messages.
class GoogleProtobufTest < Minitest::Test
  SCALARS = {
    int32: -2**31...(2**31), sint32: -2**31...(2**31), sfixed32: -2**31...(2**31), uint32: 0...(2**32),
    fixed32: 0...(2**32), int64: -2**63...(2**63), sint64: -2**63...(2**63), sfixed64: -2**63...(2**63),
    uint64: 0...(2**64), fixed64: 0...(2**64), bool: [true, false], float: [0.0, -1.5, 2.0**100],
    double: [0.0, 0.1, -1e300], string: ["", "a", "é消😀" * 30], bytes: ["".b, "\xff\0".b], E: %i[A B]
  }.freeze

  FIELDS = SCALARS.keys.product(["", "optional", "repeated"]).map { |type, label| [label, type] }.freeze
  SCHEMA = <<~PROTO.freeze
    syntax = "proto3";
    enum E { A = 0; B = -1; }
    message M {
      #{FIELDS.each_with_index.map { |(label, type), index| "#{label} #{type} f#{index} = #{index + 1};" }.join}
      repeated M children = 100;
      map<string, M> named = 101;
      oneof choice { string text = 102; M child = 2000; }
    }
  PROTO

  def test_bytes_are_equal
    type = Triwire::Schema.from_proto(SCHEMA).root
    official = official_class
    random = Random.new(1)
    500.times do
      hash = random_message(random, 2)
      bytes = official.encode(official.new(hash))
      assert_equal bytes, type.encode(hash)
      assert_equal official.new(hash), official.new(type.decode(bytes))
    end
  end

  private

  def official_class
    set = Dir.mktmpdir do |folder|
      File.write(File.join(folder, "m.proto"), SCHEMA)
      IO.popen([ENV.fetch("PROTOC"), "-o/dev/stdout", "m.proto"], "rb", chdir: folder, &:read)
    end
    pool = Google::Protobuf::DescriptorPool.new
    pool.add_serialized_file(Google::Protobuf::FileDescriptorSet.decode(set).file.first.to_proto)
    pool.lookup("M").msgclass
  end

  def random_message(random, depth)
    hash = FIELDS.each_with_index.to_a.sample(8, random:).to_h do |(label, type), index|
      values = Array.new(3) { scalar(random, SCALARS[type]) }
      [:"f#{index}", label == "repeated" ? values : values.first]
    end
    depth.zero? ? hash : hash.merge(parts(random) { random_message(random, depth - 1) })
  end

  # The official library writes a map in no fixed order, so there is one entry.
  def parts(random)
    { children: [yield, yield], named: { "k" => yield }, **[{ text: "" }, { child: yield }].sample(random:) }
  end

  def scalar(random, values)
    values.is_a?(Range) ? random.rand(values) >> random.rand(64) : values.sample(random:)
  end
end
