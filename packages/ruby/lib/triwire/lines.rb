# frozen_string_literal: true

module Triwire
  # Reads the lines of an IO in its encoding, and gives them as UTF-8.
  class Lines
    # These leave the order of their bytes to a mark at the start. Without one, the second holds.
    BYTE_ORDERS = { Encoding::UTF_16 => [Encoding::UTF_16LE, Encoding::UTF_16BE],
                    Encoding::UTF_32 => [Encoding::UTF_32LE, Encoding::UTF_32BE] }.freeze
    TAKEN_AS_UTF8 = [Encoding::UTF_8, Encoding::BINARY, Encoding::US_ASCII].freeze

    # A line of more than `longest` characters may be cut short.
    def initialize(io, longest)
      @io = io
      @longest = longest
      internal = io.internal_encoding if io.respond_to?(:internal_encoding)
      external = io.external_encoding if io.respond_to?(:external_encoding)
      @encoding = internal || external || Encoding::UTF_8
      # Unless the IO converts it, `gets` may find a newline's bytes across two wide characters.
      @by_units = !internal && !@encoding.ascii_compatible?
      @newline = "\n".encode(@encoding.ascii_compatible? ? Encoding::US_ASCII : orders.last)
    end

    # One that has no UTF-8 form stays as it is, for the engine to refuse.
    def next_line
      line = @by_units ? read_units : @io.gets(@newline, @longest * @newline.bytesize)
      line.nil? || TAKEN_AS_UTF8.include?(line.encoding) ? line&.b : utf8(line)
    end

    private

    def orders = BYTE_ORDERS.fetch(@encoding, [@encoding])

    def utf8(line)
      line.encode(Encoding::UTF_8).force_encoding(Encoding::BINARY)
    rescue EncodingError
      line
    end

    def read_units
      line = "".b
      @longest.times do
        unit = @io.read(@newline.bytesize) or break
        choose_order(unit) if BYTE_ORDERS.key?(@encoding)
        line << unit
        break if unit.force_encoding(@encoding) == @newline
      end
      line.force_encoding(@encoding) unless line.empty?
    end

    def choose_order(unit)
      @encoding = orders.find { |order| unit == "\uFEFF".encode(order).b } || orders.last
      @newline = "\n".encode(@encoding)
    end
  end
  private_constant :Lines
end
