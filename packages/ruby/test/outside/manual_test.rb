# frozen_string_literal: true

require_relative "serving"

# The examples of docs/ruby.md, whose service is called through the grpc gem on loopback.
class ManualTest < Minitest::Test
  include Serving

  FIRST, SERVICE = File.read(File.join(REPOSITORY, "docs/ruby.md"),
                             encoding: "UTF-8").scan(/^```ruby\n(.*?)^```/m).flatten

  def test_the_examples_run
    manual = Module.new
    checked = FIRST.gsub(/^(\S.*?) +# => (.*)$/, 'RESULTS << [\2, \1]')
    manual.const_set(:RESULTS, [])
    manual.module_eval(checked + SERVICE[/.*^end\n/m])
    assert_equal 3, manual::RESULTS.size
    manual::RESULTS.each { |shown, found| assert_equal shown, found }
    answer = serving(manual::Probes) { |stub| stub.dive({ site: "north" }) }
    assert_equal({ site: "north", state: :DIVING }, answer)
  end
end
