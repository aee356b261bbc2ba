# frozen_string_literal: true

require_relative "grpc"
require_relative "records"

module Triwire
  # A message or a table, with the format and the options to read and write it by.
  #
  # The extension adds #name, #format, #encode, #decode and #encode_record.
  class Type
    # The same type with other options:
    #
    # format:: :protobuf, :flatbuffers, :json or :text. The default is the schema's own binary format.
    # json_style:: :proto, :flatc or :plain. The default is the schema's own.
    # json_defaults:: Whether JSON also shows the fields that have their default.
    # enum_numbers:: Whether JSON shows enum values as numbers.
    # pretty:: Whether JSON is indented, except by #encode_record.
    # hex:: The names of the fields of bytes that JSON spells in hex, both ways.
    # keys:: :symbol or :string, for the hashes that #decode gives.
    # defaults:: Whether those have a key for each absent field.
    # ignore_unknown:: Whether all that the schema lacks is dropped: keys, enum values and unknown fields.
    # max_depth, max_table_depth, max_size, max_expansion:: The limits.
    def with(**options)
      @schema.type(name, **@options, **options)
    end

    # A message in another format, with no Hash between. Nothing is dropped, unless by ignore_unknown.
    def convert(input, to:, from: format)
      convert_message(input, from, to)
    end

    # Gives each message of a stream, as #encode_record writes it. It reads no further than it has given.
    #
    # framing:: :varint, :be32, :le32, :grpc, :tfrecord, :base64 or :hex. #encode_record takes it too.
    # header:: :confluent or :confluent_unchecked. #decode takes it too.
    def each_record(io, framing: nil, header: nil, &block)
      return enum_for(:each_record, io, framing:, header:) unless block

      records({ framing:, header: }).each(self, io, &block)
      self
    end

    # A copy of the hash that a gRPC call sends as this type, whichever type the call declares.
    def [](hash = {})
      @hash_class[hash]
    end

    # The grpc gem calls this on the types of each `rpc`. So it is adapted just when that is needed,
    # whichever of the two gems was loaded first.
    def methods(...)
      Grpc.install
      super
    end

    def inspect
      "#<#{self.class} #{name} #{format}>"
    end
    alias to_s inspect

    private

    private :convert_message, :records

    def remember(schema, options)
      type = self
      @schema = schema
      @options = options.freeze
      @hash_class = Class.new(Hash) { define_singleton_method(:encode) { |hash| type.encode(hash) } }
    end
  end
end
