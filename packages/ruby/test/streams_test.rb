# frozen_string_literal: true

require_relative "helper"

# Streams, and conversion between formats.
class StreamsTest < Minitest::Test
  M = Everything::PROTO
  TYPES = %i[protobuf flatbuffers json].map { M.with(format: _1) }.freeze
  MESSAGES = [{}, { a_string: "é" * 200 }, { some_bytes: "x".b * 3_000_000 }, { a_bool: true }].freeze

  def stream(type, messages) = messages.map { type.encode_record(_1) }.join

  def records_of(type, bytes, mode)
    Dir.mktmpdir do |folder|
      File.binwrite("#{folder}/records", bytes)
      File.open("#{folder}/records", mode) { type.each_record(_1).to_a }
    end
  end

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

  # In UTF-16 the bytes of a newline also lie across the first two of these characters.
  def test_lines_are_read_in_the_encoding_of_their_io
    { "ੁ一ੁ†😀" => %w[UTF-16LE UTF-16BE UTF-16 UTF-32LE UTF-32], "Ã©" => %w[ISO-8859-1 Windows-1252],
      "表" => %w[Shift_JIS ISO-2022-JP] }.each do |text, encodings|
      encodings.each do |encoding|
        lines = %({"text":"#{text}"}\r\n\n{}).encode(encoding)
        assert_equal [{ a_string: text }, {}], TYPES.last.each_record(StringIO.new(lines)).to_a, encoding
        ["rb:#{encoding}", "rb:#{encoding}:UTF-8"].each do |mode|
          assert_equal [{ a_string: text }, {}], records_of(TYPES.last, lines, mode), mode
        end
      end
    end
    assert_equal [{ a_string: "é" }, {}], records_of(TYPES.last, %({"text":"é"}\n{}), "rb:UTF-8:UTF-16LE")
  end

  def test_a_byte_order_mark_is_no_data
    ["\uFEFF{}\n{}", "\uFEFF\n{}\n{}\n"].each do |text|
      { "UTF-8" => %w[r rb r:BOM|UTF-8],
        "UTF-16LE" => %w[rb:UTF-16LE rb:UTF-16 rb:BOM|UTF-8] }.each do |to, modes|
        modes.each { assert_equal [{}, {}], records_of(TYPES.last, text.encode(to), _1), _1 }
      end
    end
  end

  def test_a_line_that_is_not_valid_in_its_encoding
    { "Windows-1252" => "{}\n\x81", "UTF-16LE" => "{\0}\0\n\0{" }.each do |encoding, bytes|
      error = assert_refused(:malformed, "", "UTF-8 form") { records_of(TYPES.last, bytes, "rb:#{encoding}") }
      assert_equal 2, error.record
    end
  end

  def test_binary_records_ignore_the_mode_of_their_io
    messages = (0..14).map { { some_bytes: "\r\n\x1a\xe9".b + ("\r" * _1) } }
    TYPES.first(2).product(%w[rt r:ISO-8859-1:UTF-8 rb:UTF-16LE]) do |type, mode|
      assert_equal messages, records_of(type, stream(type, messages), mode)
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
    assert_empty M.with(ignore_unknown: true).convert(unknown, to: :protobuf)
  end
end
