# frozen_string_literal: true

require_relative "helper"

# Whatever is public is kept for good, so nothing may be public that the signatures do not declare.
class InterfaceTest < Minitest::Test
  SIGNATURES = File.read(File.expand_path("../sig/triwire.rbs", __dir__))

  def test_the_public_constants_are_those_of_the_signatures
    assert_equal SIGNATURES.scan(/^  (?:class )?([A-Z]\w*)/).flatten.sort, Triwire.constants.map(&:to_s).sort
  end

  def test_the_public_methods_are_those_of_the_signatures
    [Triwire::Error, Triwire::SchemaError, Triwire::Schema, Triwire::Type].each do |type|
      body = SIGNATURES[/^  class #{type.name.delete_prefix("Triwire::")}\b.*?^  end/m]
      own = type.public_instance_methods(false) - Object.public_instance_methods
      found = own.map(&:to_s) + type.singleton_methods(false).map { |name| "self.#{name}" }
      assert_equal body.scan(/(?:def|attr_reader) (\S+):/).flatten.sort, found.sort
    end
  end
end
