# frozen_string_literal: true

require_relative "lines"

module Triwire
  # Reads a stream from an IO, a frame or a line at a time. The extension says how much that is, and decodes
  # it. A piece that is damaged is handed on as far as it goes, for the engine to say what is wrong.
  class Records
    # A record is read so much at a time, since its prefix may announce far more than will come.
    CHUNK = 1 << 20

    def each(type, io)
      lines = longest_line&.then { |longest| Lines.new(io, longest) }
      while (piece = lines ? lines.next_line : frame(io))
        message = decode(type, piece)
        yield message if message
      end
    end

    private

    # Only `read` with a length is binary whatever the mode of the IO.
    def frame(io)
      frame = "".b
      while (size = lacking(frame)).positive? && (chunk = io.read([size, CHUNK].min))
        frame << chunk.b
      end
      frame unless frame.empty?
    end
  end
  private_constant :Records
end
