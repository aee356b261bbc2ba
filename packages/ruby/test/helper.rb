# frozen_string_literal: true

require "minitest/autorun"
require "stringio"
require "tmpdir"
require "triwire"

REPOSITORY = File.expand_path("../../..", __dir__)
SCHEMAS = File.join(REPOSITORY, "crates/triwire-tests/schemas")

# Types that have every kind of field, and a message for each that sets most.
module Everything
  PROTO = Triwire::Schema.load(File.join(SCHEMAS, "everything.proto")).type("M")
  FBS = Triwire::Schema.load(File.join(SCHEMAS, "everything.fbs")).root

  def self.proto
    { an_int32: -1, an_int64: -2**63, a_uint32: (2**32) - 1, a_uint64: (2**64) - 1, a_sint64: 2**62,
      a_float: 0.5, a_double: 1e300, a_bool: false, a_string: "é消😀", some_bytes: "\xff\0".b, open: 7,
      closed: :CLOSED_FAR, child: { strings: ["", "a" * 300] }, group: { id: 0 }, ints: (1..70).to_a,
      blobs: ["".b], opens: %i[OPEN_MINUS OPEN_ZERO], children: ("a".."z").to_h { [_1, { a_bool: true }] },
      by_int: { -1 => "x".b }, by_bool: { false => 0.0 }, chosen_leaf: { id: 1 },
      timestamp: Time.at(-1, 999_999_999, :nsec).utc, "[notes]": ["n"], far_map: { "k" => :OPEN_ONE } }
  end

  def self.fbs
    point = { tag: -128, x: 0.0, level: :Low, on: false }
    { a_byte: 0, a_short: 0, a_ulong: 2**63, a_bool: false, level: 5, flags: :Top, text: "", point:,
      grid: { bytes: [1, 2, 3], points: [point, point], corner: point }, thing: { Text: "t" },
      wide: { Named: { name: "w" } }, bytes: "\1\2".b, named: [{ name: "a", weight: 2.0 }, { name: "b" }],
      things: [{ Point: point }, {}, { M: {} }], far_text: "far", long_points: [point] }
  end
end

module Minitest
  # What every test of the gem has.
  class Test
    def assert_refused(kind, path, words = "", &)
      error = assert_raises(Triwire::Error, &)
      assert_equal [kind, path], [error.kind, error.path], error.message
      assert_includes error.message, words
      error
    end

    def proto(body, **options)
      Triwire::Schema.from_proto(%(syntax = "proto3"; #{body})).root(**options)
    end

    # A message with so many levels below it.
    def chain(depth)
      depth.times.reduce({}) { |inner, _| { child: inner } }
    end
  end
end
