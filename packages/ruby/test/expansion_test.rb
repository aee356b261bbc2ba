# frozen_string_literal: true

require_relative "helper"

# Honest data that is as dense as a bomb, and bombs. Those get a small budget here, so that they are quick.
class ExpansionTest < Minitest::Test
  SHARED = Triwire::Schema.load(File.join(SCHEMAS, "shared.fbs"))
  SMALL = { max_expansion: 1 }.freeze

  def wide(**options)
    fields = (1..100).map { "#{_1.even? ? "string" : "int32"} f#{_1} = #{_1};" }.join
    proto("message Row { #{fields} } message M { repeated Row rows = 1; }", **options)
  end

  # A FlatBuffer whose vector holds one table `users` times. That has one vector or string.
  def sharing(users, length, content)
    table = 28 + (4 * users)
    offsets = Array.new(users) { table - 28 - (4 * _1) }
    [12, 6, 8, 4, 8, 8, 0, users, *offsets].pack("Vv3x2V*") + [table - 4, 4, length, content].pack("V3a*x4")
  end

  # These are too large to be shown when they differ.
  def assert_both_ways(type, message, *others)
    [type.encode(message), *others].each { |bytes| assert message.eql?(type.decode(bytes)), type.name }
  end

  def assert_too_much(&)
    assert_equal :expansion_limit, assert_raises(Triwire::Error, &).kind
  end

  def test_a_long_list_of_mostly_empty_messages
    bytes = "\x0a\x02\x08\x01#{"\x0a\x00" * 9}".b * 5000
    [wide, wide(defaults: true)].each do |type|
      read = type.decode(bytes)
      assert_equal [50_000, bytes], [read[:rows].size, type.encode(read)]
    end
  end

  def test_shared_tables_and_strings
    points = Array.new(3000, &:to_f)
    assert_both_ways SHARED.type("World"), { meshes: [{ points: }] * 2000 },
                     sharing(2000, 3000, points.pack("e*"))
    assert_both_ways SHARED.type("Library"), { licences: [{ text: "x" * 2000 }] * 20_000 },
                     sharing(20_000, 2000, "x" * 2000)
  end

  def test_a_large_value_gets_a_budget_for_its_size
    type = proto("message M { repeated bool mask = 1; repeated bytes parts = 2; }")
    assert_both_ways type.with(max_expansion: 16), { mask: [true, false] * 10_000_000 }
    assert_both_ways type.with(max_expansion: 2), { parts: Array.new(20) { _1.chr * (1 << 20) } }
  end

  def test_rubys_objects_are_charged
    assert_equal 5000, wide(**SMALL).decode("\x0a\x00" * 5000)[:rows].size
    assert_too_much { wide(**SMALL, defaults: true).decode("\x0a\x00" * 5000) }
    assert_too_much { proto("message M { repeated string s = 1; }", **SMALL).decode("\x0a\x00" * 300_000) }
    assert_too_much { SHARED.type("Library", **SMALL).decode(sharing(1000, 10_000, "x" * 10_000)) }
  end

  def test_a_part_that_is_held_many_times_counts_once
    type = Everything::PROTO.with(**SMALL)
    assert_too_much { type.encode({ strings: ["x" * 100_000] * 100 }) }
    assert_too_much { type.encode(40.times.reduce({}) { |inner, _| { child: inner, far_child: inner } }) }
    escapes = { strings: ["\1" * 100_000] * 40 }
    assert_operator type.encode(escapes).size, :>, 4_000_000
    assert_too_much { type.with(format: :json).encode(escapes) }
  end
end
