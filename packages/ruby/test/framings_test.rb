# frozen_string_literal: true

require_relative "helper"
require "zlib"

# Streams in each framing, against frames that are made here by hand.
class FramingsTest < Minitest::Test
  M = Everything::PROTO
  FLAT = M.with(format: :flatbuffers)
  FRAMINGS = %i[varint be32 le32 grpc tfrecord base64 hex].freeze
  LINES = %i[base64 hex].freeze
  MESSAGES = [{ a_bool: true }, {}, { a_string: "é" * 201 }, { some_bytes: "\r\n\x1a".b * 7000 }].freeze
  BODIES = MESSAGES.map { M.encode(_1) }.freeze

  def masked_crc(bytes)
    crc = bytes.each_byte.reduce(0xffff_ffff) do |sum, byte|
      8.times.reduce(sum ^ byte) { |bits, _| (bits >> 1) ^ (0x82f6_3b78 * (bits & 1)) }
    end ^ 0xffff_ffff
    [((crc >> 15) | (crc << 17)) + 0xa282_ead8].pack("V")
  end

  def varint(value) = value < 128 ? [value].pack("C") : [value | 128].pack("C") + varint(value >> 7)
  def grpc(flags, body) = [flags, body.bytesize, body].pack("CNa*")

  def frame(framing, body)
    size = body.bytesize
    case framing
    when :varint then varint(size) + body
    when :be32 then [size, body].pack("Na*")
    when :le32 then [size, body].pack("Va*")
    when :grpc then grpc(0, body)
    when :tfrecord then [size, masked_crc([size].pack("Q<")), body, masked_crc(body)].pack("Q<a*a*a*")
    when :base64 then body.empty? ? "=\n" : "#{[body].pack("m0")}\n"
    else body.empty? ? "0x\n" : "#{body.unpack1("H*")}\n"
    end
  end

  def stream(framing, bodies) = bodies.map { frame(framing, _1) }.join
  def read(bytes, type = M, **options) = type.each_record(StringIO.new(bytes), **options).to_a

  def test_each_framing_is_written_and_read_for_both_formats
    [M, FLAT].product(FRAMINGS) do |type, framing|
      written = MESSAGES.map { type.encode_record(_1, framing:) }.join
      assert_equal MESSAGES, read(written, type, framing:)
      assert_empty read("", type, framing:)
      # A size prefix counts towards the alignment of its FlatBuffer, so that buffer is not the bare one.
      next if [type, framing] == [FLAT, :le32]

      assert_equal stream(framing, MESSAGES.map { type.encode(_1) }), written, framing
    end
    assert_equal "\x02\x68\x01".b, M.encode_record(a_bool: true)
  end

  def test_nothing_is_read_ahead
    FRAMINGS.each do |framing|
      io = StringIO.new(stream(framing, BODIES))
      ends = (1..BODIES.size).map { stream(framing, BODIES.first(_1)).bytesize }
      assert_equal(ends, M.each_record(io, framing:).map { io.pos })
    end
  end

  # Base64 may lack its padding, so this message has none.
  def test_a_stream_that_is_cut_inside_a_frame_names_the_record
    FRAMINGS.each do |framing|
      first, second = BODIES.values_at(0, 2).map { frame(framing, _1) }
      (1...second.chomp.size).each do |kept|
        error = assert_raises(Triwire::Error) { read(first + second[0, kept], framing:) }
        assert_equal [:malformed, 2, first.size], [error.kind, error.record, error.offset], error.message
      end
    end
  end

  def test_a_bad_message_has_its_place_in_the_stream
    bad = M.encode({ a_string: "t#o" }).sub("#", "\xff".b)
    FRAMINGS.each do |framing|
      bytes = stream(framing, [BODIES[0], bad])
      error = assert_refused(:invalid_value, "a_string", "UTF-8") { read(bytes, framing:) }
      offset = LINES.include?(framing) ? frame(framing, BODIES[0]).size : bytes.index("t\xffo".b) + 1
      assert_equal [2, offset], [error.record, error.offset], framing
    end
  end

  def test_the_size_limit_leaves_out_the_frame_and_is_met_early
    size = BODIES[2].size
    FRAMINGS.each do |framing|
      io = StringIO.new(stream(framing, BODIES))
      error = assert_refused(:size_limit, "") { M.with(max_size: size).each_record(io, framing:).to_a }
      assert_equal 4, error.record
      assert_operator io.pos, :<, 4000
      error = assert_refused(:size_limit, "") { read(io.string, M.with(max_size: size - 1), framing:) }
      assert_equal 3, error.record
    end
  end

  def test_both_checksums_of_a_tfrecord_are_verified
    bytes = stream(:tfrecord, BODIES.values_at(0, 0))
    (18...36).each do |at|
      damaged = bytes.dup.tap { _1.setbyte(at, _1.getbyte(at) ^ 2) }
      words = "#{at < 30 ? "length" : "data"} is wrong (record 2, byte 18)"
      assert_refused(:malformed, "", words) { read(damaged, framing: :tfrecord) }
    end
  end

  def test_grpc_frames_may_be_compressed_and_end_in_trailers
    zstd = "\x28\xb5\x2f\xfd\x20\x02\x11\0\0".b + BODIES[0]
    frames = grpc(1, zstd) + grpc(0, "") + grpc(1, Zlib.gzip(BODIES[2])) + grpc(1, Zlib.deflate(BODIES[3]))
    assert_equal MESSAGES, read(frames + grpc(0x80, "grpc-status: 0\r\n"), framing: :grpc)
    assert_refused(:malformed, "", %(status 13: "full" (record 5, byte #{frames.size}))) do
      read(frames + grpc(0x80, "grpc-status: 13\r\ngrpc-message: full\r\n"), framing: :grpc)
    end
    assert_refused(:size_limit, "", "record 4") { read(frames, M.with(max_size: 1000), framing: :grpc) }
  end

  def test_lines_are_read_as_people_save_them
    { base64: "\uFEFFaAE\r\n\n \t\n=", hex: "\uFEFF\n0x68, 0x01\r\n\n0x" }.each do |framing, text|
      [text, text.b, text.encode("UTF-16LE")].each { assert_equal MESSAGES.first(2), read(_1, framing:) }
    end
    words = "found `!` (record 2, line 3, column 3)"
    assert_equal 8, assert_refused(:malformed, "", words) { read("aAE=\n\naA!=", framing: :base64) }.offset
  end

  def test_a_line_that_is_too_long_is_never_taken_for_two
    (120..140).each do |width|
      text = "\uFEFF#{"6801".ljust(width)}\r\n"
      next assert_equal(MESSAGES.first(1), read(text, M.with(max_size: 10), framing: :hex)) if width <= 124

      assert_refused(:size_limit, "", "record 1") { read(text, M.with(max_size: 10), framing: :hex) }
    end
  end

  def test_a_confluent_header_is_read_and_must_name_the_type
    schema = Triwire::Schema.from_proto('syntax = "proto3"; message Key {} message Value { uint32 id = 1; }')
    type = schema.type("Value")
    first, second = ["\0\0\0\0\x07\0\x08\x05", "\0\0\0\0\x07\x02\x02\x08\x05"].map(&:b)
    assert_equal({ id: 5 }, type.decode(second, header: :confluent))
    assert_equal({ id: 5 }, type.decode(first, header: :confluent_unchecked))
    assert_refused(:malformed, "", "names `Key`") { type.decode(first, header: :confluent) }
    assert_refused(:malformed, "", "Confluent header") { type.decode("\x08\x05", header: :confluent) }
    assert_equal [{ id: 5 }], read(frame(:varint, second), type, header: :confluent)
    FRAMINGS.each do |framing|
      assert_equal [{ id: 5 }] * 2, read(stream(framing, [second] * 2), type, framing:, header: :confluent)
    end
  end

  def test_wrong_options
    {
      -> { read("", framing: :zip) } => ":framing must be one of :varint, :be32,",
      -> { M.decode("", header: true) } => ":header must be one of :confluent,",
      -> { M.decode("", framing: :grpc) } => "unknown keyword: :framing",
      -> { M.encode_record({}, header: :confluent) } => "unknown keyword: :header",
      -> { M.with(format: :json).encode_record({}, framing: :hex) } => "goes with Protobuf or FlatBuffers",
      -> { M.decode("", 1) } => "wrong number of arguments (given 2, expected 1)"
    }.each { |call, words| assert_includes assert_raises(ArgumentError, &call).message, words }
  end
end
