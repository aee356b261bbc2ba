# frozen_string_literal: true

require_relative "helper"

# Streams, and conversion between formats.
class StreamsTest < Minitest::Test
  M = Everything::PROTO
  TYPES = %i[protobuf flatbuffers json].map { M.with(format: _1) }.freeze
  MESSAGES = [{}, { a_string: "é" * 200 }, { some_bytes: "x".b * 3_000_000 }, { a_bool: true }].freeze

  def stream(type, messages) = messages.map { type.encode_record(_1) }.join

  def test_records_come_back
    TYPES.each do |type|
      assert_equal MESSAGES, type.each_record(StringIO.new(stream(type, MESSAGES))).to_a
      assert_empty type.each_record(StringIO.new).to_a
    end
    assert_equal "\x02\x68\x01".b, M.encode_record({ a_bool: true })
  end

  def test_a_record_is_given_before_the_next_arrives
    TYPES.each do |type|
      IO.pipe do |reader, writer|
        writer.write(type.encode_record({ a_bool: true }))
        assert_equal({ a_bool: true }, type.each_record(reader).next)
      end
    end
  end

  def test_a_stream_that_is_cut_anywhere_names_the_record
    TYPES.each do |type|
      first, second = MESSAGES.first(2).map { type.encode_record(_1).b }
      (1...second.chomp.size).each do |kept|
        error = assert_raises(Triwire::Error) { type.each_record(StringIO.new(first + second[0, kept])).to_a }
        assert_equal 2, error.record
        assert_operator error.offset, :>=, first.size
      end
    end
  end

  def test_blank_lines_are_no_records
    error = assert_raises(Triwire::Error) { TYPES.last.each_record(StringIO.new("{}\r\n\n{\"x\":1}")).to_a }
    assert_includes error.message, "record 2, line 3"
  end

  def test_a_prefix_that_announces_too_much
    TYPES.zip(["\xff\xff\xff\x7f", "\xff\xff\xff\x7f", " " * 200]) do |type, bytes|
      assert_refused(:size_limit, "") { type.with(max_size: 100).each_record(StringIO.new(bytes)).to_a }
    end
    assert_refused(:malformed, "") { M.each_record(StringIO.new("\xff\xff\xff\x7f")).to_a }
  end

  def test_conversion_gives_what_encoding_does
    TYPES.product(TYPES) do |from, to|
      assert_equal to.encode(Everything.proto), from.convert(from.encode(Everything.proto), to: to.format)
    end
    assert_equal "\x68\x01", M.convert("a_bool: true", from: :text, to: :protobuf)
  end

  def test_conversion_drops_nothing_silently
    unknown = "\xf8\x0f\x01".b
    assert_equal unknown, M.convert(unknown, to: :protobuf)
    assert_refused(:unknown_field, "") { M.convert(unknown, to: :json) }
    assert_equal "{}", M.with(ignore_unknown: true).convert(unknown, to: :json)
  end
end
