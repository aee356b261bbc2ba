# frozen_string_literal: true

require_relative "helper"

# The marks of an inferred schema.
class MarksTest < Minitest::Test
  TYPES = %w[marked.proto marked.fbs].map do |name|
    Triwire::Schema.load(File.join(SCHEMAS, name)).type("M").with(format: :json)
  end

  def test_json_comes_back_with_no_style_given
    json = '{"rows":[[1.5],[]],"many":[null,18446744073709551615],' \
           '"opens":[{"small_id":1,"sizes":[],"x":"y"}]}'
    TYPES.each { assert_equal json, _1.encode(_1.decode(json)) }
  end

  def test_no_number_is_rounded
    TYPES.each do |type|
      error = assert_raises(Triwire::Error) { type.decode('{"rows":[[1.000000000000000001]]}') }
      assert_match(/triwire_exact/, error.message)
    end
  end
end
