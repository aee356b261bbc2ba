# frozen_string_literal: true

require_relative "lines"

module Triwire
  # Cuts a stream into its records. One that is damaged is handed on as far as it goes, for the engine to
  # say what is wrong with it.
  class Records
    # A record is read so much at a time, since its prefix may announce far more than will come.
    CHUNK = 1 << 20
    LONGEST_VARINT = 5
    BLANK = /\A(?:\xEF\xBB\xBF)?[ \t\r\n]*+\z/n

    def initialize(io, format, max_size)
      raise ArgumentError, "the text format has no streams" if format == :text

      @io = io
      @format = format
      @max_size = max_size
      @lines = Lines.new(io, max_size + 2) if format == :json
    end

    # Gives each record with its frame, its number, its offset and, in JSON Lines, its line.
    def each
      number = offset = 0
      (1..).each do |line|
        record = next_record or break
        yield record, number += 1, offset, line unless blank?(record)
        offset += record.bytesize
      end
    end

    private

    def next_record
      case @format
      when :protobuf then protobuf
      when :flatbuffers then flatbuffer
      else @lines.next_line
      end
    end

    def blank?(record)
      @lines && record.encoding == Encoding::BINARY && record.bytesize <= @max_size && record.match?(BLANK)
    end

    # Only `read` with a length is binary whatever the mode of the IO.
    def protobuf
      prefix = "".b
      size = 0
      while prefix.bytesize < LONGEST_VARINT && (byte = @io.read(1)&.getbyte(0))
        size |= (byte & 0x7f) << (7 * prefix.bytesize)
        prefix << byte
        return append(prefix, size) if byte < 0x80
      end
      prefix unless prefix.empty?
    end

    def flatbuffer
      prefix = @io.read(4)
      prefix&.bytesize == 4 ? append(prefix.b, prefix.unpack1("V")) : prefix
    end

    def append(record, size)
      while size.between?(1, @max_size) && (chunk = @io.read([size, CHUNK].min))
        record << chunk.b
        size -= chunk.bytesize
      end
      record
    end
  end
  private_constant :Records
end
