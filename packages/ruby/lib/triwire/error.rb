# frozen_string_literal: true

module Triwire
  # A message could not be read or written. Its text has the field path, the cause and the position.
  class Error < StandardError
    # One of :malformed, :invalid_value, :missing_field, :unknown_field, :depth_limit, :size_limit,
    # :expansion_limit and :schema. Later versions may add more.
    attr_reader :kind
    # The way from the root to the field, such as "people[3].name". Empty for the root itself.
    attr_reader :path
    # The position in the input, in bytes from 0, if there is one.
    attr_reader :offset
    # The record of a stream, from 1, if there is one.
    attr_reader :record
  end

  # A schema has a mistake or cannot be read, or lacks the type that was asked for.
  class SchemaError < Error
  end
end
