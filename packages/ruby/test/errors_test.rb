# frozen_string_literal: true

require_relative "helper"

# Bad values, bad bytes, bad schemas and wrong calls.
class ErrorsTest < Minitest::Test
  M = Everything::PROTO
  F = Everything::FBS

  BAD_VALUES = [
    [{ child: { strings: ["a", 7] } }, "child.strings[1]", "expected a String, found 7"],
    [{ an_int32: 2**31 }, "an_int32", "2147483648 is out of range"],
    [{ a_uint64: -1 }, "a_uint64", "-1 is out of range"],
    [{ a_uint64: 2**64 }, "a_uint64", "out of range"],
    [{ an_int64: -2**500 }, "an_int64", "out of range"],
    [{ an_int32: 1.0 }, "an_int32", "expected an Integer, found 1.0"],
    [{ a_float: 1e39 }, "a_float", "out of range"],
    [{ a_double: "1" }, "a_double", 'found "1"'],
    [{ a_bool: 1 }, "a_bool", "true or false"],
    [{ ints: [nil] }, "ints[0]", "found nil"],
    [{ ints: 1..2 }, "ints", "an instance of Range"],
    [{ child: BasicObject.new }, "child", "an instance of BasicObject"],
    [{ child: Time.at(0) }, "child", "expected a Hash"],
    [{ timestamp: Time.at(2**70) }, "timestamp", "64 bits"],
    [{ timestamp: { seconds: 1, nanos: -5 } }, "timestamp", "-5 ns are out of range"],
    [{ timestamp: { nanos: 10**9 } }, "timestamp", "out of range for a Timestamp"],
    [{ timestamp: Time.utc(10_000) }, "timestamp", "years 1 to 9999"],
    [{ timestamp: Time.utc(1) - 1 }, "timestamp", "years 1 to 9999"],
    [{ a_double: (2**53) + 1 }, "a_double", "`to_f`"],
    [{ a_float: -(2**24) - 1 }, "a_float", "cannot hold -16777217 exactly"],
    [{ children: { "é" => {}, "é".encode("UTF-16LE") => {} } }, 'children["é"]', "given twice"],
    [{ children: { "k" => { open: 0.5 } } }, 'children["k"].open', "a Symbol or an Integer"],
    [{ children: { k: {}, "k" => {} } }, 'children["k"]', "given twice"],
    [{ :a_bool => true, "a_bool" => true }, "a_bool", "given twice"],
    [{ chosen_string: "", chosen_far: 0 }, "chosen_far", "holds only one"],
    [{ a_string: "\xff" }, "a_string", "not valid"],
    [{ a_string: "\xff".b }, "a_string", "not valid"],
    [{ a_string: "\x00\xd8".dup.force_encoding("UTF-16LE") }, "a_string", "not valid"],
    [{ a_string: "\x81".dup.force_encoding("Windows-1252") }, "a_string", "no UTF-8 form"],
    [[], "", "expected a Hash, found an instance of Array"]
  ].freeze

  def test_a_value_that_does_not_suit_its_field
    BAD_VALUES.each { |value, path, words| assert_refused(:invalid_value, path, words) { M.encode(value) } }
    assert_refused(:invalid_value, "grid.bytes", "3 elements") { F.encode({ grid: { bytes: [1] } }) }
    assert_refused(:invalid_value, "", "expected a String, found nil") { M.decode(nil) }
  end

  def test_unknown_keys_and_enum_values
    assert_refused(:unknown_field, "child", "did you mean `a_bool`") do
      M.encode({ child: { a_boool: true } })
    end
    assert_refused(:unknown_field, "", "did you mean `a_bool`") { M.encode({ "aBool" => nil }) }
    assert_refused(:unknown_field, "", "unknown key 7") { M.encode({ 7 => 1 }) }
    assert_refused(:unknown_field, "opens[0]", ":NOPE") { M.encode({ opens: [:NOPE] }) }
    assert_refused(:unknown_field, "closed", "5") { M.encode({ closed: 5 }) }
  end

  def test_a_duration_is_checked
    type = proto('import "google/protobuf/duration.proto"; message M { google.protobuf.Duration d = 1; }')
    [{ seconds: 1, nanos: -1 }, { nanos: 10**9 }, { seconds: 315_576_000_001 }].each do |d|
      assert_refused(:invalid_value, "d", "out of range for a Duration") { type.encode({ d: }) }
    end
    [{ seconds: -1, nanos: -1 }, { nanos: -1 }, { seconds: 315_576_000_000 }].each do |d|
      assert_equal({ d: }, type.decode(type.encode({ d: })))
    end
  end

  def test_text_that_is_not_valid_in_its_encoding
    json = '{"text":"Á"}'.dup.force_encoding("Windows-1252")
    assert_refused(:malformed, "", "no UTF-8 form") { M.with(format: :json).decode(json) }
    assert_refused(:malformed, "", "no UTF-8 form") { M.convert(json, from: :json, to: :protobuf) }
  end

  def test_a_required_field_is_missing
    error = assert_refused(:missing_field, "leaves[1].id") { M.encode({ leaves: [{ id: 1 }, {}] }) }
    assert_nil error.offset
  end

  def test_a_value_that_contains_itself
    [->(hash) { hash[:child] = hash }, ->(hash) { hash[:children] = { "k" => hash } }].each do |tie|
      error = assert_raises(Triwire::Error) { M.encode({}.tap(&tie)) }
      assert_equal :depth_limit, error.kind
    end
  end

  def test_a_value_that_holds_its_parts_over_and_over
    doubling = 40.times.reduce({}) { |inner, _| { child: inner, far_child: inner } }
    error = assert_raises(Triwire::Error) { M.with(max_size: 1 << 16).encode(doubling) }
    assert_equal :expansion_limit, error.kind
  end

  def test_limits_lie_where_the_engine_has_them
    assert_equal chain(100), M.decode(M.encode(chain(100)))
    assert_equal :depth_limit, assert_raises(Triwire::Error) { M.encode(chain(101)) }.kind
    assert_equal :depth_limit, assert_raises(Triwire::Error) { F.encode(chain(64)) }.kind
    assert_refused(:size_limit, "a_string") { M.with(max_size: 9).encode({ a_string: "x" * 10 }) }
    assert_refused(:size_limit, "") { M.with(max_size: 1).decode("\x08\x01") }
  end

  def test_damaged_bytes_have_a_path_and_an_offset
    assert_equal 5, assert_refused(:invalid_value, "child.a_string") {
                      M.decode("\x92\x01\x03\x72\x01\xff")
                    }.offset
    assert_refused(:invalid_value, "leaves[0].lax") { M.decode("\xf2\x01\x05\x08\x01\x12\x01\xff") }
    assert_refused(:invalid_value, "timestamp") do
      M.decode(M.convert("timestamp { nanos: -1 }", from: :text, to: :protobuf))
    end
    assert_refused(:malformed, "") { F.decode("short") }
  end

  def test_mutated_input_is_read_or_refused
    random = Random.new(1)
    [[M, Everything.proto],
     [F, Everything.fbs]].product(%i[protobuf flatbuffers json]) do |(base, hash), format|
      type = base.with(format:, defaults: format == :json)
      good = type.encode(hash).b
      verdicts = Array.new(1500) { verdict(type, mutant(good, random)) }
      assert_equal %i[read refused], verdicts.uniq.sort
    end
  end

  def test_a_mistake_in_a_schema_shows_its_line
    error = assert_raises(Triwire::SchemaError) { Triwire::Schema.from_fbs("table T { a:nope; }") }
    assert_includes error.message, "table T { a:nope; }"
    assert_equal :schema, error.kind
    assert_refused(:schema, "", "absent.proto") { Triwire::Schema.load("absent.proto") }
    assert_refused(:schema, "", "no message or table `B`") { Triwire::Schema.from_proto("").type("B") }
    assert_raises(TypeError) { Triwire::Schema.from_proto(nil) }
  end

  def test_a_wrong_option
    { { format: :xml } => ":format must be one of :protobuf, :flatbuffers, :json, :text, not :xml",
      { max_depth: -1 } => ":max_depth must be an Integer from 0, not -1",
      { nope: 1 } => "unknown keyword: :nope" }.each do |options, text|
      assert_equal text, assert_raises(ArgumentError) { M.with(**options) }.message
    end
    assert_raises(ArgumentError) { M.with(format: :text).encode_record({}) }
    [Triwire::Type, Triwire::Schema].each { |type| assert_raises(TypeError, NoMethodError) { type.new } }
  end

  private

  def mutant(good, random)
    bytes = good.dup
    random.rand(1..3).times { bytes.setbyte(random.rand(bytes.size), random.rand(256)) }
    random.rand(8).zero? ? bytes[0, random.rand(bytes.size)] : bytes
  end

  def verdict(type, bytes)
    type.decode(bytes) && :read
  rescue Triwire::Error
    :refused
  end
end
