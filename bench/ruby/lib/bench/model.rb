# frozen_string_literal: true

module Bench
  # What the check must know of a workload's schema. It reads the flat `.proto` files itself, because
  # google-protobuf may be missing and triwire must not be its own judge.
  class Model
    # `implicit` means that the field has no presence, so its default is never written.
    Field = Struct.new(:type, :default, :implicit)

    FIELD = /^\s*(optional|required|repeated)?\s*(\w+) (\w+) = \d+(?: \[default = (\w+)\])?;/
    ZEROS = { "string" => "", "bool" => false, "double" => 0.0 }.freeze

    attr_reader :package

    def initialize(source)
      @package = source[/^package ([\w.]+);/, 1]
      @enums = source.scan(/^enum (\w+) \{\s*(\w+)/).to_h
      bodies = source.scan(/^message (\w+) \{(.*?)\}/m).to_h
      @messages = bodies.transform_values { |body| fields(body, bodies.keys) }
    end

    # The record as the `plain` JSON style has it: without the defaults of fields that have no presence.
    def plain(record)
      rebuild(record, "Root") do |name, value, field|
        [name, value] unless field.implicit && value == field.default
      end
    end

    # One form for all equal records: string keys, enums as strings, and no defaults.
    def normal(record)
      rebuild(record, "Root") do |name, value, field|
        value = value.name if value.is_a?(Symbol)
        [name, value] unless value.nil? || value == field.default
      end
    end

    # Turns the enums of records with symbol keys into symbols. It works in place, so that the records lie
    # in memory as the other contenders' do: copies made here would be scattered among their own garbage.
    def symbolize_enums(value, type = "Root")
      case value
      when Array then value.map! { |item| symbolize_enums(item, type) }
      when Hash
        value.each { |key, item| value[key] = symbolize_enums(item, @messages[type][key.name].type) }
      else @enums.key?(type) ? value.to_sym : value
      end
    end

    private

    def fields(body, messages)
      body.scan(FIELD).to_h do |label, type, name, default|
        default ||= zero(label, type) unless messages.include?(type) && label != "repeated"
        [name, Field.new(type, default, label.nil? || label == "repeated")]
      end
    end

    def zero(label, type) = label == "repeated" ? [] : @enums.fetch(type) { ZEROS.fetch(type, 0) }

    # Copies a message, or a list of them, with the pairs that the block gives for each field.
    def rebuild(message, type, &pair)
      return message.map { |item| rebuild(item, type, &pair) } if message.is_a?(Array)

      message.filter_map do |key, value|
        name = key.to_s
        field = @messages[type].fetch(name)
        value &&= rebuild(value, field.type, &pair) if @messages.key?(field.type)
        pair.call(name, value, field)
      end.to_h
    end
  end
end
