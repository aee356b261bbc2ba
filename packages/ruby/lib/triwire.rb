# frozen_string_literal: true

require_relative "triwire/version"
require_relative "triwire/error"
require "triwire/native"
require_relative "triwire/schema"
require_relative "triwire/type"

# Hashes to Protobuf, FlatBuffers and JSON, with a schema that is loaded at run time.
module Triwire
end
