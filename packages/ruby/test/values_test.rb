# frozen_string_literal: true

require_relative "helper"

# What a Hash may hold, and what comes back.
class ValuesTest < Minitest::Test
  M = Everything::PROTO
  F = Everything::FBS

  def round_trip(type, hash) = type.decode(type.encode(hash))

  def test_every_kind_of_field_comes_back_from_every_format
    formats = [{ format: :protobuf }, { format: :flatbuffers }, { format: :text },
               *%i[proto flatc plain].map { { format: :json, json_style: _1 } }]
    formats.each do |options|
      assert_equal Everything.proto, round_trip(M.with(**options), Everything.proto), options
      assert_equal Everything.fbs, round_trip(F.with(**options), Everything.fbs), options
    end
  end

  def test_bytes_are_those_of_the_format
    type = proto("message M { int32 a = 1; string b = 2; repeated sint32 c = 3; }")
    assert_equal "\x08\x96\x01\x12\x02hi\x1a\x02\x01\x02".b, type.encode({ c: [-1, 1], a: 150, b: "hi" })
    assert_equal '{"a":1}', type.with(format: :json).encode(a: 1)
  end

  def test_keys_may_be_strings_or_symbols_in_any_order
    shuffled = Everything.proto.to_a.shuffle(random: Random.new(1))
    mixed = shuffled.each_with_index.to_h { |(key, value), index| [index.odd? ? key.to_s : key, value] }
    assert_equal M.encode(Everything.proto), M.encode(mixed)
    assert_equal({ a_string: "x" }, round_trip(M, { text: "x" }))
    strings = round_trip(M.with(keys: :string), { child: { open: :OPEN_ONE } })
    assert_equal({ "child" => { "open" => :OPEN_ONE } }, strings)
  end

  def test_other_spellings_of_a_value
    given = { a_double: 2**70, a_string: :name, open: "OPEN_ONE", closed: 1000, child: nil,
              children: { k: {} }, timestamp: { seconds: 1 } }
    read = { a_double: 2.0**70, a_string: "name", open: :OPEN_ONE, closed: :CLOSED_FAR,
             children: { "k" => {} }, timestamp: Time.at(1) }
    assert_equal read, round_trip(M, given)
    assert_equal({ flags: 3 }, round_trip(F, { flags: %i[X Y] }))
  end

  def test_floats_keep_their_bits
    [-0.0, 0.0, 1e-320, 1.0, 2.0**-255, 2.0**256, Float::MAX, -Float::INFINITY, Float::NAN].each do |float|
      assert_equal [float].pack("E"), [round_trip(M, { a_double: float })[:a_double]].pack("E")
    end
  end

  def test_integers_around_the_edge_of_a_fixnum
    [62, 63].flat_map { [(2**_1) - 1, -2**_1] }.push(2**62, (-2**62) - 1).each do |integer|
      assert_equal({ an_int64: integer }, round_trip(M, { an_int64: integer }))
    end
  end

  def test_a_time_is_read_in_utc
    time = round_trip(M, { timestamp: Time.new(2024, 5, 1, 14, 0, 0.5r, "+02:00") })[:timestamp]
    assert_equal Time.utc(2024, 5, 1, 12, 0, 0.5r), time
    assert_predicate time, :utc?
  end

  def test_the_first_and_the_last_time
    [Time.utc(1), Time.utc(9999, 12, 31, 23, 59, 59.999999999r)].each do |timestamp|
      assert_equal({ timestamp: }, round_trip(M, { timestamp: }))
    end
    assert_equal 100_000_000, round_trip(M, { timestamp: Time.at(1) + 0.1 })[:timestamp].nsec
  end

  def test_an_integer_that_a_float_holds
    [-1, 2**24, (2**24) - 1, -3 * (2**100)].each do |integer|
      assert_equal [integer] * 2, round_trip(M, { a_float: integer, a_double: integer }).values.map(&:to_i)
    end
    assert_equal M.encode({ a_double: 0.0 }), M.encode({ a_double: 0 })
    assert_equal (2**53) - 1, round_trip(M, { a_double: (2**53) - 1 })[:a_double].to_i
  end

  def test_strings_in_other_encodings_are_converted
    %w[UTF-16LE UTF-32BE ISO-8859-1 Windows-1252].each do |encoding|
      assert_equal({ a_string: "café" },
                   round_trip(M, { "a_string".encode(encoding) => "café".encode(encoding) }))
    end
    assert_equal %w[日本 é], round_trip(M, { strings: ["日本".encode("Shift_JIS"), "é".b] })[:strings]
    %w[UTF-16LE UTF-16 UTF-32 ISO-8859-1].map { '{"text":"é"}'.encode(_1) }.each do |json|
      assert_equal({ a_string: "é" }, M.with(format: :json).decode(json))
      assert_equal M.encode({ a_string: "é" }), M.convert(json, from: :json, to: :protobuf)
    end
  end

  def test_an_enum_name_in_another_encoding
    assert_equal({ open: :OPEN_ONE }, round_trip(M, { open: "OPEN_ONE".encode("UTF-16LE") }))
  end

  # In quadratic time this would take minutes.
  def test_a_large_map
    message = { by_fixed: (1..500_000).to_h { [_1, :CLOSED_ZERO] } }
    assert_equal message, round_trip(M, message)
  end

  def test_a_flatbuffer_counts_only_its_tables
    unions = 60.times.reduce({}) { |inner, _| { thing: { M: inner } } }
    assert_equal unions, round_trip(F, unions)
    assert_equal chain(200), round_trip(F.with(max_table_depth: 500), chain(200))
  end

  def test_results_have_the_right_encoding
    message = round_trip(M, { a_string: "é", some_bytes: "é" })
    assert_equal [Encoding::UTF_8, Encoding::BINARY], message.values.map(&:encoding)
    assert_equal [1, true], [message[:a_string].length, message[:a_string].valid_encoding?]
    assert_equal Encoding::BINARY, M.encode({}).encoding
    assert_equal Encoding::UTF_8, M.with(format: :json).encode({}).encoding
  end

  def test_defaults_fill_in_what_is_absent
    type = Triwire::Schema.from_proto(<<~PROTO).root(defaults: true)
      enum E { A = 3; B = 4; }
      message M {
        optional int32 a = 1 [default = 7]; optional string b = 2 [default = "é"]; optional E c = 3 [default = B];
        optional int32 d = 4; optional M e = 5; repeated int32 f = 6; map<int32, int32> g = 7;
        oneof o { int32 h = 8; } optional bytes i = 9 [default = "\\xff"];
      }
    PROTO
    assert_equal({ a: 7, b: "é", c: :B, d: nil, e: nil, f: [], g: {}, i: "\xff".b }, type.decode(""))
    implicit = proto("message M { int32 a = 1; string b = 2; }")
    assert_empty implicit.decode("\x08\x00")
    assert_equal({ a: 0, b: "" }, implicit.with(defaults: true).decode(""))
  end

  def test_what_the_schema_lacks_can_be_ignored
    given = { nope: 1, 7 => 1, open: :NOPE, closeds: [5, :CLOSED_FAR], by_fixed: { 1 => 5, 2 => 0 } }
    assert_equal({ closeds: [:CLOSED_FAR], by_fixed: { 2 => :CLOSED_ZERO } },
                 round_trip(M.with(ignore_unknown: true), given))
  end

  def test_a_tagged_hash_is_encoded_by_its_class
    tagged = M[a_bool: true]
    assert_equal [{ a_bool: true }, M.encode(a_bool: true)], [tagged, tagged.class.encode(tagged)]
  end
end
