# frozen_string_literal: true

require "json"
require_relative "helper"

# The options of JSON beside its style.
class JsonOptionsTest < Minitest::Test
  SPAN = "enum Kind { NONE = 0; CALL = 1; } message Span { " \
         "bytes trace_id = 1; Kind kind = 2; repeated string tags = 3; optional int32 code = 4; }"
  MESSAGE = { trace_id: "\xc0\xde".b, kind: :CALL }.freeze

  def span(**options) = proto(SPAN, format: :json, **options)

  def test_each_option_changes_its_own_part
    assert_equal '{"traceId":"wN4=","kind":"CALL","tags":[]}', span(json_defaults: true).encode(MESSAGE)
    assert_equal '{"traceId":"wN4=","kind":"CALL"}', span(defaults: true).encode(MESSAGE)
    assert_equal '{"traceId":"wN4=","kind":1}', span(enum_numbers: true).encode(MESSAGE)
    assert_equal '{"traceId":"c0de","kind":"CALL"}', span(hex: [:trace_id]).encode(MESSAGE)
    assert_equal JSON.pretty_generate(JSON.parse(span.encode(MESSAGE))), span(pretty: true).encode(MESSAGE)
  end

  def test_encode_prints_what_convert_does_and_decode_reads_it_back
    options = { json_defaults: true, enum_numbers: true, pretty: true }
    cases = [[Everything::PROTO, Everything.proto, %w[someBytes blobs by_int]],
             [Everything::FBS, Everything.fbs, %i[bytes]]]
    cases.product(%i[proto flatc plain]) do |(binary, message, hex), json_style|
      type = binary.with(format: :json, json_style:, hex:, **options)
      text = type.encode(message)
      assert_equal type.convert(binary.encode(message), from: binary.format, to: :json), text
      assert_equal text, type.encode(type.decode(text))
    end
  end

  def test_a_record_stays_on_its_line
    type = span(pretty: true)
    assert_equal [MESSAGE] * 2, type.each_record(StringIO.new(type.encode_record(MESSAGE) * 2)).to_a
  end

  def test_hex_is_checked
    assert_includes assert_raises(ArgumentError) { span(hex: [:trace_di]) }.message, 'did you mean "trace_id"'
    [:trace_id, [1]].each do |hex|
      assert_includes assert_raises(ArgumentError) { span(hex:) }.message, "an Array"
    end
    assert_refused(:invalid_value, "trace_id", "hex") { span(hex: [:trace_id]).decode('{"traceId":"wN4="}') }
  end
end
