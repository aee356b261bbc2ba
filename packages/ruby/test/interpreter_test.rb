# frozen_string_literal: true

require_relative "helper"
require "timeout"

# The extension beside Ruby's collector, threads and fibers.
class InterpreterTest < Minitest::Test
  M = Everything::PROTO

  def stressed
    GC.stress = true
    yield
  ensure
    GC.stress = false
  end

  def test_every_allocation_may_collect
    message = Everything.proto.merge(a_string: "é".encode("UTF-16LE"), doubles: Array.new(40) { 1e300 + _1 })
    read = stressed { M.decode(M.encode(message)) }
    assert_equal message.merge(a_string: "é"), read
    assert_raises(Triwire::Error) { stressed { M.encode({ child: { nope: 1 } }) } }
  end

  def test_a_schema_is_compiled_while_all_else_is_collected
    type = stressed { proto("enum E { Z = 0; ONCE = 1; } message M { E stressed_key = 1; }", keys: :string) }
    assert_equal({ "stressed_key" => :ONCE }, stressed { type.decode("\x08\x01") })
  end

  # The symbols were objects on the heap before the schemas named them.
  def test_names_survive_compaction
    types = Array.new(20) do |index|
      symbol = :"moved_#{index}"
      proto("message M { int32 #{symbol} = 1; }", keys: index.odd? ? :string : :symbol)
    end
    compact
    types.each_with_index do |type, index|
      read = type.decode(type.encode({ "moved_#{index}": 1 }))
      assert_equal({ (index.odd? ? "moved_#{index}" : :"moved_#{index}") => 1 }, read)
    end
  end

  def test_objects_may_move_during_a_call
    message = { leaves: Array.new(20) { { id: _1, lax: "text #{_1}" * 4 } } }
    given = message.merge(strings: ["é".encode("UTF-16LE")] * 3)
    GC.auto_compact = true
    before = GC.stat(:compact_count)
    read = stressed { M.decode(M.encode(given)) }
    assert_operator GC.stat(:compact_count) - before, :>=, 40, "the heap was not compacted for each object"
    assert_equal message.merge(strings: ["é"] * 3), read
  ensure
    GC.auto_compact = false
  end

  def test_a_schema_that_is_loaded_again_makes_no_new_keys
    keys = Array.new(2) do
      GC.start
      proto("message M { int32 kept_key = 1; }", keys: :string).decode("\x08\x01").keys.first
    end
    assert_same(*keys)
    assert_equal [true, Encoding::UTF_8], [keys.first.frozen?, keys.first.encoding]
  end

  def test_threads_share_a_type
    threads = Array.new(8) do |number|
      Thread.new do
        message = Everything.proto.merge(an_int32: number)
        Array.new(200) { M.decode(M.encode(message)).tap { Thread.pass } == message }.uniq
      end
    end
    assert_equal [[true]] * 8, threads.map(&:value)
  end

  def test_the_deepest_message_fits_the_stack_of_a_fiber
    [[:protobuf, 100], [:json, 100], [:text, 100], [:flatbuffers, 63]].each do |format, depth|
      type = M.with(format:)
      assert_equal chain(depth), Fiber.new { type.decode(type.encode(chain(depth))) }.resume
    end
  end

  def test_a_raised_limit_meets_that_of_the_stack
    deep = proto("message M { M child = 1; }", max_depth: 50_000)
    assert_equal chain(500), deep.decode(deep.encode(chain(500)))
    bytes = deep.convert("#{'{"child":' * 40_000}{}#{"}" * 40_000}", from: :json, to: :protobuf)
    [-> { deep.encode(chain(40_000)) }, -> { deep.decode(bytes) }].each do |call|
      assert_equal :depth_limit, Fiber.new { assert_raises(Triwire::Error, &call) }.resume.kind
    end
  end

  def test_the_engine_finds_room_however_full_the_stack_is
    any = 97.times.reduce("{}") { |inner, _| %({"@type":"x/google.protobuf.Any","value":#{inner}}) }
    json = %({"any":#{any}})
    sizes = []
    deeper = lambda do
      sizes << M.convert(json, from: :json, to: :protobuf).size
      [0].each { deeper.call }
    end
    assert_raises(SystemStackError) { Fiber.new(&deeper).resume }
    assert_equal 1, sizes.uniq.size
  end

  def test_an_interrupt_is_not_taken_for_a_bad_value
    type = proto(<<~PROTO)
      import "google/protobuf/timestamp.proto";
      message M { repeated google.protobuf.Timestamp t = 1; }
    PROTO
    times = { t: [Time.at(1.1)] * 50_000 }
    assert_raises(Timeout::Error) { Timeout.timeout(0.05) { loop { type.encode(times) } } }
  end

  def test_a_hash_is_usable_after_an_error
    hash = (1..40).to_h { [_1, "x"] }.merge(20 => 7)
    assert_refused(:invalid_value, "by_int[20]") { M.encode({ by_int: hash }) }
    assert_equal 41, hash.merge!(41 => "x").size
  end

  private

  def compact
    if RUBY_VERSION < "3.2"
      GC.verify_compaction_references(double_heap: true, toward: :empty)
    else
      GC.verify_compaction_references(expand_heap: true, toward: :empty)
    end
  end
end
