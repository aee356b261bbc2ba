# frozen_string_literal: true

require_relative "helper"

# Messages of a newer schema.
class UnknownTest < Minitest::Test
  UNKNOWN = :$unknown
  M = Everything::PROTO
  FIELD = "\xf8\x0f\x01".b

  FBS = <<~FBS
    struct Point { x:int; %s }
    table Label { text:string; %s }
    union Mark { Label %s }
    table T { point:Point; mark:Mark; marks:[Mark]; labels:[Label]; }
    table Strict { mark:Mark (required); }
  FBS
  OLDER = Triwire::Schema.from_fbs(format(FBS, "", "", ""))
  NEWER = Triwire::Schema.from_fbs(format(FBS, "y:int;", "size:int;", ", Point"))
  POINT = { x: 1, y: 2 }.freeze
  NEWS = [{ labels: [{}, { size: 1 }] }, { mark: { Point: POINT } }, { mark: { Label: { size: 1 } } },
          { marks: [{ Label: {} }, { Point: POINT }] }].freeze

  def scrubbed(value)
    return value.map { scrubbed(_1) } if value.is_a?(Array)

    value.is_a?(Hash) ? value.except(UNKNOWN).transform_values { scrubbed(_1) } : value
  end

  def assert_would_lose(&)
    error = assert_raises(Triwire::Error, &)
    assert_equal :unknown_field, error.kind
    assert_includes error.message, "`ignore_unknown`"
  end

  def test_protobuf_keeps_them_under_a_key
    bytes = "\x68\x01\x92\x01\x03".b + (FIELD * 3)
    assert_equal({ a_bool: true, child: { UNKNOWN => FIELD }, UNKNOWN => FIELD * 2 }, M.decode(bytes))
    assert_equal({ "$unknown" => FIELD }, M.with(keys: :string).decode(FIELD))
    assert_equal FIELD, M.with(defaults: true).decode(FIELD)[UNKNOWN]
    refute_includes M.with(defaults: true).decode(""), UNKNOWN
    [M, M.with(keys: :string)].each { assert_equal bytes, _1.encode(_1.decode(bytes)) }
  end

  def test_structs_and_unions_keep_theirs
    older, newer = [OLDER, NEWER].map { _1.type("T", format: :protobuf) }
    [{ point: POINT }, *NEWS].each do |message|
      read = older.decode(newer.encode(message))
      assert_equal message, newer.decode(older.encode(read))
      assert_would_lose { older.with(format: :flatbuffers).encode(read) }
    end
  end

  def test_a_required_union_with_a_newer_member
    older, newer = [OLDER, NEWER].map { _1.type("Strict", format: :protobuf) }
    read = older.decode(newer.encode({ mark: { Point: POINT } }))
    assert_equal({ mark: { Point: POINT } }, newer.decode(older.encode(read)))
    assert_refused(:missing_field, "mark") { older.with(format: :json).encode(read) }
  end

  def test_numbers_that_a_closed_enum_lacks
    schema = "enum E { A = 0; %s } message M { optional E a = 1; repeated E b = 2; map<int32, E> c = 3; }"
    older, newer = ["", "B = 1;"].map { Triwire::Schema.from_proto(format(schema, _1)).root }
    message = { a: :B, b: %i[A B], c: { 1 => :A, 2 => :B } }
    assert_equal message, newer.decode(older.encode(older.decode(newer.encode(message))))
  end

  def test_each_format_keeps_them_or_says_that_it_cannot
    message = { child: { UNKNOWN => FIELD } }
    assert_match(/child \{\s+255: 1/, M.with(format: :text).encode(message))
    assert_equal '{"child":{}}', M.with(format: :json).encode(message)
    assert_refused(:unknown_field, "child", "`ignore_unknown`") do
      M.with(format: :flatbuffers).encode(message)
    end
    %i[protobuf flatbuffers json text].map { M.with(format: _1, ignore_unknown: true) }.each do |type|
      assert_equal type.encode({ child: {} }), type.encode(message)
    end
    assert_empty M.with(ignore_unknown: true).decode(FIELD)
  end

  def test_a_newer_flatbuffer_is_read_and_not_written
    older = OLDER.type("T")
    NEWS.map { NEWER.type("T").encode(_1) }.product(%i[flatbuffers protobuf]) do |bytes, format|
      read = older.decode(bytes)
      writer = older.with(format:)
      assert_would_lose { writer.encode(read) }
      assert_equal scrubbed(read), older.with(ignore_unknown: true).decode(bytes)
      assert_equal writer.encode(scrubbed(read)), writer.with(ignore_unknown: true).encode(read)
      assert_equal(*[read, scrubbed(read)].map { older.with(format: :json).encode(_1) })
    end
  end

  def test_the_entry_of_a_map_marks_its_message
    type = proto("message M { map<int32, int32> m = 1; }")
    read = type.decode(FIELD + "\x0a\x07\x08\x01\x10\x02".b + FIELD)
    assert_equal({ m: { 1 => 2 }, UNKNOWN => "\0".b + FIELD }, read)
    assert_would_lose { type.encode(read) }
  end

  def test_a_timestamp_that_has_them_stays_a_hash
    message = { timestamp: { seconds: 1, UNKNOWN => FIELD } }
    assert_equal message, M.decode(M.encode(message))
    assert_equal Time.at(1), M.decode(M.encode({ timestamp: Time.at(1), UNKNOWN => FIELD }))[:timestamp]
  end

  def test_what_a_program_puts_there_is_checked
    ["\xf8", "\xfa\x0f\x05ab", "\xfc\x0f", "#{FIELD}\0"].each do |bytes|
      assert_refused(:malformed, "child.$unknown") { M.encode({ child: { UNKNOWN => bytes } }) }
    end
    assert_refused(:invalid_value, "$unknown", "`a_bool`") { M.encode({ UNKNOWN => "\x68\x01" }) }
    assert_refused(:invalid_value, "$unknown", "expected a String") { M.encode({ UNKNOWN => 7 }) }
    flat = M.with(format: :flatbuffers)
    [nil, ""].each { assert_equal flat.encode({}), flat.encode({ UNKNOWN => _1 }) }
  end

  def test_groups_count_towards_the_depth
    groups = ("\xfb\x0f" * 100).b + ("\xfc\x0f" * 100).b
    assert_equal groups, M.encode(M.decode(groups))
    assert_equal :depth_limit, assert_raises(Triwire::Error) {
                                 M.encode({ child: { UNKNOWN => groups } })
                               }.kind
  end
end
